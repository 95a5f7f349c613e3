"""One side of a two-variable chart."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from paribus.explain_core.plots.scales import Scale, adjoins
from paribus.explain_core.plots.style import Spec, clipped, distinct, plain, titled
from paribus.explain_core.plots.ticks import Ticks
from paribus.explain_core.plots.windows import commonest, ordered_levels, part_of, spelt
from paribus.explain_core.profiles.distribution import bulk
from paribus.explain_core.profiles.grids import Grid
from paribus.explain_core.utils.arrays import Floats, Objects, Positions
from paribus.explain_core.utils.formatting import MISSING, count

#: In place of a grid point, where the surface is interrupted.
BLANK = -1
_MAX_LEVELS = 30


@dataclass(frozen=True, eq=False)
class Side:
    """The places along an axis, and the grid point that each one shows."""

    grid: Grid
    scale: Scale
    places: Objects
    points: Positions

    @classmethod
    def of(cls, grid: Grid, own: pd.Series, effects: dict[str, float]) -> Self:
        """`effects` put unordered levels in order."""
        column = grid.column
        if column.is_category:
            shown = part_of(grid, np.flatnonzero(commonest(grid, spelt(own), _MAX_LEVELS)))
            levels = spelt(grid.values)
            points = np.array([levels.index(level) for level in ordered_levels(shown, effects)])
            scale = Scale(column, [grid.values.take(points)])
            return cls(grid, scale, scale.place(grid.values.take(points)), points)
        points = np.flatnonzero(bulk(grid, column.encode(own)))
        scale = Scale(column, [grid.values.take(points)])
        places = scale.place(grid.values.take(points))
        alone, is_own = scale.is_missing(places), places == scale.place(own)[0]
        if is_own.any() and not adjoins(places[~alone & ~is_own], places[is_own][0]):
            alone = alone | is_own
        return cls(grid, scale, *_set_apart(places, points, np.flatnonzero(alone), scale.width))

    @property
    def labels(self) -> list[str]:
        """For the hover of each place."""
        label, texts = self.grid.column.label, self.scale.texts(list(self.grid.values))
        return ["" if point == BLANK else plain(f"{label} = {texts[point]}") for point in self.points]

    def nearest(self, values: pd.Series) -> Positions:
        """The grid point closest to each value; a missing value goes to the last one."""
        apart = np.abs(self.grid.column.encode(values)[:, None] / 2 - self.grid.codes / 2)
        return np.where(pd.isna(values), len(self.grid) - 1, np.nan_to_num(apart, nan=np.inf).argmin(axis=1))

    def axis(self, pixels: float, upright: bool = False) -> Spec:
        """An `upright` axis has a line for each level's label, whatever its length."""
        scale, column = self.scale, self.grid.column
        ticks = scale.ticks(pixels)
        if upright and column.is_category:
            ticks = Ticks(
                {"ticktext": list(map(plain, distinct(scale.levels, max(12, int(pixels / 25)))))}, 0
            )
        title, shown = (
            titled(column.label, column.unit),
            part_of(self.grid, self.points[self.points != BLANK]),
        )
        remark = f", {count(shown.hidden_levels, 'rare level')} hidden" * bool(shown.hidden_levels)
        if not column.is_category and len(np.unique(shown.codes)) < len(self.grid):
            remark = ", outliers cut"
        if scale.missing_at is not None and column.kind == "date":
            remark += f", then {MISSING}"
        elif scale.missing_at is not None:
            ticks.settings["tickvals"].append(scale.missing_at)
            ticks.settings["ticktext"].append(MISSING)
        settings = scale.axis(ticks, clipped(title, max(12, int(pixels / 7) - len(remark))) + remark)
        del settings["range"]
        return settings


def _set_apart(places: Floats, points: Positions, alone: Positions, width: float) -> tuple[Floats, Positions]:
    """Gives each place that stands alone a narrow band, with blanks between it and the next place.

    Plotly would otherwise spread its colour, or a slope, over values that were never tried.
    """
    # The distance from each place to the closest other.
    steps = np.diff(places, prepend=-np.inf, append=np.inf)
    halves = np.minimum(np.minimum(steps[1:], steps[:-1]) / 4, 0.015 * width)
    cells: list[tuple[float, int]] = []
    for at, (place, point) in enumerate(zip(places.tolist(), points.tolist(), strict=True)):
        half = float(halves[at])
        band = [(place - half, point), (place + half, point)] if at in alone else [(place, point)]
        if cells and (at in alone or at - 1 in alone):
            start, end = cells[-1][0], band[0][0]
            margin = min((end - start) / 3, 0.02 * width)
            cells += [(start + margin, BLANK), (end - margin, BLANK)]
        cells += band
    return np.array([place for place, _ in cells]), np.array([point for _, point in cells])
