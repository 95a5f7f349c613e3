"""Dash components as plain HTML, so that the report shows the page's own cards."""

from collections.abc import Iterable
from html import escape

from plotly.io.json import to_json_plotly

from paribus.components.tables import Heading, StyledCell, TableRow
from paribus.components.widgets import Node

_ATTRIBUTES = {"className": "class", "href": "href", "role": "role", "id": "id", "title": "title"}


def to_html(node: Node) -> str:
    """Controls and buttons are left out, since nothing could answer them."""
    if node is None:
        return ""
    if isinstance(node, str):
        return escape(node)
    if isinstance(node, list | tuple):
        return "".join(map(to_html, node))
    described = node.to_plotly_json()
    kind, props = described["type"], described["props"]
    if kind in ("Controls", "Button") or props.get("className") == "tools":
        return ""
    if kind == "Graph":
        return _element("div", "", {"class": "plot", "data-figure": to_json_plotly(props["figure"])})
    if kind == "Table":
        return _table(props["columns"], props["rows"])
    kept = {
        _ATTRIBUTES.get(name, name): value
        for name, value in props.items()
        if value and (name in _ATTRIBUTES or name.startswith(("aria-", "data-")))
    }
    return _element(kind.lower(), to_html(props.get("children")), kept)


def _element(tag: str, content: str, attributes: dict[str, str] | None = None) -> str:
    written = "".join(f' {name}="{escape(value)}"' for name, value in (attributes or {}).items())
    return f"<{tag}{written}>{content}</{tag}>"


def _table(columns: list[Heading], rows: list[TableRow]) -> str:
    def line(tag: str, cells: Iterable[str | StyledCell]) -> str:
        parts = []
        for column, cell in zip(columns, cells, strict=True):
            text, style = (cell["text"], cell["style"]) if isinstance(cell, dict) else (cell, "")
            parts.append(_element(tag, escape(text), {"class": f"{style} {'numeric' * column['numeric']}"}))
        return _element("tr", "".join(parts))

    head = _element("thead", line("th", (column["label"] for column in columns)))
    body = _element("tbody", "".join(line("td", row["cells"]) for row in rows))
    return _element("div", _element("table", head + body), {"class": "table"})
