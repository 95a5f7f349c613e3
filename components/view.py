"""The state of the page, all of which lives in its link.

People save links, so what a key means never changes. docs/reference/links.md lists the keys.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

from paribus.components.link_reader import LinkReader, Pairs
from paribus.explain_core.utils.limits import DEFAULT_K

MAX_NEIGHBOURS = 1_000
MAX_GRID_POINTS = 1_001
MAX_PANELS = 30
MAX_PINS = 8
MAX_LINK_LETTERS = 30_000
MAX_NOTE_LETTERS = 2_000

TABS = {
    "prediction": "Prediction",
    "rows": "Rows",
    "pair": "Two variables",
    "spots": "Model",
    "own": "Own data",
}
MODEL_TAB = "spots"
REPORTS = {
    "case": "This case",
    "pack": "This case and the pinned ones",
    "model": "The model as a whole",
    "all": "The model and those cases",
}
ORDERS = {
    "file": "File order",
    "error": "Worst errors",
    "disagreement": "Models disagree most",
    "rows": "As listed under Rows",
}
GRIDS = {"uniform": "Even steps", "quantile": "Quantiles"}
RANGES = {"100": "All observed", "98": "Middle 98%", "90": "Middle 90%", "50": "Middle half"}
#: A link without a metric has always meant Gower, so links spell out "auto".
METRICS = {
    "gower": "Gower: all count alike",
    "auto": "Automatic",
    "weighted": "Weighted by the model",
    "proximity": "Shared tree leaves",
}

#: A change to a link. None removes a key, and {"set.*": False} removes all that start with "set.".
Change: TypeAlias = dict[str, str | int | Sequence[str] | None]

#: Goes with every change of observation. assets/actions.js has a copy.
FRESH_CASE: Change = {
    **dict.fromkeys(("row", "find", "example", "new", "note")),
    **dict.fromkeys(("new.*", "set.*"), False),
}
NO_FILTERS: Change = {"filter:*": False, "where:*": False, "page": None}


@dataclass(frozen=True)
class Case:
    """An observation, as a link names it: by position, by search, as an example or new, and its edits."""

    row: str | None = None
    find: str | None = None
    example: str | None = None
    edits: Pairs = ()
    #: Any text makes it a new case, and tells it from others.
    new: str | None = None
    #: A new case's own values. The others are typical.
    entered: Pairs = ()

    @property
    def is_named(self) -> bool:
        return bool(self.row or self.find or self.example is not None or self.new is not None)


@dataclass(frozen=True)
class Pin:
    slot: str
    name: str
    case: Case


@dataclass(frozen=True)
class View:
    tab: str = "prediction"
    case: Case = Case()
    order: str = "file"
    pins: tuple[Pin, ...] = ()

    model: str | None = None
    overlays: tuple[str, ...] = ()
    target_class: str | None = None
    all_classes: bool = False
    #: Whether each model saw the rows, by its label. The label "" stands for all that have no answer.
    reference: Pairs = ()
    #: The totals that follow their parts.
    kept: tuple[str, ...] = ()
    #: Whether to ignore any groups that are found in the table.
    independent: bool = False
    #: Whether the checks show their figures.
    figures: bool = False

    k: int = DEFAULT_K
    #: Whether the link leaves `k` to the review.
    k_is_default: bool = False
    metric: str = "gower"
    distance_variables: tuple[str, ...] = ()

    #: What contributions compare with: "all", "neighbours", or the key of a pin, such as "pin.1".
    against: str = "all"

    variables: tuple[str, ...] = ()
    grid: str = "uniform"
    points: int = 101
    range: str = "100"
    bars: bool = False
    centred: bool = False
    alone: bool = False
    average: bool = False
    threshold: str | None = None
    #: How variables may change in recourse: names and rules.
    limits: Pairs = ()

    x: str | None = None
    y: str | None = None
    surface: bool = False

    #: The column by which the Model tab groups the rows.
    group: str | None = None

    sort: str = "row"
    page: int = 1
    filters: Pairs = ()
    #: Those under the key `where:`, in which 0.4 meant 40%. Resolving the view adds them to `filters`.
    fraction_filters: Pairs = ()
    #: Part of the names of the variables that the tables show.
    columns: str = ""

    note: str = ""
    with_rows: bool = False
    report: str = "case"

    upload: str | None = None
    target: str | None = None
    id_column: str | None = None
    reading: Pairs = ()

    #: The room for a wide chart, in pixels. It comes from the browser, not from the link.
    width: int = 900
    #: What was wrong with the link. Defaults stand in for those parts.
    problems: tuple[str, ...] = ()

    @property
    def grid_range(self) -> tuple[float, float]:
        tail = (100 - int(self.range)) / 200
        return tail, 1 - tail


def parse_view(query: str) -> View:
    """
    >>> view = parse_view("?row=12&k=20&set.age=30")
    >>> view.case.row, view.k, view.case.edits
    ('12', 20, (('age', '30'),))
    """
    if len(query) > MAX_LINK_LETTERS:
        return View(
            problems=(f"The link is longer than {MAX_LINK_LETTERS:,} characters, so it was not read.",)
        )
    link = LinkReader(query)
    names = dict(link.under("name."))
    pins = [Pin(slot, names.get(slot, ""), _case(LinkReader(case))) for slot, case in link.under("pin.")]
    return View(
        tab=link.choice("tab", list(TABS)),
        case=_case(link),
        order=link.choice("order", list(ORDERS)),
        pins=tuple(pins[: link.allowed(len(pins), MAX_PINS, "pinned observations")]),
        model=link.text("model"),
        overlays=link.texts("with"),
        target_class=link.text("class"),
        all_classes=link.flag("classes"),
        reference=_references(link),
        kept=link.texts("keep"),
        independent=link.flag("independent"),
        figures=link.flag("figures"),
        k=link.whole("k", DEFAULT_K, 1, MAX_NEIGHBOURS),
        k_is_default=link.text("k") is None,
        metric=link.choice("metric", list(METRICS)),
        distance_variables=link.texts("by"),
        against=link.text("against") or "all",
        variables=(shown := link.texts("var"))[: link.allowed(len(shown), MAX_PANELS, "variables")],
        grid=link.choice("grid", list(GRIDS)),
        points=link.whole("points", 101, 2, MAX_GRID_POINTS),
        range=link.choice("range", list(RANGES)),
        bars=link.flag("bars"),
        centred=link.flag("centred"),
        alone=link.flag("alone"),
        average=link.flag("average"),
        threshold=link.text("threshold") or None,
        limits=link.under("limit."),
        x=link.text("x"),
        y=link.text("y"),
        surface=link.flag("surface"),
        group=link.text("group") or None,
        sort=link.text("sort") or "row",
        page=link.whole("page", 1, 1, 10**9),
        filters=tuple((key, text) for key, text in link.under("filter:") if text.strip()),
        fraction_filters=tuple((key, text) for key, text in link.under("where:") if text.strip()),
        columns=link.text("columns") or "",
        note=link.text("note") or "",
        with_rows=link.flag("records"),
        report=link.choice("report", list(REPORTS)),
        upload=link.text("data"),
        target=link.text("target") or None,
        id_column=link.text("id") or None,
        reading=link.under("read."),
        problems=tuple(link.problems),
    )


def _references(link: LinkReader) -> Pairs:
    answers = ["", "held-out", "training"]
    for_all = link.choice("reference", answers)
    own = [(label, link.choice(f"reference.{label}", answers)) for label, _ in link.under("reference.")]
    return (*([("", for_all)] if for_all else []), *own)


def _case(link: LinkReader) -> Case:
    edits, entered = link.under("set."), link.under("new.")
    if entered or link.text("new") is not None:
        return Case(edits=edits, new=link.text("new") or "", entered=entered)
    return Case(link.text("row") or None, link.text("find") or None, link.text("example"), edits)
