"""The compiled search. Importing this module loads numba, and compiles or loads the kernel.

Each row gets a budget: the most that its differences may add up to if it is to beat the neighbours found
so far. Every variable takes from it a little less than the true difference, in 16-bit arithmetic on a whole
tile of rows at once. Only the few rows that have some budget left are measured exactly.
"""

from typing import Any

import numba
import numpy as np
from numba.extending import register_jitable

from paribus.explain_core.neighbours import lanes
from paribus.explain_core.neighbours.gower import STEPS, difference, mean_difference, sort_key
from paribus.explain_core.neighbours.lanes import repeat
from paribus.explain_core.neighbours.sketch import GAP, HAS_GAPS, HAS_LEVELS, TILE

_TILES_IN_CACHE = 16
_MOST = 65_535
# A variable's prices: the query's mark, the cost per mark apart, the flat cost, and the cost of a gap.
_OWN, _RATE, _FLAT, _AT_GAP = range(4)

_helper = register_jitable(_nrt=False, error_model="numpy", forceinline=True)  # no counting of references
for _shared_with_numpy in (difference, mean_difference, sort_key):
    _helper(_shared_with_numpy)


@_helper  # type: ignore[untyped-decorator]
def _set_prices(
    prices: Any, cutoff: float, known: float, weights: Any, slopes: Any, flats: Any, kinds: Any
) -> Any:
    """Scale one query's costs so that its budget fills 16 bits, and give that budget."""
    if cutoff > STEPS or known == 0:
        prices[:, _RATE:] = 0  # any row may do, whatever its distance
        return np.uint16(1)
    limit = (cutoff - 0.49) / STEPS
    budget, heaviest, steepest = limit * known, 0.0, 0.0
    for at in range(len(prices)):
        heaviest, steepest = max(heaviest, weights[at]), max(steepest, slopes[at])
        budget += slopes[at]  # marks are rounded, so they may be one too far apart
        budget -= flats[at] if kinds[at] == 0 else 0.0
    # With a whole scale, levels cost exactly their share, so rows that only tie on them drop out.
    scale = np.floor(heaviest / max(budget / (_MOST - 1), steepest)) / heaviest
    for at in range(len(prices)):
        prices[at, _RATE] = min(slopes[at] * scale * 65_536, _MOST)
        prices[at, _FLAT] = min(flats[at] * scale, _MOST)
        # A gap leaves the mean, which is the same as differing by just the limit.
        prices[at, _AT_GAP] = min(weights[at] * limit * scale, _MOST)
    return np.uint16(max(0.0, np.ceil(budget * scale)) if scale else 1.0)


@_helper  # type: ignore[untyped-decorator]
def _spend(left: Any, kind: int, tile: int, by_kind: Any, ends: Any, places: Any, prices: Any) -> Any:
    """What each row of the tile at that address has left, after the variables of one kind."""
    for entry in range(ends[kind], ends[kind + 1]):
        at = np.uint64(by_kind[np.uint64(entry)])
        marks, own = lanes.lanes_at(tile + places[at] * TILE * 2), repeat(prices[at, _OWN])
        if kind & HAS_LEVELS:
            cost = lanes.if_equal(marks, own, repeat(0), repeat(prices[at, _FLAT]))
        else:
            cost = lanes.times(lanes.apart(marks, own), repeat(prices[at, _RATE]))
        if kind == HAS_GAPS:
            cost = lanes.plus(cost, repeat(prices[at, _FLAT]))
        if kind & HAS_GAPS:
            cost = lanes.if_equal(marks, repeat(GAP), repeat(prices[at, _AT_GAP]), cost)
        left = lanes.less(left, cost)
    return left


@_helper  # type: ignore[untyped-decorator]
def _measure(row: int, addresses: Any, strides: Any, codes: Any, widths: Any, weights: Any) -> Any:
    """Reads the columns where they lie: one matrix of them would double the memory of a big table."""
    total = shared = 0.0
    for at in range(len(codes)):
        code = lanes.float_at(addresses[at] + strides[at] * row)
        if not np.isnan(code):
            total += difference(code, codes[at], widths[at]) * weights[at]
            shared += weights[at]
    return total, shared


