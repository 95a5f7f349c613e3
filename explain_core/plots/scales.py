"""Puts one variable's values on a chart's axis."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from paribus.explain_core.data.columns import Column
from paribus.explain_core.data.rounding import round_step
from paribus.explain_core.models.amounts import digits_for
from paribus.explain_core.plots.style import Spec, axis, clipped, plain
from paribus.explain_core.utils.arrays import Floats, Objects
from paribus.explain_core.utils.formatting import MISSING, exact_text

_MS_PER_DAY = 86_400_000
_PIXELS_PER_LETTER = 6


class Scale:
    """Wide enough for all of `values`. On a numeric axis, a gap gets a place of its own on the right."""

    def __init__(self, column: Column, values: Sequence[pd.Series]) -> None:
        self.column = column
        self.levels: list[str] = []
        self.low, self.high, self.gap_at = 0.0, 1.0, None
        if column.is_category:
            self.levels = list(dict.fromkeys(level for part in values for level in _spelt(part)))
            return
        numbers = np.concatenate([self.numbers(column.encode(part)) for part in values])
        if not np.isnan(numbers).all():
            self.low, self.high = float(np.nanmin(numbers)), float(np.nanmax(numbers))
        if np.isnan(numbers).any():
            self.gap_at = self.high + 0.16 * self.width

    @property
    def width(self) -> float:
        return self.high - self.low or float(self.numbers(np.ones(1))[0])

    def numbers(self, codes: Floats) -> Floats:
        """Plotly takes dates as milliseconds."""
        return codes * _MS_PER_DAY if self.column.kind == "date" else codes

    def place(self, values: pd.Series) -> Objects:
        """Where values go: at a number, at a level's label, or nowhere if the axis lacks them."""
        if self.column.is_category:
            shown = set(self.levels)
            return np.array([plain(level) if level in shown else None for level in _spelt(values)], object)
        numbers = self.numbers(self.column.encode(values))
        return numbers if self.gap_at is None else np.where(np.isnan(numbers), self.gap_at, numbers)

    def is_gap(self, places: Objects) -> Objects:
        """Which places stand apart, so that no line may lead to them."""
        return np.zeros(len(places), bool) if self.gap_at is None else places == self.gap_at

    def is_crowded(self, pixels: float) -> bool:
        """Whether the levels' labels need slanting to fit."""
        wrapped = [self._wrapped(level, pixels) for level in self.levels]
        return any(
            len(lines) > 2 or max(map(len, lines), default=0) > self._room(pixels) for lines in wrapped
        )

    def _room(self, pixels: float) -> int:
        """How many letters fit under one level."""
        return max(1, int(pixels / len(self.levels) / _PIXELS_PER_LETTER))

    def _wrapped(self, level: str, pixels: float) -> list[str]:
        return textwrap.wrap(level, self._room(pixels), break_long_words=False)

    def axis(self, pixels: float, title: str | None = None) -> Spec:
        if self.column.is_category:
            labels, crowded = [plain(level) for level in self.levels], self.is_crowded(pixels)
            return axis(
                title,
                type="category",
                categoryorder="array",
                categoryarray=labels,
                range=[-0.5, len(labels) - 0.5],
                tickvals=labels,
                ticktext=[
                    clipped(level, 14) if crowded else "<br>".join(map(plain, self._wrapped(level, pixels)))
                    for level in self.levels
                ],
                tickangle=(-90 if pixels < 20 * len(labels) else -35) if crowded else 0,
                tickfont={"size": 9 if pixels < 13 * len(labels) else 11},
                showgrid=False,
            )
        margin = 0.04 * self.width
        right = self.high + margin if self.gap_at is None else self.gap_at + 2.5 * margin
        settings: Spec = {"range": [self.low - margin, right], "tickfont": {"size": 11}}
        settings["nticks"] = 6 if digits_for(self.column) < 7 else 3
        if self.column.kind == "date":
            return axis(title, type="date", showgrid=False, **settings)
        step = round_step(self.width / 5)
        step = float(np.ceil(step)) if self.column.whole else step
        if self.gap_at is not None:  # no number may stand under the gap's place
            ticks = np.arange(np.ceil(self.low / step), np.floor((self.high - 0.02 * self.width) / step) + 1)
            settings["tickvals"] = (ticks * step).tolist()
        elif self.column.whole and step == 1:
            settings |= {"tick0": 0, "dtick": 1}
        unit = " d" if self.column.kind == "duration" else ""
        return axis(title, type="linear", showgrid=False, ticksuffix=unit, tickangle=0, **settings)


def _spelt(values: pd.Series) -> list[str]:
    return [MISSING if pd.isna(value) else exact_text(value) or "(empty)" for value in values]


@dataclass(frozen=True, eq=False)
class Canvas:
    """A profile panel's axes. `number` is the d3 format of its y values."""

    scale: Scale
    low: float
    high: float
    number: str
