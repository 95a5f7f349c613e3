"""What lies behind the curves in a profile panel: the neighbours, their residuals, and the data."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from paribus.explain_core.plots.heights import BOTTOM, STRIP_BASE, STRIP_TOP
from paribus.explain_core.plots.scales import Canvas
from paribus.explain_core.plots.style import NEGATIVE, POSITIVE, SERIES, Spec, grey, plain
from paribus.explain_core.profiles.distribution import distribution
from paribus.explain_core.profiles.grids import Grid
from paribus.explain_core.profiles.profile import Curves
from paribus.explain_core.utils.arrays import Floats, Mask, Objects, Positions

NEIGHBOURS, DATA, RARE, AVERAGE = (
    "neighbours",
    "where the data lies",
    "rare for this case",
    "average of all rows",
)
_RIBBON, _STRIP = "rgba(230, 150, 30, 0.8)", grey(0.26)
#: A colour that few charts have enough curves to reach.
_AVERAGE_COLOUR = SERIES[4]
_LEVEL_WIDTH = 0.8
_NO_OUTLINE = {"width": 0}


def neighbour_trace(canvas: Canvas, curves: Curves, rows: Positions, names: Objects | None) -> Spec:
    """All curves but the first as one trace, broken by NaN: a trace each would draw four times slower.

    Without the rows' `names`, which are `plain` already, it identifies no row.
    """
    x = canvas.scale.place(curves.grid.values)
    on_line = ~canvas.scale.is_missing(x)
    x, y = x[on_line], curves.predictions[1:, on_line]
    x = np.append(x, x[-1:])
    trace = {
        "type": "scatter",
        "mode": "lines",
        "name": NEIGHBOURS,
        "x": np.tile(x, len(y)),
        "y": np.column_stack([y, np.full(len(y), np.nan)]).ravel(),
        "line": {"color": grey(np.clip(2.3 / np.sqrt(len(y)), 0.13, 0.5)), "width": 1},
        "yhoverformat": canvas.y_format,
    }
    if names is None:
        return trace | {"hoverinfo": "skip"}
    hover = f"%{{text}}: <b>{canvas.prediction}</b><extra></extra>"
    identities = {"customdata": np.repeat(rows, len(x)), "text": np.repeat(names, len(x))}
    return trace | identities | {"hovertemplate": hover, "meta": {"rows": True}}


def average_trace(canvas: Canvas, curve: Curves) -> Spec:
    """A wide, pale line, so that it reads as background to the observation's own."""
    scale = canvas.scale
    x = scale.place(curve.grid.values)
    shown = ~pd.isna(x) & ~scale.is_missing(x)
    hover = f"<b>{canvas.prediction}</b> at {plain(scale.column.label)} = %{{text}}<br>{AVERAGE}"
    return {
        "type": "scatter",
        "mode": "lines",
        "name": AVERAGE,
        "x": x[shown],
        "y": curve.predictions[0, shown],
        "text": list(map(plain, scale.texts(list(curve.grid.values[shown])))),
        "line": {"color": _AVERAGE_COLOUR, "width": 5},
        "opacity": 0.6,
        "yhoverformat": canvas.y_format,
        "hovertemplate": hover + "<extra></extra>",
    }


