"""The form for a table of the user's own."""

from collections.abc import Sequence

from dash import html

from paribus.components.controls import Controls, control, select
from paribus.components.view import Change, View
from paribus.components.widgets import Node, action, button, reading
from paribus.explain_core.neighbours.metric import MAX_NARROW_VARIABLES


def upload_form(
    max_bytes: int, view: View, name: str | None, columns: Sequence[str], problem: str | None
) -> Node:
    """The drop zone and, once there is a file, its target and how to read it."""
    limit = f"CSV, Excel, Parquet or JSON Lines, up to {max_bytes / 2**20:.0f} MB. Only you see it."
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
        fresh: Change = {
            "tab": None,
            "class": None,
            "var": None,
            "by": None,
            "set.*": False,
            "threshold": None,
            "limit.*": False,
        }
        if len(columns) - 1 > MAX_NARROW_VARIABLES and view.target is None:
            fresh["metric"] = "auto"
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
            html.Details(
                [summary, _read_options(dict(view.reading))], open=bool(problem) or None, id="reading"
            )
        )
    about = "Paribus fits a forest and a linear model to it, and judges them on rows they were not fitted on."
    return [html.H2("Explore your own table"), reading(about), *parts]


def _read_options(chosen: dict[str, str]) -> Node:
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
        control("text", f"read.{key}", key.capitalize(), chosen.get(key, ""), default="")
        for key in ("encoding", "sheet", "skip")
    ]
    items[-1].update({"label": "Skip lines", "placeholder": "such as 2, 15"})
    return Controls("reading", items)