def _search(
    marks: Any, order: Any, addresses: Any, strides: Any, kinds: Any, by_kind: Any, ends: Any,
    places: Any, codes: Any, widths: Any, weights: Any, slopes: Any, flats: Any, prices: Any,
    own_rows: Any, hopeful: bool, rows: Any, distances: Any, keys: Any, cutoffs: Any,
) -> None:  # fmt: skip
    """Fill each query's `rows`, `distances` and `keys`, nearest first. See `Sketch` for the arguments.

    A query takes only rows whose key is below its cutoff. Rows come in tie-breaking order, so one that
    merely equals the cutoff has lost. A `hopeful` search lowers the cutoff to where it will very likely end.
    """
    k, start = keys.shape[1], 0
    while start < len(marks):
        # The first blocks of tiles are short, since the cutoffs fall quickly then.
        stop = min(start + min(1 + start // 2, _TILES_IN_CACHE), len(marks))
        expected = k * stop / len(marks)
        last = min(k - 1, int(expected + 3.5 * np.sqrt(expected)) + 3) if hopeful else k - 1
        for query in range(len(keys)):
            cutoff, known = cutoffs[query], 0.0
            if cutoff == 0:
                continue
            for weight in weights[query]:
                known += weight
            budget = _set_prices(
                prices[query], cutoff, known, weights[query], slopes[query], flats[query], kinds
            )
            for tile in range(start, stop):
                task = (marks.ctypes.data + tile * marks.strides[0], by_kind, ends, places, prices[query])
                # A call per kind, so that each compiles to a loop without branches.
                left = _spend(repeat(budget), 0, *task)
                left = _spend(left, HAS_GAPS, *task)
                left = _spend(left, HAS_LEVELS, *task)
                left = _spend(left, HAS_LEVELS | HAS_GAPS, *task)
                for word in range(TILE // 64):
                    bits = lanes.above_zero(left, word)
                    while bits:
                        place = tile * TILE + word * 64 + lanes.lowest_bit(bits)
                        bits &= bits - np.uint64(1)
                        if place >= len(order) or order[place] == own_rows[query]:
                            continue
                        row = order[place]
                        total, shared = _measure(
                            row, addresses, strides, codes[query], widths[query], weights[query]
                        )
                        distance = mean_difference(total, shared, known)
                        key = sort_key(distance, shared, known)
                        if key < cutoff:
                            _insert(
                                key,
                                row,
                                distance,
                                min(k - 1, place),
                                keys[query],
                                rows[query],
                                distances[query],
                            )
                            cutoff = min(cutoff, keys[query, last])
            cutoffs[query] = cutoff
        start = stop


@_helper  # type: ignore[untyped-decorator]
def _insert(key: float, row: int, distance: float, slot: int, keys: Any, rows: Any, distances: Any) -> None:
    while slot and keys[slot - 1] > key:
        keys[slot], rows[slot], distances[slot] = keys[slot - 1], rows[slot - 1], distances[slot - 1]
        slot -= 1
    keys[slot], rows[slot], distances[slot] = key, row, distance


def _given(dtype: Any, dimensions: int = 1) -> Any:
    return numba.types.Array(dtype, dimensions, "C", readonly=True)


_INTEGERS, _MATRIX, _FILLED = _given(numba.int64), _given(numba.float64, 2), numba.float64[:, ::1]
_SIGNATURE = numba.void(
    _given(numba.uint16, 3), _INTEGERS, _INTEGERS, _INTEGERS, _INTEGERS, _INTEGERS, _INTEGERS,
    _INTEGERS, _MATRIX, _MATRIX, _MATRIX, _MATRIX, _MATRIX, numba.uint16[:, :, ::1],
    _INTEGERS, numba.boolean, numba.int64[:, ::1], _FILLED, _FILLED, numba.float64[::1],
)  # fmt: skip

try:
    search = numba.njit(_SIGNATURE, nogil=True, cache=True, error_model="numpy", _nrt=False)(_search)
except (RuntimeError, OSError):
    search = numba.njit(_SIGNATURE, nogil=True, error_model="numpy", _nrt=False)(_search)
