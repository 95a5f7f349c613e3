"""Puts one variable's values on a chart's axis."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from paribus.explain_core.data.columns import Column
from paribus.explain_core.models.amounts import digits_for
from paribus.explain_core.plots.style import Spec, axis, plain
from paribus.explain_core.plots.ticks import FONT_SIZE, Ticks, level_ticks, round_ticks, tick_texts, width_of
from paribus.explain_core.plots.windows import spelt
from paribus.explain_core.utils.arrays import Floats, Mask, Objects
from paribus.explain_core.utils.formatting import value_text, with_unit

_MS_PER_DAY = 86_400_000
#: Plotly drops numbers near the largest float, so larger ones than this are drawn scaled down.
MAX_DRAWN = 1e290
_MARGIN, _MISSING_OFFSET, _MISSING_MARGIN = 0.04, 0.2, 0.16


class Scale:
    """Wide enough for all of `values`. On a numeric axis, the missing value has a place on the right."""

    def __init__(self, column: Column, values: Sequence[pd.Series]) -> None:
        self.column = column
        self.levels: list[str] = []
        self.low, self.high, self.missing_at = 0.0, 1.0, None
        # Plotly takes dates as milliseconds.
        self._factor: float = _MS_PER_DAY if column.kind == "date" else 1
        if column.is_category:
            self.levels = list(dict.fromkeys(level for part in values for level in spelt(part)))
            return
        codes = np.concatenate([column.encode(part) for part in values])
        if (np.abs(codes) > MAX_DRAWN).any():
            self._factor = 1e-20
        self._is_empty = bool(np.isnan(codes).all())
        if not self._is_empty:
            self.low, self.high = self.numbers(np.array([np.nanmin(codes), np.nanmax(codes)])).tolist()
        if np.isnan(codes).any():
            self.missing_at = self.high + _MISSING_OFFSET * self.width

    @property
    def width(self) -> float:
        return self.high - self.low or max(self._factor, 1e-6 * abs(self.high))

    @property
    def range(self) -> tuple[float, float]:
        if self.column.is_category:
            return -0.5, len(self.levels) - 0.5
        if self.missing_at is not None:
            return self.low - _MARGIN * self.width, self.missing_at + _MISSING_MARGIN * self.width
        margin = _MARGIN * self.width
        return self.low - margin, self.high + margin

    def numbers(self, codes: Floats) -> Floats:
        return codes * self._factor

    def place(self, values: pd.Series) -> Objects:
        """Where values go: at a number, at a level's label, or nowhere if the axis lacks them."""
        if self.column.is_category:
            shown = set(self.levels)
            return np.array([plain(level) if level in shown else None for level in spelt(values)], object)
        numbers = self.numbers(self.column.encode(values))
        places = np.where((numbers < self.low) | (numbers > self.high), np.nan, numbers)
        return places if self.missing_at is None else np.where(np.isnan(numbers), self.missing_at, places)

    def is_missing(self, places: Objects) -> Mask:
        """Which places stand apart, so that no line may lead to them."""
        return np.zeros(len(places), bool) if self.missing_at is None else places == self.missing_at

    def texts(self, values: Iterable[object]) -> list[str]:
        """Values for a title or a hover, with their unit. They are not yet escaped."""
        digits, unit = digits_for(self.column), self.column.unit if self.column.kind == "number" else ""
        return [with_unit(value_text(value, digits), unit) for value in values]

    def ticks(self, pixels: float) -> Ticks:
        """For an axis of this length that runs across the page."""
        if self.column.is_category:
            return level_ticks(self.levels, pixels)
        if self.column.kind == "date":
            return Ticks({"nticks": max(2, int(pixels / 65)), "tickangle": 0}, 28)
        start, end = self.range
        per_unit = pixels / (end - start)
        for most in range(max(2, min(int(pixels / 42), 10)), 0, -1):
            places = round_ticks(
                self.low - 0.03 * self.width, self.high, most, self.column.whole and self._factor == 1
            )
            # Years would look odd with a comma.
            texts = tick_texts([place / self._factor for place in places], max(-start, end) >= 10_000)
            texts = [text + " d" * (self.column.kind == "duration") for text in texts]
            if len(places) < 2 or (places[1] - places[0]) * per_unit > width_of(texts) + 10:
                break
        # No label may leave the panel by much, or run into the missing value's.
        stop = end + 8 / per_unit if self.missing_at is None else self.missing_at - 27 / per_unit
        kept = {
            place: text
            for place, text in zip(places, texts, strict=True)
            if not self._is_empty and (len(places) < 2 or place + width_of([text]) / 2 / per_unit <= stop)
        }
        return Ticks({"tickvals": list(kept), "ticktext": list(kept.values()), "tickangle": 0}, 14)

    def axis(self, ticks: Ticks, title: str | None = None) -> Spec:
        settings = {"range": list(self.range), "showgrid": False, "tickfont": {"size": FONT_SIZE}}
        if self.column.is_category:
            labels = [plain(level) for level in self.levels]
            settings |= {"categoryorder": "array", "categoryarray": labels, "tickvals": labels}
        kind = self.column.kind if self.column.kind in ("category", "date") else "linear"
        return axis(title, type=kind, **settings | ticks.settings)


@dataclass(frozen=True, eq=False)
class Canvas:
    """A profile panel's axes. Curves and bars lie from `floor` to `ceiling`, above the data's strip.

    `write` gives a y value as text. Traces too long for that have d3's `y_format`, and the `unit`.
    """

    scale: Scale
    floor: float
    ceiling: float
    write: Callable[[float], str]
    y_format: str
    unit: str

    @property
    def prediction(self) -> str:
        """For the hover template of a trace whose `yhoverformat` is `y_format`."""
        return with_unit("%{y}", plain(self.unit))

    def at(self, share: float) -> float:
        """The height at this share of the way from the floor to the ceiling."""
        return self.floor + share * (self.ceiling - self.floor)


def adjoins(places: Floats, place: float) -> bool:
    """Whether a place is among a grid's ascending places, or within a step of them.

    Nothing is known of the model between the grid and a place further out, so no line may join them.
    """
    step = 1.001 * float(np.median(np.diff(places))) if len(places) > 1 else 0.0
    return bool(len(places) and places[0] - step <= place <= places[-1] + step)
