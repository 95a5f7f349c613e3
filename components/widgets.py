"""The three components that assets/ draws, and buttons that change the link.

A whole form or table is one component. Dash's cost is per component, so this is what keeps a change
of row instant, and lets a field keep its focus while the answer arrives.
"""

import base64
import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
import orjson
from dash import html
from dash.development.base_component import Component

from paribus.components.view import Change
from paribus.explain_core.plots.style import Spec
from paribus.explain_core.utils.arrays import Floats

Node: TypeAlias = Any
Control: TypeAlias = dict[str, Any]


class _Widget(Component):
    _namespace = "paribus"

    def __init__(self, **props: Any) -> None:
        self._type = type(self).__name__
        self._prop_names = self.available_properties = list(props)
        self._valid_wildcard_attributes = self.available_wildcard_properties = []
        super().__init__(**props)  # type: ignore[no-untyped-call]


class Controls(_Widget):
    """Labelled fields, each bound to a key of the link. With `search`, long lists can be filtered."""

    def __init__(self, name: str, items: Sequence[Control], search: str | None = None) -> None:
        super().__init__(id=f"{name}-controls", items=list(items), search=search)


class Table(_Widget):
    """Rows that open on a click. Columns with a `key` can be sorted and filtered."""

    def __init__(
        self, label: str, columns: Sequence[Spec], rows: Sequence[Spec], sort: str | None = None
    ) -> None:
        super().__init__(label=label, columns=list(columns), rows=list(rows), sort=sort)


class Chart(_Widget):
    """A figure with its downloads. `name` is the section that supplies its numbers."""

    def __init__(self, name: str, label: str, figure: Spec) -> None:
        data = [{key: _packed(key, value) for key, value in trace.items()} for trace in figure["data"]]
        super().__init__(id=f"{name}-chart", name=name, label=label, figure=figure | {"data": data})


def _packed(key: str, value: Any) -> Any:
    """Long arrays of numbers in Plotly's binary form, which is far quicker to write and read than JSON."""
    if not isinstance(value, np.ndarray):
        return value
    if key not in ("x", "y", "customdata") or value.size < 500 or value.dtype.kind not in "if":
        return value.tolist()
    dtype = "i4" if value.dtype.kind == "i" else "f4" if _fits_32_bits(value) else "f8"
    return {"dtype": dtype, "bdata": base64.b64encode(value.astype("<" + dtype).tobytes()).decode()}


def _fits_32_bits(numbers: Floats) -> bool:
    """Whether the seven digits that are left still place each point well within a pixel."""
    low, high = np.fmin.reduce(numbers), np.fmax.reduce(numbers)
    return bool(1e-30 < max(abs(low), abs(high)) < min(100 * (high - low), 1e30))


def as_data(node: Node) -> Any:
    """Components as plain lists and dicts. Dash would otherwise convert them in Python, value by value."""
    return orjson.loads(orjson.dumps(node, lambda part: part.to_plotly_json(), orjson.OPT_SERIALIZE_NUMPY))


def control(kind: str, key: str, label: str, value: Any, default: Any = None, **extra: Any) -> Control:
    """One field. A value equal to `default` leaves the link, and `also` is a change that goes with it."""
    return {"kind": kind, "key": key, "label": label, "value": value, "default": default} | extra


def select(
    key: str, label: str, value: str, options: Mapping[str, str] | Iterable[str], **extra: Any
) -> Control:
    """Unless `default` says otherwise, the first option is the default."""
    pairs = list(options.items() if isinstance(options, Mapping) else ((one, one) for one in options))
    return control("select", key, label, value, **{"default": pairs[0][0], "options": pairs} | extra)


def switch(key: str, label: str, on: bool) -> Control:
    return control("switch", key, label, "1" if on else "0", "0")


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


def card(title: str, reading: str, *content: Node) -> list[Node]:
    """A heading, one sentence on how to read what follows, and the content."""
    return [html.H2(title), html.P(reading, className="reading"), *content]
