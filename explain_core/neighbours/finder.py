"""The nearest rows in a space, by numpy for small jobs and by the compiled search for big ones."""

import sys
from collections.abc import Callable

import numpy as np

from paribus.explain_core.neighbours.gower import Queries, Space
from paribus.explain_core.neighbours.sketch import Sketch
from paribus.explain_core.utils.arrays import Floats, Positions
from paribus.explain_core.utils.caching import lazy

Found = tuple[Positions, Floats]

# Work is counted in cells: queries × rows × variables.
_CELLS_WORTH_LOADING = 200_000_000  # numpy takes as long over these as numba takes to load
_CELLS_WORTH_SKETCHING = 200_000
_CELLS_OF_A_BIG_TABLE = 1_000_000
_CELLS_PER_CALL = 2_000_000_000  # compiled code can't be interrupted, so each call is kept short
_QUERIES_PER_CALL = 512
_PAIRS_IN_CACHE = 16_000
_MAX_SKETCHED_NEIGHBOURS = 2_000  # the kernel keeps them in order by insertion


class Finder:
    """Searches the `candidates`, which are in tie-breaking order. Both ways give the same answer."""

    def __init__(self, space: Space, candidates: Positions) -> None:
        self.space = space
        self._candidates = candidates
        self._cells_so_far = 0

    @lazy
    def sketch(self) -> Sketch:
        return Sketch(self.space, self._candidates)

    def nearest(self, queries: Queries, own_rows: Positions, k: int) -> Found:
        cells = len(self._candidates) * len(queries.places)
        if k <= _MAX_SKETCHED_NEIGHBOURS and self._kernel_pays(cells, len(own_rows)):
            step = min(_QUERIES_PER_CALL, _CELLS_PER_CALL // cells)
            return in_steps(
                lambda some: self.sketch.nearest(queries.take(some), own_rows[some], k), len(own_rows), step
            )
        return in_steps(
            lambda some: smallest(
                *self.space.measure(queries.take(some)), self._candidates, own_rows[some], k
            ),
            len(own_rows),
            _PAIRS_IN_CACHE // len(self._candidates),
        )

    def _kernel_pays(self, cells: int, queries: int) -> bool:
        """A small job never waits for numba. A second question about a big table heralds more."""
        asked_again = self._cells_so_far > 0 and cells >= _CELLS_OF_A_BIG_TABLE
        self._cells_so_far += cells * queries
        loaded = hasattr(sys.modules.get(f"{__package__}.kernel"), "search")
        return asked_again or self._cells_so_far >= (
            _CELLS_WORTH_SKETCHING if loaded else _CELLS_WORTH_LOADING
        )


def in_steps(find: Callable[[slice], Found], queries: int, step: int) -> Found:
    """The answers for all queries, from those for a few at a time."""
    step = max(1, step)
    rows, distances = zip(*(find(slice(at, at + step)) for at in range(0, queries, step)), strict=True)
    return np.concatenate(rows), np.concatenate(distances)


def smallest(distances: Floats, keys: Floats, candidates: Positions, own_rows: Positions, k: int) -> Found:
    """The k candidates with the smallest keys, from matrices of queries by all reference rows."""
    is_reference = np.flatnonzero(own_rows >= 0)
    keys[is_reference, own_rows[is_reference]] = np.inf
    keys = keys.take(candidates, axis=1)
    close = np.flatnonzero(keys <= np.partition(keys, k - 1, axis=1)[:, k - 1, None])
    query, place = np.divmod(close, len(candidates))
    ranked = place[np.lexsort((keys.take(close), query))]
    rows = candidates[ranked[np.searchsorted(query, np.arange(len(keys)))[:, None] + np.arange(k)]]
    return rows, np.take_along_axis(distances, rows, axis=1)
