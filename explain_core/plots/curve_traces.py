"""One observation's curve in a profile panel.

A trace's `meta` says what its `customdata` holds, so that a page can act on a click.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from paribus.explain_core.models.amounts import digits_for
from paribus.explain_core.plots.scales import Canvas, adjoins
from paribus.explain_core.plots.style import CLEAR, SERIES, Spec, plain
from paribus.explain_core.profiles.profile import Curves
from paribus.explain_core.utils.arrays import Floats, Mask, Objects
from paribus.explain_core.utils.formatting import exact_text, value_text

_MAX_MARKED_POINTS = 12
_DASHES = ("solid", "8px,4px", "12px,3px,3px,3px", "4px,4px")


@dataclass(frozen=True)
class Pen:
    """How one curve is drawn. `name` is the user's text."""

    name: str
    colour: str
    dash: str = "solid"
    width: float = 2.6


def pens(names: Sequence[str]) -> list[Pen]:
    """A colour and a dash for each name, so that colour is never the only difference."""
    return [
        # When a colour comes round again, it has the next dash.
        Pen(name, SERIES[place % len(SERIES)], _DASHES[(place + place // len(SERIES)) % len(_DASHES)])
        for place, name in enumerate(names)
    ]


def curve_names(curves: Sequence[Sequence[str]]) -> list[str]:
    """Each curve has the same kinds of parts, such as its model and its class. Those that differ name it.

    >>> curve_names([("row 7", "forest", "yes"), ("row 7", "forest", "no"), ("row 7", "linear", "yes")])
    ['forest, yes', 'forest, no', 'linear, yes']
    """
    telling = [part for part in zip(*curves, strict=True) if len(set(part)) > 1]
    return [", ".join(parts) for parts in zip(*telling, strict=True)] or [curve[0] for curve in curves]


def curve_traces(
    canvas: Canvas, curve: Curves, pen: Pen, remarks: Mapping[str, str], bar: tuple[int, int] | None
) -> list[Spec]:
    """A curve and its dot. `remarks` are on its rare values; `bar` is its place among how many bars."""
    scale, column = canvas.scale, canvas.scale.column
    _, values, y = curve.points(curve.grid.values.to_numpy(object), curve.own_values.to_numpy(object))
    grid_x, own_x = scale.place(curve.grid.values), scale.place(curve.own_values)
    _, x, _ = curve.points(grid_x, own_x)
    exact = np.array([exact_text(value) for value in values], object)
    rare = np.array([text in remarks for text in exact])
    missing = scale.is_missing(x)
    # A click sets the number as its hover shows it, not with every digit of the grid's step.
    digits = digits_for(column)
    rounds = (x != own_x[0]) & ~missing & (column.kind == "number")
    typed = np.where(rounds, [value_text(value, digits) for value in values], exact)
    texts = [plain(text) + remarks.get(key, "") for text, key in zip(scale.texts(values), exact, strict=True)]
    template = f"<b>%{{hovertext}}</b> at {plain(column.label)} = %{{text}}<br>{plain(pen.name)}"

    def points(which: Mask) -> Spec:
        return {
            "type": "scatter",
            "mode": "markers",
            "x": x[which],
            "y": y[which],
            "customdata": typed[which].tolist(),
            "text": [texts[place] for place in np.flatnonzero(which)],
            "hovertext": [plain(canvas.write(value)) for value in y[which].tolist()],
            "hovertemplate": template + "<extra></extra>",
            "meta": {"variable": str(column.name)},
        }

    marker = {"color": pen.colour, "size": 4.4 * pen.width, "line": {"color": "white", "width": 1.5}}
    dot = {"type": "scatter", "mode": "markers", "x": own_x, "y": curve.own_predictions, "marker": marker}
    on_line = ~missing
    if (
        column.is_category
        or missing[x == own_x[0]].any()
        or adjoins(grid_x[~scale.is_missing(grid_x)], own_x[0])
    ):
        dot["hoverinfo"] = "skip"
    else:
        on_line &= x != own_x[0]
        dot = points(x == own_x[0]) | dot
    if bar is not None and column.is_category:
        tips = points(on_line) | {"marker": {"color": CLEAR}}
        return [*_bars(tips, float(curve.own_predictions[0]), pen, rare, *bar), tips, dot]
    marked = column.is_category or on_line.sum() <= _MAX_MARKED_POINTS
    line = _line(points(on_line) | {"mode": "lines+markers" if marked else "lines"}, pen, rare[on_line])
    diamond = {"marker": {"color": pen.colour, "size": 8, "symbol": "diamond"}}
    return [*line, *([points(missing) | diamond] if missing.any() else []), dot]


def _line(points: Spec, pen: Pen, rare: Mask) -> list[Spec]:
    """Dotted all along, and solid over that wherever the values are not rare."""
    solid = {
        "name": plain(pen.name),
        "line": {"color": pen.colour, "width": pen.width, "dash": pen.dash},
        "marker": {"color": pen.colour, "size": 6},
    }
    if not rare.any():
        return [points | solid]
    dotted = {
        "line": {"color": pen.colour, "width": 0.8 * pen.width, "dash": "3px,3px"},
        "marker": {"color": pen.colour, "size": 6, "symbol": "circle-open"},
    }
    usual = {key: points[key] for key in ("type", "mode", "x")} | {"y": np.where(rare, np.nan, points["y"])}
    return [points | dotted, usual | solid | {"hoverinfo": "skip"}]


def _bars(tips: Spec, base: float, pen: Pen, rare: Mask, place: int, count: int) -> list[Spec]:
    """Bars that start at the prediction, hatched where the level is rare."""
    x: Objects = tips["x"]
    y: Floats = tips["y"]
    anchor = {
        "type": "scatter",
        "mode": "lines",
        "x": x[[0, -1]],
        "y": [base, base],
        "line": {"color": pen.colour, "width": 1},
        "hoverinfo": "skip",
    }
    bars = {key: value for key, value in tips.items() if key != "mode"} | {
        "type": "bar",
        "name": plain(pen.name),
        "y": y - base,
        "base": base,
        "width": 0.64 / count,
        "offset": 0.64 * (place / count - 0.5),
        "textposition": "none",
        "marker": {
            "color": pen.colour,
            "opacity": 0.85,
            "pattern": {"shape": np.where(rare, "/", "").tolist(), "size": 5, "solidity": 0.55},
        },
    }
    return [anchor, bars]
