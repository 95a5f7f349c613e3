"""A coarse copy of the reference rows, which lets the compiled search rule out nearly all of them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from paribus.explain_core.arrays import Floats, Positions
from paribus.explain_core.neighbours.gower import Queries, Space

TOP = 32_766
GAP = -1


class Sketch:
    """Holds a 16-bit *mark* for each value of the candidates, in their order.

    A number's mark is its place in the column's range, from 0 to `TOP`. Equal levels have equal marks.
    """

    def __init__(self, space: Space, candidates: Positions) -> None:
        self._space = space
        self._candidates = candidates
        self._spans = np.where(space.is_category, 0.0, np.nan_to_num(space.high - space.low))
        self._marks = np.empty((len(space.codes), len(candidates)), dtype=np.int16)
        for place, codes in enumerate(space.codes):
            self._mark(codes, place).take(candidates, out=self._marks[place], mode="clip")

    def _mark(self, codes: Floats, places: Any) -> NDArray[np.int16]:
        """The marks of one column's codes, or of rows of codes at several places."""
        low, spans, is_category = (
            self._space.low[places],
            self._spans[places],
            self._space.is_category[places],
        )
        marks = codes - np.where(is_category, 0.0, low)
        marks /= np.where(spans > 0, spans, 1.0)
        marks *= np.where(is_category, 1.0, TOP)
        if is_category.any():
            marks -= np.floor(marks / (TOP + 1)) * (TOP + 1)
        return np.fmax(marks, GAP, out=marks).astype(np.int16)

    def nearest(
        self, queries: Queries, own_rows: Positions, k: int, hopeful: bool = True
    ) -> tuple[Positions, Floats]:
        """Each query's k nearest candidates, other than its own row, and their distances."""
        from paribus.explain_core.neighbours.kernel import search

        space, places = self._space, queries.places
        within = np.clip(queries.codes, space.low[places], space.high[places])
        rates = queries.weights / queries.widths
        # A number's weighted difference is its slope for each mark, plus its offset if it is out of range.
        slopes = rates * self._spans[places] / TOP
        offsets = np.where(space.is_category[places], 0.0, rates * np.fmax(np.abs(queries.codes - within), 0))
        own_marks = self._mark(np.where(space.is_category[places], queries.codes, within), places)
        columns = [space.codes[place] for place in places.tolist()]
        addresses = np.array([column.ctypes.data for column in columns])
        strides = np.array([column.strides[0] for column in columns])

        shape = (len(own_rows), k)
        rows, distances = np.empty(shape, dtype=np.int64), np.empty(shape)
        keys, cutoffs = np.full(shape, np.inf), np.full(len(own_rows), np.inf)
        search(
            self._marks, self._candidates, addresses, strides, space.is_category, space.has_gaps,
            *queries, own_marks, slopes, offsets, np.array(own_rows, dtype=np.int64), hopeful,
            rows, distances, keys, cutoffs,
        )  # fmt: skip
        # Where the hope was wrong, fewer than k rows made the cutoff.
        if len(again := np.flatnonzero(keys[:, -1] > cutoffs)):
            rows[again], distances[again] = self.nearest(
                queries.take(again), own_rows[again], k, hopeful=False
            )
        return rows, distances
