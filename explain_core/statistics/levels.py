"""What is usual at each level of prediction, for a quantity such as the absolute error."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from paribus.explain_core.utils.arrays import Floats, Positions

_MAX_BANDS = 10


class LevelCurve:
    """Straight lines through the `summary` of each band of at least `min_rows` rows.

    Where the curve rises towards an end, it goes on rising up to the most extreme level, so that noise in
    proportion to the prediction is followed all the way.

    >>> levels = np.arange(100.0)
    >>> curve = LevelCurve(levels, lambda rows: 2 * levels[rows].mean(), min_rows=20)
    >>> curve(np.array([50.0, 99.0, 500.0])).round(6).tolist()
    [100.0, 198.0, 198.0]
    """

    def __init__(
        self,
        levels: Floats,
        summary: Callable[[Positions], float],
        min_rows: int,
        extremes: tuple[float, float] | None = None,
    ) -> None:
        order = np.argsort(levels)
        ascending = levels[order]
        bands = list(pairwise(_band_limits(ascending, max(min_rows, len(levels) // _MAX_BANDS))))
        x = np.array([ascending[start:end].mean() for start, end in bands])
        y = np.array([summary(order[start:end]) for start, end in bands])
        lowest, highest = extremes or ascending[[0, -1]]
        first, last = _continued(x[:2], y[:2], lowest), _continued(x[::-1][:2], y[::-1][:2], highest)
        self._x = np.array([min(lowest, x[0]), *x, max(highest, x[-1])])
        self._y = np.array([first, *y, last])

    def __call__(self, levels: Floats) -> Floats:
        values: Floats = np.interp(levels, self._x, self._y)
        return values


def _band_limits(ascending: Floats, size: int) -> list[int]:
    """Equal levels share a band, so that the order of the rows does not matter."""
    limits = [0]
    while limits[-1] + 2 * size <= len(ascending):
        end = int(ascending.searchsorted(ascending[limits[-1] + size - 1], side="right"))
        if len(ascending) - end < size // 2:
            break
        limits.append(end)
    return [*limits, len(ascending)]


def _continued(x: Floats, y: Floats, end: float) -> float:
    """The value at `end`, from the outermost point and the one next to it."""
    if x[0] == x[-1]:
        return float(y[0])
    return float(y[0] + max(y[0] - y[-1], 0) * max((end - x[0]) / (x[0] - x[-1]), 0))