@dataclass(frozen=True, eq=False)
class ResidualBars:
    """A bar per neighbour, from its prediction to its outcome. `hovers` are `plain` already."""

    rows: Positions
    hovers: Objects
    predicted: Floats
    residuals: Floats

    def traces(self, canvas: Canvas, values: pd.Series) -> list[Spec]:
        """Each bar stands at its neighbour's own value, and stops at the edge of the chart."""
        x = canvas.scale.place(values)
        starts, ends = np.clip(
            [self.predicted, self.predicted + self.residuals], canvas.floor, canvas.ceiling
        )
        # Long bars, such as those of yes-or-no outcomes, would hide the curves.
        ink = np.abs(ends - starts).sum() / (canvas.ceiling - canvas.floor)
        opacity = float(np.clip(1.6 / np.sqrt(ink or 1), 0.15, 0.85))
        draw = self._side_by_side if canvas.scale.levels else self._segments
        sides = {"outcome higher": (1, POSITIVE), "outcome lower": (-1, NEGATIVE)}
        shared = {"meta": {"rows": True}, "hoverinfo": "text", "opacity": opacity}
        return [
            draw(canvas, x, starts, ends, kept, colour) | shared | {"name": name}
            for name, (sign, colour) in sides.items()
            if (kept := (sign * self.residuals > 0) & ~pd.isna(x)).any()
        ]

    def _segments(
        self, canvas: Canvas, x: Objects, starts: Floats, ends: Floats, kept: Mask, colour: str
    ) -> Spec:
        """One broken line, which draws much faster than bars."""
        return {
            "type": "scatter",
            "mode": "lines",
            "x": np.repeat(x[kept], 3),
            "y": np.column_stack([starts, ends, np.full(len(x), np.nan)])[kept].ravel(),
            "line": {"color": colour, "width": 1.3},
            "customdata": np.repeat(self.rows[kept], 3),
            "hovertext": np.repeat(self.hovers[kept], 3),
        }

    def _side_by_side(
        self, canvas: Canvas, x: Objects, starts: Floats, ends: Floats, kept: Mask, colour: str
    ) -> Spec:
        """Neighbours often share a level, and on a categorical axis only bars can be set apart."""
        return {
            "type": "bar",
            "x": x[kept],
            "y": (ends - starts)[kept],
            "base": starts[kept].tolist(),
            "width": len(canvas.scale.levels) / 200,
            "offset": (np.flatnonzero(kept) * 0.618 % 1 / 2 - 0.25).round(3).tolist(),
            "marker": {"color": colour, "line": _NO_OUTLINE},
            "customdata": self.rows[kept],
            "hovertext": self.hovers[kept],
        }


def rare_bands(canvas: Canvas, grid: Grid, rare: Mask, curve: Grid) -> list[Spec]:
    """A ribbon under the stretches of the `curve` that are rarely seen with the row's other values."""
    x = canvas.scale.place(grid.values)
    shown = ~pd.isna(x) & ~canvas.scale.is_missing(x) & curve.has(grid.codes)
    x, rare = x[shown], rare[shown]
    if not rare.any():
        return []
    if grid.column.is_category:
        middles, widths = x[rare], np.full(rare.sum(), _LEVEL_WIDTH)
    else:
        edges = np.concatenate([x[:1], (x[1:] + x[:-1]) / 2, x[-1:]])
        left, right = edges[np.diff(rare, prepend=False, append=False)].reshape(-1, 2).T
        middles, widths = (left + right) / 2, right - left
    heights = np.full(len(middles), 0.8 * (canvas.at(STRIP_BASE) - canvas.at(BOTTOM)))
    bands = _backdrop(RARE, canvas.at(BOTTOM), _RIBBON)
    return [bands | {"x": middles, "y": heights, "width": widths.tolist()}]


def data_strip(canvas: Canvas, grid: Grid) -> list[Spec]:
    """Where the reference rows lie, along the bottom."""
    base = canvas.at(STRIP_BASE)
    tallest = canvas.at(STRIP_TOP) - base
    if grid.column.is_category:
        counts = grid.level_counts
        x, heights = canvas.scale.place(grid.values), tallest * (counts / max(counts.max(), 1))
        return [_backdrop(DATA, base, _STRIP) | {"x": x, "y": heights, "width": _LEVEL_WIDTH}]
    if not np.fmax.reduce(grid.codes) > np.fmin.reduce(grid.codes):
        return []
    found = distribution(grid)
    outline = {
        "type": "scatter",
        "mode": "none",
        "name": DATA,
        "x": canvas.scale.numbers(np.repeat(found.edges, 2)),
        "y": base + tallest * np.pad(np.repeat(found.heights, 2), 1),
        "fill": "toself",
        "fillcolor": _STRIP,
        "hoverinfo": "skip",
    }
    return [outline]


def _backdrop(name: str, base: float, colour: str) -> Spec:
    marker = {"color": colour, "line": _NO_OUTLINE}
    return {"type": "bar", "name": name, "base": base, "marker": marker, "hoverinfo": "skip"}
