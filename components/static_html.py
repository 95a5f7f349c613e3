"""Dash components as plain HTML, so that the report shows the page's own cards."""

import math
from collections.abc import Sequence
from html import escape

import numpy as np
from plotly.io.json import to_json_plotly

from paribus.components.tables import Heading, StyledCell, TableRow
from paribus.components.widgets import Node

_MAX_COLUMNS = 10
_ATTRIBUTES = {"className": "class", "href": "href", "role": "role", "id": "id", "title": "title"}


def to_html(node: Node, id_suffix: str = "") -> str:
    """Controls and buttons are left out, since nothing could answer them."""
    if node is None:
        return ""
    if isinstance(node, str):
        return escape(node)
    if isinstance(node, list | tuple):
        return "".join(to_html(part, id_suffix) for part in node)
    described = node.to_plotly_json()
    kind, props = described["type"], described["props"]
    if kind in ("Controls", "Button") or props.get("className") == "tools":
        return ""
    if kind == "Plot":
        return _element("div", "", {"class": "plot", "data-figure": to_json_plotly(props["figure"])})
    if "columns" in props:
        return _narrow_tables(props["columns"], props["rows"])
    kept = {
        _ATTRIBUTES.get(name, name): value
        for name, value in props.items()
        if value and (name in _ATTRIBUTES or name.startswith(("aria-", "data-")))
    }
    for name in ("id", "href"):
        if name in kept and (name == "id" or kept[name].startswith("#")):
            kept[name] += id_suffix
    return _element(kind.lower(), to_html(props.get("children"), id_suffix), kept)


def _element(tag: str, content: str, attributes: dict[str, str] | None = None) -> str:
    written = "".join(f' {name}="{escape(value)}"' for name, value in (attributes or {}).items())
    return f"<{tag}{written}>{content}</{tag}>"


def _narrow_tables(columns: list[Heading], rows: list[TableRow]) -> str:
    """Paper doesn't scroll, so a wide table is cut into several. Each repeats the first column."""
    others = range(1, len(columns))
    parts = np.array_split(others, math.ceil(len(others) / (_MAX_COLUMNS - 1)) or 1)
    return "".join(_table(columns, rows, [0, *part.tolist()]) for part in parts)


def _table(columns: list[Heading], rows: list[TableRow], shown: list[int]) -> str:
    def line(tag: str, cells: Sequence[str | StyledCell]) -> str:
        parts = []
        for column, cell in ((columns[at], cells[at]) for at in shown):
            text, style = (cell["text"], cell["style"]) if isinstance(cell, dict) else (cell, "")
            parts.append(_element(tag, escape(text), {"class": f"{style} {'numeric' * column['numeric']}"}))
        return _element("tr", "".join(parts))

    head = _element("thead", line("th", [column["label"] for column in columns]))
    body = _element("tbody", "".join(line("td", row["cells"]) for row in rows))
    return _element("div", _element("table", head + body), {"class": "table"})
