"""The nearest rows by Gower distance, plain or weighted."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from paribus.explain_core.neighbours.gower import Queries, Space
from paribus.explain_core.neighbours.ranking import (
    BLOCK,
    TILE,
    Found,
    Shortlists,
    Workload,
    by_kernel,
    smallest,
    tiled,
)
from paribus.explain_core.utils.arrays import Floats, Positions
from paribus.explain_core.utils.caching import lazy

#: Keeps a query far outside the range within float32. That can only understate its differences.
_MAX_SCALED = 1e9


class _Layout(NamedTuple):
    """The candidates' codes as the kernel reads them, in tie-breaking order."""

    #: Tiles × variables × rows, of (code - centre) / scale.
    tiles: NDArray[np.float32]
    #: Rows × variables.
    exact: Floats
    centres: Floats
    scales: Floats


class RoughQueries(NamedTuple):
    """`Queries` in the tiles' float32 units. Variables of no weight fill the last block."""

    #: Those with complete numbers come first, and fill `plain_blocks` blocks.
    places: NDArray[np.uintp]
    plain_blocks: int
    codes: NDArray[np.float32]
    #: What one unit of difference adds to a row's total, up to the variable's weight.
    rates: NDArray[np.float32]
    weights: NDArray[np.float32]
    #: Each query's sum of weights.
    known: Floats
    #: The most by which rounding the codes can overstate a total.
    slack: Floats


class GowerFinder:
    """Searches the `candidates`, which are in tie-breaking order."""

    def __init__(self, space: Space, candidates: Positions) -> None:
        self.space = space
        self._candidates = candidates
        self._workload = Workload(len(candidates))

    def nearest(self, queries: Queries, own_rows: Positions, k: int) -> Found:
        """Each query's k nearest candidates, other than its own row, and their distances."""
        return self._workload.run(
            lambda some: smallest(
                *self.space.measure(queries.take(some)), self._candidates, own_rows[some], k
            ),
            lambda some: self._by_kernel(queries.take(some), own_rows[some], k),
            queries.codes.shape,
            k,
        )

    def _by_kernel(self, queries: Queries, own_rows: Positions, k: int) -> Found:
        from paribus.explain_core.neighbours.kernel import gower_search

        def search(which: Positions, lists: Shortlists) -> None:
            some = queries.take(which)
            gower_search(self._layout.tiles, self._layout.exact, some, self._rough(some), lists)

        return by_kernel(search, self._candidates, own_rows, k)

    def _rough(self, queries: Queries) -> RoughQueries:
        centres, scales = self._layout.centres[queries.places], self._layout.scales[queries.places]
        with np.errstate(over="ignore"):
            codes = ((queries.codes - centres) / scales).clip(-_MAX_SCALED, _MAX_SCALED)
            rates = queries.weights * np.minimum(scales / queries.widths, 1)
        is_plain = ~(self.space.is_category | self.space.has_missing)[queries.places]
        order = np.argsort(~is_plain, kind="stable")
        filler = -len(order) % BLOCK
        places = np.pad(queries.places[order], (0, filler), mode="edge").astype(np.uintp)

        def blocked(matrix: Floats) -> NDArray[np.float32]:
            return np.pad(matrix[:, order], ((0, 0), (0, filler))).astype(np.float32, order="C")

        return RoughQueries(
            places,
            int(is_plain.sum() + filler * is_plain.all()) // BLOCK,
            blocked(codes),
            blocked(rates),
            blocked(queries.weights),
            known=queries.weights.cumsum(axis=1)[:, -1].copy(),  # added in the same order as by numpy's way
            slack=2 * float(np.finfo(np.float32).eps) * (np.abs(codes) * rates).sum(axis=1),
        )

    @lazy
    def _layout(self) -> _Layout:
        space, order = self.space, tiled(self._candidates)
        tiles = _aligned(order.size * len(space.codes)).reshape(len(order), -1, TILE)
        exact = np.empty((len(self._candidates), len(space.codes)))
        centres, scales = np.zeros(len(space.codes)), np.ones(len(space.codes))
        for place, column in enumerate(space.codes):
            codes = column[order]
            if not space.is_category[place] and len(known := codes[~np.isnan(codes)][:TILE]):
                # float32 is finest near 0, so most values should lie there, whatever the outliers.
                centres[place] = np.sort(known)[len(known) // 2]
                scales[place] = space.high[place] - space.low[place] or 1.0
            tiles[:, place] = (codes - centres[place]) / scales[place]
            exact[:, place] = codes.ravel()[: len(exact)]
        return _Layout(tiles, exact, centres, scales)


def _aligned(size: int) -> NDArray[np.float32]:
    """An empty array that starts on a 64-byte cache line, which makes the search about 15% faster."""
    spare = np.empty(size + 16, dtype=np.float32)
    return spare[-spare.ctypes.data % 64 // 4 :][:size]
