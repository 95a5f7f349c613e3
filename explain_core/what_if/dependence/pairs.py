"""What one column's value rules out for another."""

import numpy as np
from scipy.special import chdtrc, pdtr

from paribus.explain_core.utils.arrays import Floats, Mask, Positions
from paribus.explain_core.what_if.dependence.cells import Cells, cross_table

#: Divided by the number of columns, this is the p-value below which two columns count as related.
RELATED_ALPHA = 0.001
#: A pair of values is ruled out if it has under this share of its expected count, at this p-value.
_MAX_SHARE, _ALPHA = 0.1, 0.01
_MIN_RANK_CORRELATION = 0.9
_MIN_ON_LINE = 30


def association(first: Cells, second: Cells) -> tuple[float, float]:
    """How strongly two columns depend on each other in any way, and Pearson's p-value for that."""
    shape = int(first.bands.max()) + 1, int(second.bands.max()) + 1
    seen, rows = cross_table(first.bands, second.bands, shape), len(first.codes)
    down, across = seen.sum(axis=1, keepdims=True) / rows, seen.sum(axis=0) / rows
    expected = rows * down * across
    # One coincidence of two rare levels would swamp the statistic.
    usable = expected >= 1
    statistic = float(((seen - expected)[usable] ** 2 / expected[usable]).sum())
    freedom = float(((1 - down) * (1 - across))[usable].sum())
    if freedom < 1e-3:
        return 0.0, 1.0
    return (statistic - freedom) / freedom**0.25, float(chdtrc(max(freedom, 1), statistic))


class Pair:
    """Two columns that depend on each other: one is `fixed` at the row's value while the other is `moved`."""

    def __init__(self, fixed: Cells, moved: Cells) -> None:
        self._fixed = fixed
        self._holes = rarity(fixed, moved) > 0
        self._line = _Line.through(fixed, moved)

    def rules_out(self, own: Floats, codes: Floats, cells: Positions) -> Mask:
        """Which of the moved column's values, given with their cells, don't go with the fixed one's.

        `own` has one value for all of them, or one for each.
        """
        own_cells = self._fixed.locate_one(own[0]) if len(own) == 1 else self._fixed.locate(own)
        holes: Mask = self._holes[own_cells, cells]
        if self._line is not None:
            for value in np.unique(own[~np.isnan(own)]).tolist():
                holes |= (own == value) & self._line.misses(value, codes)
        return holes


def rarity(fixed: Cells, moved: Cells, *, leave_one_out: bool = False) -> Floats:
    """For each pair of cells, how many times rarer than by chance it is; 0 unless it is clearly far rarer."""
    table = fixed.near @ cross_table(fixed.of_rows, moved.of_rows, (fixed.size, moved.size))
    independent = np.outer(fixed.near @ fixed.counts, moved.counts) / len(fixed.codes)
    (seen, expected), in_tail = (
        (np.maximum(table @ window.T - leave_one_out, 0), independent @ window.T)
        for window in (moved.near, moved.beyond)
    )
    # Further out there are too few rows to test, but the same conclusion holds.
    holes = _far_rarer(seen, expected) | (_far_rarer(*in_tail) @ moved.beyond > 0)
    return np.where(holes, np.maximum(expected / (seen + 1), 1), 0.0)


def _far_rarer(seen: Floats, expected: Floats) -> Mask:
    rarer = seen < _MAX_SHARE * expected
    rarer[rarer] = pdtr(seen[rarer], expected[rarer]) < _ALPHA
    return rarer


class _Line:
    """For two highly correlated numbers, since in a thin tail values far off their line are close by rank."""

    def __init__(self, x: Floats, y: Floats, step: float) -> None:
        order = np.argsort(x, kind="stable")
        self._x, self._y, self._step = x[order], y[order], step

    @classmethod
    def through(cls, fixed: Cells, moved: Cells) -> "_Line | None":
        both = ~np.isnan(fixed.codes + moved.codes)
        if fixed.is_category or moved.is_category or both.sum() < 2 * _MIN_ON_LINE:
            return None
        a, b = (cells.ranks[cells.of_rows[both]] for cells in (fixed, moved))
        if np.ptp(a) == 0 or np.ptp(b) == 0 or abs(np.corrcoef(a, b)[0, 1]) < _MIN_RANK_CORRELATION:
            return None
        return cls(fixed.codes[both], moved.codes[both], float(np.diff(moved.distinct).min()))

    def misses(self, own: float, codes: Floats) -> Mask:
        """Values well beyond the scatter about a line through the rows nearest to `own`."""
        size = max(_MIN_ON_LINE, len(self._x) // 50)
        middle = int(self._x.searchsorted(own) + self._x.searchsorted(own, "right")) // 2
        start = min(max(middle - size // 2, 0), len(self._x) - size)
        x, y = self._x[start : start + size], self._y[start : start + size]
        across, up, away = x - x.mean(), y - y.mean(), own - x.mean()
        spread = across @ across if x[0] < x[-1] else np.inf
        slope = across @ up / spread
        scatter = up - slope * across
        error = np.sqrt(scatter @ scatter / (size - 2) * (1 + away**2 / spread))
        margin = max(4 * error, 1.25 * np.abs(scatter).max(), 1.5 * self._step)
        # Past the last row, the line may go on or level off.
        ends = y.mean() + slope * np.array([away, min(max(away, across[0]), across[-1])])
        far: Mask = (codes < ends.min() - margin) | (codes > ends.max() + margin)
        return far
