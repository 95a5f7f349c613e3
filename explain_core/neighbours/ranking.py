"""What the finders share: picking the nearest rows, by numpy for small jobs and by a kernel for big ones."""

import sys
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from paribus.explain_core.utils.arrays import Floats, Positions

#: Positions and distances, with a row per query.
Found = tuple[Positions, Floats]

#: The rows that a kernel works on at once.
TILE = 256
#: The variables that the Gower kernel adds up at once.
BLOCK = 4

# Work is counted in cells: queries × rows × variables.
_CELLS_WORTH_LOADING = 200_000_000  # numpy takes as long over these as numba takes to load
_CELLS_WORTH_A_KERNEL = 200_000
_MIN_QUERIES_FOR_KERNEL = 8  # laying out its tiles takes as long as numpy takes for these
_MAX_CELLS_PER_CALL = 2_000_000_000  # compiled code can't be interrupted, so each call is kept short
_MAX_QUERIES_PER_CALL = 512
_MAX_KERNEL_NEIGHBOURS = 2_000  # kernels keep them in order by insertion
_PAIRS_IN_CACHE = 16_000


class Workload:
    """Counts one finder's work, so that a small job never waits for numba. Both ways give the same answer."""

    def __init__(self, rows: int) -> None:
        self._rows = rows
        self._queries = self._cells = 0

    def run(
        self,
        by_numpy: Callable[[slice], Found],
        by_kernel: Callable[[slice], Found],
        shape: tuple[int, ...],
        k: int,
    ) -> Found:
        """`shape` is the number of queries and of variables. Each function answers a slice of the queries."""
        queries, cells = shape[0], self._rows * shape[1]
        self._queries += queries
        self._cells += queries * cells
        if k <= _MAX_KERNEL_NEIGHBOURS and self._kernel_pays():
            return in_steps(by_kernel, queries, min(_MAX_QUERIES_PER_CALL, _MAX_CELLS_PER_CALL // cells))
        return in_steps(by_numpy, queries, _PAIRS_IN_CACHE // self._rows)

    def _kernel_pays(self) -> bool:
        loaded = f"{__package__}.kernel" in sys.modules
        enough = _CELLS_WORTH_A_KERNEL if loaded else _CELLS_WORTH_LOADING
        return self._queries >= _MIN_QUERIES_FOR_KERNEL and self._cells >= enough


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


class Shortlists(NamedTuple):
    """The nearest rows that a kernel has found so far, with an entry or a row per query."""

    candidates: Positions
    own_rows: Positions
    #: Whether to lower the cutoffs early, to where they will very likely end.
    early_cutoff: bool
    #: A row must have a key below this to be listed.
    cutoffs: Floats
    #: How many rows have been inserted.
    sizes: Positions
    keys: Floats
    rows: Positions
    distances: Floats


def by_kernel(
    search: Callable[[Positions, Shortlists], None], candidates: Positions, own_rows: Positions, k: int
) -> Found:
    """`search` fills the shortlists of some queries. Any whose early cutoff was too low runs again."""
    rows, distances = np.empty((len(own_rows), k), dtype=np.intp), np.empty((len(own_rows), k))
    which = np.arange(len(own_rows))
    for early_cutoff in (True, False):
        keys = np.full((len(which), k), np.inf)
        lists = Shortlists(
            candidates, own_rows[which], early_cutoff, keys[:, 0].copy(), np.zeros_like(which),
            keys, rows[which], distances[which],
        )  # fmt: skip
        search(which, lists)
        rows[which], distances[which] = lists.rows, lists.distances
        if not len(which := which[keys[:, -1] > lists.cutoffs]):
            break
    return rows, distances


def tiled(candidates: Positions) -> Positions:
    """The candidates with a row per tile. Repeats fill the last tile, and kernels skip them."""
    return np.resize(candidates, (-(-len(candidates) // TILE), TILE))
