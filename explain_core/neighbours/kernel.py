"""The compiled search. Importing this module loads numba, and compiles or loads the kernel.

Rows come in blocks. Each row gets a budget, which is the most that its differences may add up to if it
is to beat the neighbours found so far. Every variable takes from it a little less than its true difference,
in 16-bit arithmetic that the processor does for many rows at once. Only the few rows that have some budget
left are measured exactly.
"""

from typing import Any

import numba
import numpy as np
from numba.extending import intrinsic, register_jitable

from paribus.explain_core.neighbours.gower import STEPS, difference, mean_difference, sort_key
from paribus.explain_core.neighbours.sketch import GAP, TOP

_BLOCK = 2048
_MOST_BUDGET = 65_535

for _shared_with_numpy in (difference, mean_difference, sort_key):
    register_jitable(_shared_with_numpy)


@intrinsic  # type: ignore[untyped-decorator]
def _float_at(typing_context: Any, address: Any) -> Any:
    """Reads the columns where they lie: one matrix of them would double the memory of a big table."""

    def load(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer = context.get_value_type(numba.float64).as_pointer()
        return builder.load(builder.inttoptr(arguments[0], pointer), align=1)

    return numba.float64(numba.int64), load


@register_jitable  # type: ignore[untyped-decorator]
def _apart(mark: Any, own: Any, rate: Any) -> Any:
    # Numba widens every result to 64 bits. The casts let the compiler keep to 16.
    return np.uint16(np.uint32(np.uint16(abs(np.int16(mark - own)))) * np.uint32(rate) >> 16)


@register_jitable  # type: ignore[untyped-decorator]
def _less(budget: Any, cost: Any) -> Any:
    return np.uint16(max(budget, cost) - cost)


def _search(
    marks: Any, order: Any, addresses: Any, strides: Any, is_category: Any, has_gaps: Any,
    places: Any, codes: Any, widths: Any, weights: Any, own_marks: Any, slopes: Any, offsets: Any,
    own_rows: Any, hopeful: bool, rows: Any, distances: Any, keys: Any, cutoffs: Any,
) -> None:  # fmt: skip
    """Fill each query's `rows`, `distances` and `keys`, nearest first. See `Sketch` for the arguments.

    A query takes only rows whose key is below its cutoff. Rows come in tie-breaking order, so one that
    merely equals the cutoff has lost. A `hopeful` search lowers the cutoff to where it will very likely end.
    """
    k, variables = keys.shape[1], len(places)
    budgets = np.empty(_BLOCK, np.uint16)
    fours = budgets.view(np.uint64)
    start = 0
    while start < len(order):
        # The first blocks are short, since the cutoffs fall quickly then.
        size = min(_BLOCK, 32 + start // 32 * 16, len(order) - start)
        expected = k * (start + size) / len(order)
        last = min(k - 1, int(expected + 3.5 * np.sqrt(expected)) + 4) if hopeful else k - 1

        for query in range(len(keys)):
            cutoff = cutoffs[query]
            if cutoff == 0:
                continue
            known = heaviest = 0.0
            for at in range(variables):
                known += weights[query, at]
                heaviest = max(heaviest, weights[query, at])

            budget, limit, scale = 1.0, (cutoff - 0.49) / STEPS, float(TOP)
            sieved = cutoff <= STEPS and known > 0
            if sieved:
                # With a whole scale, levels cost exactly their share, and rows that tie on them drop out.
                scale = np.floor(min(scale, (_MOST_BUDGET - variables - 1) * heaviest / (limit * known)))
                sieved, scale = scale > 0, scale / heaviest
            if sieved:
                budget = limit * known
                for at in range(variables):
                    budget += slopes[query, at]  # marks are rounded, so they may be one too far apart
                    if not has_gaps[places[at]]:
                        budget -= offsets[query, at]
                budget = max(0.0, np.ceil(budget * scale))
            for row in range(size):
                budgets[row] = np.uint16(budget)

            for at in range(variables if sieved else 0):
                place, weight, own = places[at], weights[query, at] * scale, own_marks[query, at]
                if weight == 0:
                    continue
                block = marks[place, start : start + size]
                rate = np.uint16(min(slopes[query, at] * scale * 65_536, 65_535))
                # A gap leaves the mean, which is the same as differing by just the limit.
                at_gap = np.uint16(weight * limit)
                if is_category[place]:
                    unequal = np.uint16(weight)
                    for row in range(size):
                        cost = np.uint16(0) if block[row] == own else unequal
                        budgets[row] = _less(budgets[row], at_gap if block[row] == GAP else cost)
                elif has_gaps[place]:
                    offset = np.uint16(offsets[query, at] * scale)
                    for row in range(size):
                        cost = np.uint16(_apart(block[row], own, rate) + offset)
                        budgets[row] = _less(budgets[row], at_gap if block[row] == GAP else cost)
                else:
                    for row in range(size):
                        budgets[row] = _less(budgets[row], _apart(block[row], own, rate))

            for first in range(0, size, 32):
                left = np.uint64(0)
                for four in range(8):
                    left |= fours[np.uint64(first // 4 + four)]
                for row in range(first, min(first + 32, size) if left else first):
                    if budgets[row] == 0 or order[start + row] == own_rows[query]:
                        continue
                    position, total, shared = order[start + row], 0.0, 0.0
                    for at in range(variables):
                        code = _float_at(addresses[at] + strides[at] * position)
                        if not np.isnan(code):
                            total += (
                                difference(code, codes[query, at], widths[query, at]) * weights[query, at]
                            )
                            shared += weights[query, at]
                    distance = mean_difference(total, shared, known)
                    key = sort_key(distance, shared, known)
                    if not key < cutoff:
                        continue
                    slot = min(k - 1, start + row)
                    while slot and keys[query, slot - 1] > key:
                        keys[query, slot] = keys[query, slot - 1]
                        rows[query, slot] = rows[query, slot - 1]
                        distances[query, slot] = distances[query, slot - 1]
                        slot -= 1
                    keys[query, slot], rows[query, slot], distances[query, slot] = key, position, distance
                    cutoff = min(cutoff, keys[query, last])
            cutoffs[query] = cutoff
        start += size


def _given(dtype: Any, dimensions: int = 1) -> Any:
    return numba.types.Array(dtype, dimensions, "C", readonly=True)


_INTEGERS, _FLAGS = _given(numba.int64), _given(numba.boolean)
_MARKS, _MATRIX = _given(numba.int16, 2), _given(numba.float64, 2)
_SIGNATURE = numba.void(
    _MARKS, _INTEGERS, _INTEGERS, _INTEGERS, _FLAGS, _FLAGS,
    _INTEGERS, _MATRIX, _MATRIX, _MATRIX, _MARKS, _MATRIX, _MATRIX,
    _INTEGERS, numba.boolean, numba.int64[:, ::1], numba.float64[:, ::1], numba.float64[:, ::1], numba.float64[::1],
)  # fmt: skip

try:
    search = numba.njit(_SIGNATURE, nogil=True, cache=True, error_model="numpy")(_search)
except (RuntimeError, OSError):
    search = numba.njit(_SIGNATURE, nogil=True, error_model="numpy")(_search)
