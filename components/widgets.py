"""Small parts that all cards use: sentences, buttons, and the base of the components in assets/."""

import json
from typing import Any, TypeAlias

import orjson
from dash import html

from paribus.components.view import Change
from paribus.explain_core.data.columns import Column
from paribus.explain_core.plots.style import titled

#: A Dash component, a `Widget`, text, None, or a list of these.
Node: TypeAlias = Any


class Widget:
    """A dataclass whose fields are the props of the React component `window.paribus[<its class name>]`."""

    def to_plotly_json(self) -> dict[str, Any]:
        return {"namespace": "paribus", "type": type(self).__name__, "props": vars(self)}


def as_data(node: Node) -> Any:
    """Components as plain lists and dicts. Dash would otherwise convert them in Python, value by value."""
    options = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_PASSTHROUGH_DATACLASS
    return orjson.loads(orjson.dumps(node, lambda part: part.to_plotly_json(), options))


def attributes(**values: Any) -> dict[str, Any]:
    """Keyword arguments with hyphens, such as aria-label."""
    return {name.replace("_", "-"): value for name, value in values.items()}


def button(
    text: Node, change: Change | None, style: str = "", label: str | None = None, **extra: Any
) -> Node:
    """Applies `change` to the link; disabled without one."""
    return action(text, "change", change, style, label, **extra)


def action(
    text: Node, name: str, given: Any, style: str = "", label: str | None = None, **extra: Any
) -> Node:
    """A button that hands `given` to one of the actions in assets/actions.js; disabled if that is None."""
    named = {"aria_label": label, "title": label} if label else {}
    # A button that is truly disabled would drop the keyboard's focus.
    state = {"data_action": name, "data_given": json.dumps(given), "aria_disabled": json.dumps(given is None)}
    return html.Button(text, className=style, disable_n_clicks=True, **attributes(**state, **named, **extra))


def name_of(column: Column) -> str:
    """What a field or a table's heading calls a column."""
    return titled(column.label, column.unit)


def reading(text: str) -> Node:
    """The sentence under a card's title that says how to read it."""
    return html.P(text, className="reading")


def group(children: Node, style: str = "") -> Node:
    return html.Div(children, className=style, disable_n_clicks=True)


def small(text: str) -> Node:
    return html.P(text, className="small")
