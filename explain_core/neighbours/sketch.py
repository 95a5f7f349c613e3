"""A coarse copy of the reference rows, which lets the compiled search rule out nearly all of them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from paribus.explain_core.neighbours.gower import Queries, Space
from paribus.explain_core.utils.arrays import Floats, Positions

#: The rows that the kernel works on at once.
TILE = 128
GAP = 65_535
#: Flags for the kind of a variable. One with neither holds numbers and is complete.
HAS_GAPS, HAS_LEVELS = 1, 2
_TOP = 32_767


class Sketch:
    """Holds a 16-bit *mark* for each value of the candidates, in their order.

    A number's mark is its place in a window of the column's range, from 0 to `_TOP`. Equal levels have equal
    marks. So two marks never overstate how much their values differ, but for rounding.
    """

    def __init__(self, space: Space, candidates: Positions) -> None:
        self._space = space
        self._candidates = candidates
        self._kinds = HAS_GAPS * space.has_gaps + HAS_LEVELS * space.is_category
        self._starts, self._steps = np.zeros((2, len(space.codes)))
        tiles = np.resize(candidates, (-(-len(candidates) // TILE), TILE))
        self._marks = np.empty((len(tiles), len(space.codes), TILE), dtype=np.uint16)
        for place, codes in enumerate(space.codes):
            if not space.is_category[place]:
                start, end = _window(codes[candidates[:500]], space.low[place], space.high[place])
                self._starts[place], self._steps[place] = start, (end - start) / _TOP
            self._marks[:, place] = self._mark(codes, place).take(tiles)

    def _mark(self, codes: Floats, places: Any) -> NDArray[np.uint16]:
        """The marks of one column's codes, or of rows of codes at several places."""
        steps, is_category = self._steps[places], self._space.is_category[places]
        marks: Floats = codes - self._starts[places]
        marks /= np.where(steps > 0, steps, 1.0)
        if is_category.any():
            marks -= np.floor(marks / _TOP) * (_TOP * is_category)
        np.clip(marks, 0, _TOP, out=marks)
        np.fmin(marks, GAP, out=marks)
        return marks.astype(np.uint16)

    def nearest(
        self, queries: Queries, own_rows: Positions, k: int, hopeful: bool = True
    ) -> tuple[Positions, Floats]:
        """Each query's k nearest candidates, other than its own row, and their distances."""
        from paribus.explain_core.neighbours.kernel import search

        space, places = self._space, queries.places
        # A number costs its slope for each mark apart, and a flat amount for lying outside the range.
        # A level that differs costs a flat amount alone.
        rates = queries.weights / queries.widths
        outside = np.fmax(
            np.maximum(space.low[places] - queries.codes, queries.codes - space.high[places]), 0
        )
        slopes, flats = rates * self._steps[places], rates * np.where(space.is_category[places], 1.0, outside)
        prices = self._mark(queries.codes, places)[:, :, None].repeat(4, axis=2)
        kinds = self._kinds[places]
        by_kind = kinds.argsort(kind="stable")
        ends = kinds[by_kind].searchsorted(np.arange(5))
        columns = [space.codes[place] for place in places.tolist()]
        addresses = np.array([column.ctypes.data for column in columns])
        strides = np.array([column.strides[0] for column in columns])

        shape = (len(own_rows), k)
        rows, distances = np.empty(shape, dtype=np.int64), np.empty(shape)
        keys, cutoffs = np.full(shape, np.inf), np.full(len(own_rows), np.inf)
        search(
            self._marks, self._candidates, addresses, strides, kinds, by_kind, ends,
            *queries, slopes, flats, prices,
            np.array(own_rows, dtype=np.int64), hopeful, rows, distances, keys, cutoffs,
        )  # fmt: skip
        # Where the hope was wrong, fewer than k rows made the cutoff.
        if len(again := np.flatnonzero(keys[:, -1] > cutoffs)):
            rows[again], distances[again] = self.nearest(queries.take(again), own_rows[again], k, False)
        return rows, distances


def _window(sample: Floats, low: float, high: float) -> tuple[float, float]:
    """The range, less any outliers so far out that all other values would get the same few marks."""
    known = np.sort(sample[~np.isnan(sample)])
    lower, upper = known[[len(known) // 4, len(known) * 3 // 4]] if len(known) else (0.0, 0.0)
    reach = 200 * (upper - lower) or np.inf
    return (max(low, lower - reach), min(high, upper + reach)) if low < high else (0.0, 0.0)
