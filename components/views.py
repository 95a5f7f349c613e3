"""The further views: two variables, weak spots, and a table of the user's own."""

from collections.abc import Callable, Sequence

from dash import html

from paribus.components.evidence import TITLES
from paribus.components.view import View
from paribus.components.widgets import (
    Chart,
    Controls,
    Node,
    action,
    button,
    card,
    control,
    select,
    switch,
)
from paribus.explain_core.plots.scan import scan_figure
from paribus.explain_core.plots.style import Spec
from paribus.explain_core.utils.formatting import count
from paribus.explain_core.whole_model.scan import Scan

_KINDS = {"bias": "Biased", "error": "Large errors"}


def pair(figure: Spec, chosen: Sequence[str], names: Sequence[str], as_surface: bool) -> Node:
    x, y = chosen
    items = [
        select("x", "Across", x, [name for name in names if name != y], default=None, also={"y": y}),
        select("y", "Up", y, [name for name in names if name != x], default=None, also={"x": x}),
        switch("surface", "As a 3D surface", as_surface),
    ]
    reading = (
        "Darker means a higher prediction if both values changed. The diamond is now; dots are similar rows."
    )
    return card(TITLES["pair"], reading, Controls("pair", items), Chart("pair", TITLES["pair"], figure))


def spots(scan: Scan, call_row: Callable[[int], str]) -> Node:
    items = [
        html.Li(
            [
                html.Span(_KINDS[spot.kind], className=f"badge {spot.kind}"),
                html.Div([html.B(spot.rule), html.P(spot.finding.capitalize())]),
                html.Span(count(len(spot.rows), "row"), className="size"),
                action("Open a typical row", "open", int(spot.typical_row), title=call_row(spot.typical_row)),
            ]
        )
        for spot in scan.spots
    ]
    reading = (
        "Groups of rows where the model does badly, found on one part of the data and confirmed on another."
    )
    found = [html.Ol(items, className="spots"), Chart("spots", TITLES["spots"], scan_figure(scan))]
    return card(
        TITLES["spots"], reading, html.P(scan.summary, className="finding"), *(found if items else [])
    )


def own_data(
    most_bytes: int, view: View, name: str | None, columns: Sequence[str], problem: str | None
) -> Node:
    """The drop zone and, once there is a file, its target and how to read it."""
    limit = f"CSV, Excel, Parquet or JSON Lines, up to {most_bytes / 2**20:.0f} MB. Only you see it."
    choose = action("Choose a file", "upload", True, "primary")
    parts: list[Node] = [
        html.Div([html.P("Drop a table anywhere on this page"), choose, html.P(limit)], className="drop")
    ]
    if name is not None:
        parts.append(html.H3([f"{name} ", button("Put it away", {"*": False}, "link")]))
    if problem:
        parts.append(html.P(problem, className="error", role="alert"))
    if columns:
        listed = {column: column for column in columns}
        fresh = {"tab": None, "class": None, "var": None, "by": None, "set.*": False, "threshold": None}
        choices = [
            select(
                "id",
                "Rows are named by",
                view.id_column or "",
                {"": "a column of unique text, or position"} | listed,
            ),
            select("target", "Predict", view.target or "", {"": "choose a column"} | listed, also=fresh),
        ]
        parts.append(Controls("upload", choices))
    if name is not None:
        summary = html.Summary("How to read the file: set here the option that a message names")
        parts.append(
            html.Details([summary, _reading(dict(view.reading))], open=bool(problem) or None, id="reading")
        )
    reading = (
        "Paribus fits a forest and a linear model to it, and judges them on rows they were not fitted on."
    )
    return card(TITLES["own"], reading, *parts)


def _reading(chosen: dict[str, str]) -> Node:
    options = {
        "separator": ("Separator", {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar"}),
        "decimal": ("Decimal mark", {".": "point", ",": "comma"}),
        "day_first": ("Dates", {"1": "day first", "0": "month first"}),
    }
    items = [
        select(f"read.{key}", label, chosen.get(key, ""), {"": "work it out"} | choices)
        for key, (label, choices) in options.items()
    ]
    items += [
        control("text", f"read.{key}", key.capitalize(), chosen.get(key, ""), "")
        for key in ("encoding", "sheet", "skip")
    ]
    items[-1] |= {"label": "Skip lines", "placeholder": "such as 2, 15"}
    return Controls("reading", items)
