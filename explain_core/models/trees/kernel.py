"""The compiled walk. Importing this module loads numba, and compiles or loads the kernel.

A row goes down each tree once. At a split on a variable that has a grid, the runs of grid points
that go the other way leave on a detour, where they follow the row at splits on every other variable.
A detour ends by marking, at both ends of its run, how its leaf differs from the row's own.
"""

from typing import Any

import numba
import numpy as np

from paribus.explain_core.models.trees.kernel_parts import inlined, read_only, side_of
from paribus.explain_core.models.trees.nodes import NODE
from paribus.explain_core.utils.compiled import compiled


@inlined  # type: ignore[untyped-decorator]
def _run(node: Any, listed: Any, values: Any, stretch_end: Any, low: int, high: int) -> Any:
    """The side that values[low] takes, and where the run of values that go with it ends."""
    side = side_of(node, listed, values[low])
    while low < high and side_of(node, listed, values[low]) == side:
        end = low + 1 if node.categorical else min(high, stretch_end[low])
        if side_of(node, listed, values[end - 1]) != side:
            count = end - 1 - low
            while count > 1:
                half = count >> 1
                low += half * (np.uint64(values[np.uint64(low + half)] > node.threshold) == side)
                count -= half
            return side, low + 1
        low = end
    return side, low


@inlined  # type: ignore[untyped-decorator]
def _find_stretches(values: Any, stretch_end: Any) -> None:
    """Cut values into stretches that only rise or only fall, which can be bisected. NaN stands alone."""
    end, direction = len(values), 0.0
    for point in range(len(values) - 1, -1, -1):
        step = np.sign(values[point + 1] - values[point]) if point + 1 < len(values) else 0.0
        if not step * direction >= 0:
            end, direction = point + 1, 0.0
        elif step != 0:
            direction = step
        stretch_end[point] = end


def _walk(
    nodes: Any, listed: Any, roots: Any, leaves: Any, rows: Any, variable: Any, shift: Any, starts: Any,
    values: Any, sums: Any,
) -> None:  # fmt: skip
    """Fill sums[row, point] with the sum of leaves. The last column, past the points, is the row's own.

    The grids lie end to end: variable v has the points from starts[v] to starts[v + 1]. Feature f moves
    with variable[f], or -1 for none, and at a point it is values[shift[f] + point].
    """
    stretch_end = np.empty(len(values), np.int64)
    _find_stretches(values, stretch_end)
    # Waiting detours never share a point, so there can't be more of them than points.
    detours = np.empty((sums.shape[1], 4), np.int64)
    # For each variable: the visit that last met it, and the run of its points that is still with the row.
    staying = np.zeros((len(starts), 3), np.int64)
    visit = 0
    for root in roots:
        for row in range(len(rows)):
            visit += 1
            waiting, at = 0, root
            while at >= 0:
                node = nodes[at]
                way = side_of(node, listed, rows[row, node.feature])
                at = node.child[way]
                moving, offset = variable[node.feature], shift[node.feature]
                if moving < 0:
                    continue
                met = staying[moving, 0] == visit
                low = staying[moving, 1] if met else starts[moving]
                high = staying[moving, 2] if met else starts[moving + 1]
                stay_low = stay_high = 0
                while low < high:
                    side, end = _run(node, listed, values, stretch_end, low + offset, high + offset)
                    end -= offset
                    if side == way and stay_high == 0:
                        stay_low, stay_high = low, end
                    else:
                        detours[waiting, 0], detours[waiting, 1] = node.child[side], moving
                        detours[waiting, 2], detours[waiting, 3] = low, end
                        waiting += 1
                    low = end
                staying[moving, 0], staying[moving, 1], staying[moving, 2] = visit, stay_low, stay_high

            own = leaves[~at]
            sums[row, 0] += own
            while waiting:
                waiting -= 1
                at, moving = detours[waiting, 0], detours[waiting, 1]
                low, high = detours[waiting, 2], detours[waiting, 3]
                while at >= 0:
                    node = nodes[np.uint64(at)]
                    if variable[node.feature] != moving:
                        at = node.child[side_of(node, listed, rows[row, node.feature])]
                        continue
                    offset = shift[node.feature]
                    side, end = _run(node, listed, values, stretch_end, low + offset, high + offset)
                    end -= offset
                    if end < high:
                        detours[waiting, 0], detours[waiting, 1] = at, moving
                        detours[waiting, 2], detours[waiting, 3] = end, high
                        waiting += 1
                    at, high = node.child[side], end
                sums[row, low] += leaves[~at] - own
                sums[row, high] -= leaves[~at] - own

    for row in range(len(rows)):
        total = 0
        for point in range(sums.shape[1]):
            total += sums[row, point]
            sums[row, point] = total


_INTEGERS = read_only(np.int64)
_SIGNATURE = numba.void(
    read_only(NODE), read_only(np.uint32), _INTEGERS, _INTEGERS, read_only(np.float64, 2), _INTEGERS,
    _INTEGERS, _INTEGERS, read_only(np.float64), numba.int64[:, ::1],
)  # fmt: skip

walk = compiled(_walk, _SIGNATURE)
