"""One column cut into small cells, so that any two columns can be cross-tabulated."""

import numpy as np

from paribus.explain_core.statistics.descriptive import mid_ranks
from paribus.explain_core.utils.arrays import Floats, Positions
from paribus.explain_core.utils.caching import lazy

_RANK_CELLS = 100
_MAX_LEVELS = 200
_MAX_BANDS = 10


class Cells:
    """A cell is a level, or a percent of the rows by rank. Equal values share one, as do missing ones."""

    def __init__(self, codes: Floats, is_category: bool) -> None:
        self.codes = codes
        self.is_category = is_category
        known = ~np.isnan(codes)
        self.distinct, which, counts = np.unique(codes[known], return_inverse=True, return_counts=True)
        if is_category:
            self._cell_of = np.minimum(np.argsort(np.argsort(-counts, kind="stable")), _MAX_LEVELS)
        else:
            percents = (mid_ranks(counts) * _RANK_CELLS).astype(int)
            self._cell_of = np.unique(percents, return_inverse=True)[1]
        #: Holds the levels too rare for a cell of their own. Nothing is concluded about it.
        self._rest = min(len(counts), _MAX_LEVELS) if is_category else self._cell_of.max(initial=-1) + 1
        self._missing = self._rest + 1
        self.size = int(self._missing + 1)
        self.of_rows = np.full(len(codes), self._missing, dtype=np.uint8)
        self.of_rows[known] = self._cell_of[which]
        self.counts = np.bincount(self.of_rows, minlength=self.size)
        self._last = np.nan, 0

    def locate_one(self, code: float) -> int:
        """A search asks about the observation's own value many times over."""
        last, cell = self._last
        if code != last:
            self._last = code, (cell := int(self.locate(np.array([code]))[0]))
        return cell

    def locate(self, codes: Floats) -> Positions:
        """The cells of any values. A number goes with the closest one that was seen."""
        cells = np.full(len(codes), self._rest)
        if len(self.distinct):
            above = np.minimum(np.searchsorted(self.distinct, codes), len(self.distinct) - 1)
            if self.is_category:
                cells = np.where(self.distinct[above] == codes, self._cell_of[above], cells)
            else:
                below = np.maximum(above - 1, 0)
                lower = codes - self.distinct[below] < self.distinct[above] - codes
                cells = self._cell_of[np.where(lower, below, above)]
        return np.where(np.isnan(codes), self._missing, cells)

    @lazy
    def ranks(self) -> Floats:
        """Where each cell of known values lies among them, from 0 to 1."""
        return mid_ranks(self.counts[: self._rest])

    @property
    def _reach(self) -> float:
        """More rows allow a narrower window."""
        return float(np.clip(np.sqrt(6 / len(self.codes)), 0.025, 0.075))

    @lazy
    def near(self) -> Floats:
        """For each cell, 1 at the cells that count as near it."""
        near = np.eye(self.size, dtype=np.float32)
        near[self._rest] = 0
        if not self.is_category:
            # At the ends the window shifts inwards, so as not to lose rows.
            centres = np.clip(self.ranks, self._reach, 1 - self._reach)
            near[: self._rest, : self._rest] += np.abs(self.ranks - centres[:, None]) <= self._reach
        return np.minimum(near, 1)

    @lazy
    def beyond(self) -> Floats:
        """For a cell at either end, 1 from there outwards. One window may span most of a long tail."""
        beyond = np.zeros((self.size, self.size), dtype=np.float32)
        if not self.is_category:
            own, end = self.ranks[:, None], 2 * self._reach
            outwards = (own < end) & (self.ranks <= own) | (own > 1 - end) & (self.ranks >= own)
            beyond[: self._rest, : self._rest] = outwards
        return beyond

    @lazy
    def bands(self) -> Positions:
        """Each row's place in a coarser cut, which has enough rows per cell to test for dependence."""
        if self.is_category:
            return self.of_rows
        bands = int(np.clip(np.sqrt(len(self.codes) / 10), 2, _MAX_BANDS))
        return np.append(self.ranks * bands, [bands, bands]).astype(np.uint8)[self.of_rows]


def cross_table(first: Positions, second: Positions, shape: tuple[int, int]) -> Floats:
    pairs = first.astype(np.intp) * shape[1] + second
    return np.bincount(pairs, minlength=shape[0] * shape[1]).reshape(shape).astype(np.float32)
