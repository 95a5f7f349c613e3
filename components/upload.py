"""The form for a table of the user's own. callbacks/upload_options.py reads the keys of its fields."""

from collections.abc import Sequence

from dash import html

from paribus.components.controls import Control, Controls, control, select
from paribus.components.view import FRESH_CASE, NO_FILTERS, Change, View
from paribus.components.widgets import Node, action, button, group, reading
from paribus.explain_core.neighbours.metric import MAX_NARROW_VARIABLES

KINDS = {"number": "number", "date": "date", "boolean": "true or false", "text": "text"}
TASKS = {"regression": "a number", "classification": "classes"}
TASK_LABEL = "The outcome is"
#: The columns that say something of each row: the field's label, and what it shows without one.
ABOUT_ROWS = {
    "groups": ("Same person or site", "work it out"),
    "time": ("Time of each row", "none"),
    "weights": ("Weight of each row", "none"),
    "exposure": ("Exposure", "none"),
}
AUTOMATIC = "work it out"
#: As the id column. The reader gives no column a blank name.
BY_POSITION = " "

#: Goes with whatever may give the models other variables.
REFIT: Change = {
    **FRESH_CASE,
    **NO_FILTERS,
    **dict.fromkeys(("class", "var", "by", "x", "y", "sort", "order", "keep", "threshold")),
    **dict.fromkeys(("pin.*", "name.*", "limit.*"), False),
}
_RENAME: Change = {
    **REFIT,
    **dict.fromkeys(("target", "id", *(f"read.{key}" for key in ABOUT_ROWS))),
    **dict.fromkeys(("read.kind.*", "read.use.*", "read.missing.*"), False),
}
_CHOICES = {
    "header": ("First row", {"1": "names the columns", "0": "is a row like the others"}),
    "separator": (
        "Separator",
        {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar", "whitespace": "spaces"},
    ),
    "decimal": ("Decimal mark", {".": "point", ",": "comma"}),
    "percent": ("8.9% is", {"points": "8.9", "fraction": "0.089"}),
    "day_first": ("Dates", {"1": "day first", "0": "month first"}),
}
_TEXTS = {
    "first_year": ("Two-digit years from", "such as 1950"),
    "missing": ("Codes for missing", "such as -999, unknown"),
    "skip": ("Skip lines", "such as 2, 15"),
    "encoding": ("Encoding", "such as cp1250"),
    "sheet": ("Sheet", "its name"),
}


def also_for(option: str) -> Change:
    """What goes with a change of one of the reader's options. Some give the columns other names."""
    return _RENAME if option in ("header", "separator", "sheet") else REFIT


def page(max_bytes: int, name: str | None, parts: Sequence[Node]) -> Node:
    """The drop zone until there is a file, and then its name."""
    if name is None:
        limit = f"CSV, Excel, Parquet or JSON Lines, up to {max_bytes / 2**20:.0f} MB. Only you see it."
        choose = action("Choose a file", "upload", True, "primary")
        top = group([html.P("Drop a table anywhere on this page"), choose, html.P(limit)], "drop")
    else:
        another = action("Choose another file", "upload", True, "link")
        top = group([html.H3(name), another, button("Put it away", {"*": False}, "link")], "file")
    about = "Paribus fits a forest and a linear model to it, and judges them on rows they were not fitted on."
    return [html.H2("Explore your own table"), reading(about), top, *parts]


def problem(text: str) -> Node:
    return html.P(text, className="error", role="alert")


def roles(view: View, columns: Sequence[str], id_column: str | None) -> Node:
    """The outcome comes last, because choosing it starts the fit."""
    listed, chosen = {column: column for column in columns}, dict(view.reading)
    start: Change = REFIT | {"tab": None, "columns": None}
    if len(columns) - 1 > MAX_NARROW_VARIABLES and view.target is None:
        start["metric"] = "auto"
    found = AUTOMATIC if view.id_column else f"{id_column} (found)" if id_column else "none found"
    items = [
        select(
            "id",
            "Rows are named by",
            view.id_column or "",
            {"": found, BY_POSITION: "their position"} | listed,
            also=REFIT,
        ),
        *(
            select(f"read.{key}", label, chosen.get(key, ""), {"": none} | listed, also=REFIT)
            for key, (label, none) in ABOUT_ROWS.items()
        ),
        select("read.task", TASK_LABEL, chosen.get("task", ""), {"": AUTOMATIC} | TASKS, also=REFIT),
    ]
    target = select(
        "target", "Predict", view.target or "", {"": "choose a column"} | listed, also=start, costly=True
    )
    return group([Controls("roles", items), Controls("outcome", [target])])


def reading_options(view: View, is_open: bool) -> Node:
    chosen = dict(view.reading)
    items: list[Control] = [
        select(f"read.{key}", label, chosen.get(key, ""), {"": AUTOMATIC} | choices, also=also_for(key))
        for key, (label, choices) in _CHOICES.items()
    ]
    items += [
        control(
            "text",
            f"read.{key}",
            label,
            chosen.get(key, ""),
            default="",
            placeholder=hint,
            also=also_for(key),
        )
        for key, (label, hint) in _TEXTS.items()
    ]
    in_use = any(chosen.get(key) for key in (*_CHOICES, *_TEXTS))
    content: list[Node] = [html.Summary("How to read the file"), Controls("reading", items)]
    return html.Details(content, open=is_open or in_use or None, id="reading", disable_n_clicks=True)
