"""The marks inside one profile panel.

A trace's `meta` says what its `customdata` holds, so that a page can act on a click.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from paribus.explain_core.arrays import Floats, Mask, Objects
from paribus.explain_core.distribution import distribution, point_shares
from paribus.explain_core.grids import Grid
from paribus.explain_core.plots.scales import Scale
from paribus.explain_core.plots.style import CLEAR, FAINT, GREY, NEGATIVE, POSITIVE, Spec, clipped, plain
from paribus.explain_core.profiles import Curves
from paribus.explain_core.wording import exact_text, value_text

_RARE_BAND = "rgba(217, 130, 11, 0.13)"
_STRIP = 0.1


@dataclass(frozen=True)
class Pen:
    """How one curve is drawn. `name` is the user's text."""

    name: str
    colour: str
    dash: str = "solid"
    width: float = 2.6


@dataclass(frozen=True, eq=False)
class Canvas:
    """A panel's axes. `number` is the d3 format of its y values."""

    scale: Scale
    low: float
    high: float
    number: str

    def curve(
        self, curves: Curves, which: int, pen: Pen, remarks: dict[str, str], bar: tuple[int, int] | None
    ) -> list[Spec]:
        """One observation's curve and dot. `remarks` marks rare values; `bar` is its place among bars."""
        one = curves.only(which)
        _, values, y = one.points(one.grid.values.to_numpy(object), one.own_values.to_numpy(object))
        x = self.scale.place(one.grid.column.conform(pd.Series(values, dtype=object)))
        typed = [exact_text(value) for value in values]
        rare = np.array([text in remarks for text in typed])
        name = plain(self.scale.column.name)
        hover = {
            "customdata": typed,
            "text": [plain(value_text(v)) + remarks.get(t, "") for v, t in zip(values, typed, strict=True)],
            "hovertemplate": f"<b>%{{y:{self.number}}}</b> at {name} = %{{text}}<br>{plain(pen.name)}"
            "<extra></extra>",
            "meta": {"variable": str(self.scale.column.name)},
        }
        label = {"name": clipped(pen.name, 32)}
        dot = {
            "type": "scatter",
            "mode": "markers",
            "x": self.scale.place(one.own_values),
            "y": one.own_predictions,
            "marker": {
                "color": pen.colour,
                "size": 4.4 * pen.width,
                "line": {"color": "white", "width": 1.5},
            },
            "hoverinfo": "skip",
        }
        if bar is not None and self.scale.column.is_category:
            bars = self._bars(x, y, float(one.own_predictions[0]), pen, rare, bar)
            unseen = {"type": "scatter", "mode": "markers", "x": x, "y": y, "marker": {"color": CLEAR}}
            return [*bars[:-1], bars[-1] | label, unseen | hover, dot]
        return [*self._line(x, y, pen, rare, hover, label), dot]

    def _line(self, x: Objects, y: Floats, pen: Pen, rare: Mask, hover: Spec, label: Spec) -> list[Spec]:
        few = self.scale.column.is_category or len(x) <= 12
        line = {"color": pen.colour, "width": pen.width, "dash": pen.dash}
        style = {"type": "scatter", "mode": "lines+markers" if few else "lines", "line": line}
        style["marker"] = {"color": pen.colour, "size": 6}
        traces, joined = [], ~self.scale.is_gap(x)
        if not joined.all():
            apart = {key: value[-1:] if isinstance(value, list) else value for key, value in hover.items()}
            marker = {"color": pen.colour, "size": 8, "symbol": "diamond"}
            traces.append(
                {"type": "scatter", "mode": "markers", "x": x[-1:], "y": y[-1:], "marker": marker} | apart
            )
            x, y, rare = x[:-1], y[:-1], rare[:-1]
        if not rare.any():
            return [style | {"x": x, "y": y} | hover | label, *traces]
        dotted = {"x": x, "y": y, "line": line | {"dash": "2px,3px", "width": 1.8}}
        dotted["marker"] = {"color": pen.colour, "size": 6, "symbol": "circle-open"}
        usual = {"x": x, "y": np.where(rare, np.nan, y), "hoverinfo": "skip"}
        return [style | dotted | hover, style | usual | label, *traces]

    def _bars(
        self, x: Objects, y: Floats, base: float, pen: Pen, rare: Mask, bar: tuple[int, int]
    ) -> list[Spec]:
        place, count = bar
        anchor = {"type": "scatter", "mode": "lines", "x": x[[0, -1]], "y": [base, base], "hoverinfo": "skip"}
        bars = {"type": "bar", "x": x, "y": y - base, "base": base, "hoverinfo": "skip"}
        marker = {"color": pen.colour, "opacity": 0.85 if pen.dash == "solid" else 0.35}
        marker["pattern"] = {"shape": ["/" if one else "" for one in rare]}
        size = {"width": 0.64 / count, "offset": 0.64 * (place / count - 0.5), "marker": marker}
        return [anchor | {"line": {"color": pen.colour, "width": 1}}, bars | size]

    def neighbours(self, curves: Curves, rows: Objects | None) -> Spec:
        """All curves but the first as one trace, broken by NaN: a trace each would draw four times slower."""
        on_line = ~self.scale.is_gap(x := self.scale.place(curves.grid.values))
        x, y = x[on_line], curves.predictions[1:, on_line]
        trace = {
            "type": "scatter",
            "mode": "lines",
            "name": "neighbours",
            "x": np.tile(np.append(x, x[-1:]), len(y)),
            "y": np.column_stack([y, np.full(len(y), np.nan)]).ravel(),
            "line": {"color": GREY, "width": 1},
            "opacity": float(np.clip(5 / np.sqrt(max(len(y), 1)), 0.3, 1)),
        }
        if rows is None:
            return trace | {"hoverinfo": "skip"}
        return trace | {
            "customdata": np.repeat(rows, len(x) + 1),
            "hovertemplate": f"row %{{customdata}}: <b>%{{y:{self.number}}}</b><extra></extra>",
            "meta": {"rows": True},
        }

    def residuals(
        self, curves: Curves, rows: Objects, residuals: Floats, call: Callable[[int], str]
    ) -> list[Spec]:
        """An interval from each neighbour's prediction to its outcome, at its own value."""
        x, predicted = self.scale.place(curves.own_values.iloc[1:]), curves.own_predictions[1:]
        slot = 1 if self.scale.column.is_category else self.scale.width
        width = slot * max(len(self.scale.levels), 1) / 260
        # Neighbours often share a value. Levels have room to set them side by side.
        spread = np.arange(len(rows)) * 0.618 % 1 * 0.5 - 0.25 if self.scale.column.is_category else 0
        offset = np.zeros(len(rows)) + spread - width / 2
        names = np.array([plain(call(row)) for row in rows.tolist()], dtype=object)
        hover = f"%{{hovertext}}<br>predicted %{{base:{self.number}}}, residual "
        # Long bars, such as those of yes-or-no outcomes, would bury the curves.
        ink = np.abs(residuals).sum() / (self.high - self.low)
        opacity = float(np.clip(1.5 / np.sqrt(ink or 1), 0.15, 0.85))
        signs = {"outcome higher": (residuals > 0, POSITIVE), "outcome lower": (residuals < 0, NEGATIVE)}
        return [
            {
                "type": "bar",
                "name": name,
                "x": x[keep],
                "y": residuals[keep],
                "base": predicted[keep].tolist(),
            }
            | {
                "width": width,
                "offset": offset[keep].tolist(),
                "customdata": rows[keep],
                "meta": {"rows": True},
            }
            | {
                "marker": {"color": colour, "opacity": opacity, "line": {"width": 0}},
                "hovertext": names[keep],
            }
            | {"hovertemplate": hover + f"%{{value:+{self.number}}}<extra></extra>"}
            for name, (side, colour) in signs.items()
            if (keep := side & ~pd.isna(x)).any()
        ]

    def rare_bands(self, grid: Grid, rare: Mask) -> list[Spec]:
        """Shades the stretches that are rarely seen with the row's other values."""
        if not rare.any():
            return []
        x = self.scale.place(grid.values)
        band: Spec = {"type": "bar", "name": "rare with its other values", "hoverinfo": "skip"}
        band |= {"base": self.low, "marker": {"color": _RARE_BAND, "line": {"width": 0}}}
        if self.scale.column.is_category:
            return [band | {"x": x[rare], "y": np.full(rare.sum(), self.high - self.low), "width": 1}]
        edges = np.concatenate([x[:1], (x[1:] + x[:-1]) / 2, x[-1:]])
        turns = np.flatnonzero(np.diff(rare, prepend=False, append=False))
        left, right = edges[turns[::2]], edges[turns[1::2]]
        heights = np.full(len(left), self.high - self.low)
        return [band | {"x": (left + right) / 2, "y": heights, "width": (right - left).tolist()}]

    def data_strip(self, grid: Grid) -> list[Spec]:
        """Where the reference rows lie, along the bottom."""
        tallest = _STRIP * (self.high - self.low)
        strip = {"name": "where the data lies", "hoverinfo": "skip"}
        if grid.column.is_category:
            shares = point_shares(grid)
            bars = {
                "type": "bar",
                "x": self.scale.place(grid.values),
                "y": tallest * shares / (shares.max() or 1),
            }
            return [
                strip
                | bars
                | {"base": self.low, "width": 0.8, "marker": {"color": FAINT, "line": {"width": 0}}}
            ]
        if not np.fmax.reduce(grid.codes) > np.fmin.reduce(grid.codes):
            return []
        found = distribution(grid)
        y = self.low + tallest * np.concatenate([[0], np.repeat(found.heights, 2), [0]])
        outline = {
            "type": "scatter",
            "mode": "none",
            "x": self.scale.numbers(np.repeat(found.edges, 2)),
            "y": y,
        }
        return [strip | outline | {"fill": "toself", "fillcolor": FAINT}]
