"""One observation's curve in a profile panel.

A trace's `meta` says what its `customdata` holds, so that a page can act on a click.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from paribus.explain_core.models.amounts import digits_for
from paribus.explain_core.plots.scales import Canvas
from paribus.explain_core.plots.style import CLEAR, Spec, clipped, plain
from paribus.explain_core.profiles.profile import Curves
from paribus.explain_core.utils.arrays import Floats, Mask, Objects
from paribus.explain_core.utils.formatting import exact_text, value_text

_MAX_MARKED_POINTS = 12


@dataclass(frozen=True)
class Pen:
    """How one curve is drawn. `name` is the user's text."""

    name: str
    colour: str
    dash: str = "solid"
    width: float = 2.6


def curve_traces(
    canvas: Canvas, curve: Curves, pen: Pen, remarks: Mapping[str, str], bar: tuple[int, int] | None
) -> list[Spec]:
    """A curve and its dot. `remarks` are on its rare values; `bar` is its place among how many bars."""
    scale = canvas.scale
    _, values, y = curve.points(curve.grid.values.to_numpy(object), curve.own_values.to_numpy(object))
    own_x = scale.place(curve.own_values)
    _, x, _ = curve.points(scale.place(curve.grid.values), own_x)
    exact = [exact_text(value) for value in values]
    rare = np.array([text in remarks for text in exact])
    digits = digits_for(scale.column)
    shown = [value_text(value, digits) for value in values]
    # A click sets the number as its hover shows it, not with every digit of the grid's step.
    rounds = (x != own_x[0]) & ~scale.is_gap(x) & (scale.column.kind == "number")
    typed = np.where(rounds, shown, exact).tolist()
    point = f"<b>%{{y:{canvas.number}}}</b> at {plain(scale.column.name)} = %{{text}}"
    hover = {
        "customdata": typed,
        "text": [plain(text) + remarks.get(key, "") for text, key in zip(shown, exact, strict=True)],
        "hovertemplate": f"{point}<br>{plain(pen.name)}<extra></extra>",
        "meta": {"variable": str(scale.column.name)},
    }
    marker = {"color": pen.colour, "size": 4.4 * pen.width, "line": {"color": "white", "width": 1.5}}
    dot = _markers(own_x, curve.own_predictions, marker) | {"hoverinfo": "skip"}
    if bar is not None and scale.column.is_category:
        tips = _markers(x, y, {"color": CLEAR}) | hover
        return [*_bars(x, y, float(curve.own_predictions[0]), pen, rare, *bar), tips, dot]
    style = {
        "type": "scatter",
        "mode": "lines+markers" if scale.column.is_category or len(x) <= _MAX_MARKED_POINTS else "lines",
    }
    if not scale.is_gap(x).any():
        return [*_line(style | {"x": x, "y": y}, pen, rare, hover), dot]
    last = {key: value[-1:] if isinstance(value, list) else value for key, value in hover.items()}
    gap = _markers(x[-1:], y[-1:], {"color": pen.colour, "size": 8, "symbol": "diamond"}) | last
    return [*_line(style | {"x": x[:-1], "y": y[:-1]}, pen, rare[:-1], hover), gap, dot]


def _markers(x: Objects, y: Floats, marker: Spec) -> Spec:
    return {"type": "scatter", "mode": "markers", "x": x, "y": y, "marker": marker}


def _line(points: Spec, pen: Pen, rare: Mask, hover: Spec) -> list[Spec]:
    """Dotted all along, and solid over that wherever the values are not rare."""
    solid = {
        "name": clipped(pen.name, 32),
        "line": {"color": pen.colour, "width": pen.width, "dash": pen.dash},
        "marker": {"color": pen.colour, "size": 6},
    }
    if not rare.any():
        return [points | solid | hover]
    dotted = {
        "line": {"color": pen.colour, "width": pen.width, "dash": "3px,3px"},
        "marker": {"color": pen.colour, "size": 6, "symbol": "circle-open"},
    }
    usual = {"y": np.where(rare, np.nan, points["y"]), "hoverinfo": "skip"}
    return [points | dotted | hover, points | solid | usual]


def _bars(x: Objects, y: Floats, base: float, pen: Pen, rare: Mask, place: int, count: int) -> list[Spec]:
    """Bars that start at the prediction, hatched where the level is rare."""
    anchor = {
        "type": "scatter",
        "mode": "lines",
        "x": x[[0, -1]],
        "y": [base, base],
        "line": {"color": pen.colour, "width": 1},
        "hoverinfo": "skip",
    }
    bars = {
        "type": "bar",
        "name": clipped(pen.name, 32),
        "x": x,
        "y": y - base,
        "base": base,
        "width": 0.64 / count,
        "offset": 0.64 * (place / count - 0.5),
        "marker": {
            "color": pen.colour,
            "opacity": 0.85,
            "pattern": {"shape": np.where(rare, "/", "").tolist()},
        },
        "hoverinfo": "skip",
    }
    return [anchor, bars]
