"""A figure as a `dcc.Graph`, with its downloads. assets/chart.js answers clicks on it."""

import base64
from typing import Any

import numpy as np
from dash import dcc, html

from paribus.components.widgets import Node, action, attributes
from paribus.explain_core.plots.style import Spec
from paribus.explain_core.utils.arrays import Floats

_CONFIG: Any = {"displayModeBar": False, "showSendToCloud": False, "doubleClick": False, "scrollZoom": False}


def chart(card: str, label: str, figure: Spec, part: str = "") -> Node:
    """`card` names the card that supplies the numbers. `part` tells several charts of one card apart."""

    def download(text: str, name: str, what: str) -> Node:
        described = f"{text}: download {what} of {label}"
        return action(text, name, card, "quiet", title=f"Download {what}", aria_label=described)

    data = [{key: _packed(key, value) for key, value in trace.items()} for trace in figure["data"]]
    graph = dcc.Graph(
        id={"chart": card, "part": part},
        figure=figure | {"data": data},
        config=_CONFIG,
        responsive=True,
        style={"height": figure["layout"]["height"]},
    )
    tools = [download("PNG", "image", "the image"), download("CSV", "numbers", "the numbers")]
    return html.Div(
        [
            html.Div(tools, className="tools", disable_n_clicks=True),
            html.Div(graph, role="img", disable_n_clicks=True, **attributes(aria_label=f"Chart: {label}")),
        ],
        className="chart",
        disable_n_clicks=True,
    )


def _packed(key: str, value: Any) -> Any:
    """Long arrays of numbers in Plotly's binary form, which is far quicker to write and read than JSON."""
    if not isinstance(value, np.ndarray):
        return value
    if key not in ("x", "y", "customdata") or value.size < 500 or value.dtype.kind not in "if":
        return value.tolist()
    if value.dtype.kind == "i":
        dtype = "i2" if np.abs(value).max() < 2**15 else "i4"
    else:
        dtype = "f4" if _fits_32_bits(value) else "f8"
    return {"dtype": dtype, "bdata": base64.b64encode(value.astype("<" + dtype).tobytes()).decode()}


def _fits_32_bits(numbers: Floats) -> bool:
    """Whether the seven digits that are left still place each point well within a pixel."""
    low, high = np.fmin.reduce(numbers), np.fmax.reduce(numbers)
    return bool(1e-30 < max(abs(low), abs(high)) < min(100 * (high - low), 1e30))
