"""The compiled searches. Importing this module loads numba.

Both take a tile of rows at a time and run every query over it while it is in the processor's cache. The loops
over a tile's rows are kept simple, so that the compiler turns them into vector instructions.

Rows come in tie-breaking order, so one that only equals a query's cutoff is left out.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import numba
import numpy as np
from numba.extending import register_jitable

from paribus.explain_core.neighbours.gower import STEPS, difference, mean_difference, sort_key
from paribus.explain_core.neighbours.ranking import BLOCK, TILE
from paribus.explain_core.utils.compiled import compiled

_EPSILON = float(np.finfo(np.float32).eps)
_ROWS = np.arange(TILE, dtype=np.int32)


def _gower(tiles: Any, exact: Any, queries: Any, rough: Any, lists: Any) -> None:
    """Adds up each row's differences in float32, and measures exactly only the rows that may be near.

    `tiles` and `exact` are a `GowerFinder`'s layout. The rest are `Queries`, `RoughQueries` and `Shortlists`.
    """
    totals, near = np.empty(TILE, dtype=np.float32), np.empty(TILE, dtype=np.intp)
    # The most by which float32 arithmetic can overstate a sum.
    factor = 1 + _EPSILON * (len(rough.places) + 8)
    for tile in range(len(tiles)):
        for query in range(len(lists.cutoffs)):
            limit, known = lists.cutoffs[query] / STEPS, rough.known[query]
            if limit == 0:
                continue
            _add_up(totals, tiles[tile], rough, query, np.float32(min(limit, 1.0)))
            # A limit above 1 means that even rows which share few variables with the query may do.
            budget = np.float32((limit * known + rough.slack[query]) * factor if limit <= 1 else np.inf)
            for at in range(_select(near, totals, budget)):
                seen = tile * TILE + near[at]
                if seen < len(exact):
                    total, shared = _measure(exact[seen], queries, query)
                    distance = mean_difference(total, shared, known)
                    _offer(lists, query, seen, distance, sort_key(distance, shared, known))


def _add_up(totals: Any, tile: Any, rough: Any, query: int, limit: Any) -> None:
    """Each row's weighted sum of differences. Four variables at a time save writes to `totals`."""
    totals[:] = 0
    for block in range(len(rough.places) // BLOCK):
        at = block * BLOCK
        a, b = _variable(tile, rough, query, at), _variable(tile, rough, query, at + 1)
        c, d = _variable(tile, rough, query, at + 2), _variable(tile, rough, query, at + 3)
        if block < rough.plain_blocks:
            for row in range(TILE):
                totals[row] += _plain(a, row) + _plain(b, row) + _plain(c, row) + _plain(d, row)
        else:
            for row in range(TILE):
                half = _capped(a, row, limit) + _capped(b, row, limit)
                totals[row] += half + _capped(c, row, limit) + _capped(d, row, limit)


def _variable(tile: Any, rough: Any, query: int, at: int) -> Any:
    return tile[rough.places[at]], rough.codes[query, at], rough.rates[query, at], rough.weights[query, at]


def _plain(variable: Any, row: int) -> Any:
    codes, own, rate, _ = variable
    return abs(codes[row] - own) * rate


def _capped(variable: Any, row: int, limit: Any) -> Any:
    """Levels differ by at most the weight. A missing value counts as `limit`, which equals omitting it."""
    part, weight = _plain(variable, row), variable[3]
    capped = part if part < weight else weight
    return capped if part == part else weight * limit


def _measure(row: Any, queries: Any, query: int) -> tuple[float, float]:
    """The exact weighted sum of a row's differences, and the weight of the variables that both have."""
    total = shared = 0.0
    for at in range(len(queries.places)):
        code, weight = row[np.uint64(queries.places[at])], queries.weights[query, at]
        if not np.isnan(code):
            total += difference(code, queries.codes[query, at], queries.widths[query, at]) * weight
            shared += weight
    return total, shared


def _proximity(tiles: Any, leaves: Any, lists: Any) -> None:
    """Counts the trees in which each row and the query reach different leaves. The count is the key."""
    counts, near, trees = np.empty(TILE, dtype=np.int32), np.empty(TILE, dtype=np.intp), leaves.shape[1]
    for tile in range(len(tiles)):
        for query in range(len(leaves)):
            counts[:] = 0
            for tree in range(trees):
                own = leaves[query, tree]
                for row in range(TILE):
                    counts[row] += tiles[tile, tree, row] != own
            for at in range(_select(near, counts, np.int32(min(lists.cutoffs[query] - 1, trees)))):
                seen, count = tile * TILE + near[at], counts[near[at]]
                if seen < len(lists.candidates):
                    _offer(lists, query, seen, count / trees, count)


def _select(near: Any, totals: Any, budget: Any) -> int:
    """Write the rows whose total is within the budget to `near`, and give their number.

    There are seldom more than two, so repeated vector passes beat a branch per row. `_ROWS` keeps the
    comparison in 32 bits.
    """
    count, start = 0, np.int32(0)
    while True:
        first = np.int32(TILE)
        for row in range(TILE):
            first = min(first, np.int32(row if (totals[row] <= budget) & (_ROWS[row] >= start) else TILE))
        if first == TILE:
            return count
        near[count], count, start = first, count + 1, np.int32(first + 1)


def _offer(lists: Any, query: int, seen: int, distance: float, key: float) -> None:
    """Insert candidate number `seen` among the query's neighbours, if it beats the cutoff."""
    if key >= lists.cutoffs[query] or lists.candidates[seen] == lists.own_rows[query]:
        return
    keys, rows, distances = lists.keys[query], lists.rows[query], lists.distances[query]
    slot = min(lists.sizes[query], len(keys) - 1)
    lists.sizes[query] += 1
    while slot > 0 and keys[slot - 1] > key:
        keys[slot], rows[slot], distances[slot] = keys[slot - 1], rows[slot - 1], distances[slot - 1]
        slot -= 1
    keys[slot], rows[slot], distances[slot] = key, lists.candidates[seen], distance
    last = len(keys) - 1
    if lists.early_cutoff:
        # The candidates are shuffled, so those seen so far very likely hold at most this many neighbours.
        expected = len(keys) * seen / len(lists.candidates)
        last = min(last, int(expected + 3 * np.sqrt(expected)) + 3)
    lists.cutoffs[query] = min(lists.cutoffs[query], keys[last])


# `_nrt=False` spares the helpers from counting references to each array that they are handed.
for _helper in (
    difference,
    mean_difference,
    sort_key,
    _add_up,
    _variable,
    _plain,
    _capped,
    _measure,
    _select,
    _offer,
):
    register_jitable(_nrt=False, error_model="numpy", forceinline=True)(_helper)


def gower_search(*arguments: Any) -> None:
    _compiled(_gower, numba.typeof(arguments).types)(*arguments)


def proximity_search(*arguments: Any) -> None:
    _compiled(_proximity, numba.typeof(arguments).types)(*arguments)


@cache
def _compiled(function: Callable[..., None], types: tuple[Any, ...]) -> Callable[..., None]:
    return compiled(function, numba.void(*types), error_model="numpy")
