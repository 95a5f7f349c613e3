"""The compiled walk. Importing this module loads numba, and compiles or loads the kernel.

A row goes down each tree once. At a split on a variable that has a grid, the runs of grid points
that go the other way leave on a detour, where they follow the row at splits on every other variable.
A detour ends by marking, at both ends of its run, how its leaf differs from the row's own.

Rows on the same path have the same detours, so up to 64 travel together, as the bits of one word.
"""

from typing import Any

import numba
import numpy as np
from numba.cpython.unsafe.numbers import leading_zeros, trailing_zeros

from paribus.explain_core.models.trees.kernel_parts import inlined, read_only, side_of
from paribus.explain_core.models.trees.nodes import NODE
from paribus.explain_core.utils.compiled import compiled

_ZERO, _ONE = np.uint64(0), np.uint64(1)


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


@inlined  # type: ignore[untyped-decorator]
def _going_right(node: Any, listed: Any, columns: Any, rows: Any, memo: Any, at: Any, visit: Any) -> Any:
    """Which of these rows go right. For more than two, `memo[at]` keeps the answer for all rows."""
    others = rows & (rows - _ONE)
    if not others & (others - _ONE):
        first, last = trailing_zeros(rows), np.uint64(63) - leading_zeros(rows)
        right = side_of(node, listed, columns[node.feature, first]) << first
        return right | side_of(node, listed, columns[node.feature, last]) << last
    if memo[at, 0] != visit:
        right, missing, threshold = _ZERO, _ZERO, node.threshold
        if node.categorical:
            for row in range(64):
                right |= side_of(node, listed, columns[node.feature, row]) << np.uint64(row)
        else:
            # Without branches, so that it is vectorised.
            for row in range(64):
                value = columns[node.feature, row]
                right |= np.uint64(value > threshold) << np.uint64(row)
                missing |= np.uint64(value != value) << np.uint64(row)
        memo[at, 0], memo[at, 1] = visit, right | missing * np.uint64(node.missing_side)
    return rows & memo[at, 1]


@inlined  # type: ignore[untyped-decorator]
def _push(stack: Any, waiting: int, at: int, rows: Any, variable: int, low: int, high: int) -> int:
    top = np.uint64(waiting)
    stack[top, 0], stack[top, 1], stack[top, 2], stack[top, 3], stack[top, 4] = at, rows, variable, low, high
    return waiting + 1


def _walk(
    nodes: Any, listed: Any, roots: Any, leaves: Any, largest: int, depth: int, table: Any, variable: Any,
    shift: Any, starts: Any, values: Any, sums: Any,
) -> None:  # fmt: skip
    """Fill sums[row, point] with the sum of leaves. The last column, past the points, is the row's own.

    The grids lie end to end: variable v has the points from starts[v] to starts[v + 1]. Feature f moves
    with variable[f], or -1 for none, and at a point it is values[shift[f] + point]. No tree has more than
    `largest` splits, or `depth` on a path.
    """
    stretch_end = np.empty(len(values), np.int64)
    _find_stretches(values, stretch_end)
    # For each variable, the run of its points that is still with the rows. The last is for no variable.
    staying, longest = np.zeros((len(starts), 2), np.int64), 0
    # Loops, here and below, compile several seconds sooner than numpy's assignments would.
    for at in range(len(starts) - 1):
        staying[at, 0], staying[at, 1] = starts[at], starts[at + 1]
        longest = max(longest, starts[at + 1] - starts[at])
    # The rows' own paths still to take, and the detours that have left them.
    paths = np.empty((3 * depth + 3, 5), np.int64)
    detours = np.empty(((depth + 2) * (longest + 2), 5), np.int64)
    memo, visit = np.zeros((largest, 2), np.uint64), _ZERO
    columns, own = np.zeros((table.shape[1], 64)), np.zeros(64, np.int64)
    for first in range(0, len(table), 64):
        count, marks = min(64, len(table) - first), sums[first : first + 64]
        for row in range(count):
            for feature in range(len(columns)):
                columns[feature, row] = table[first + row, feature]
        for root in roots:
            visit += _ONE
            for row in range(count):
                at = root
                while at >= 0:
                    node = nodes[np.uint64(at)]
                    at = node.child[side_of(node, listed, columns[node.feature, row])]
                own[row] = leaves[~at]
                marks[row, 0] += own[row]
            pending = _push(paths, 0, root, ~_ZERO >> np.uint64(64 - count), -1, 0, 0) * (longest > 0)
            while pending:
                pending -= 1
                at, rows, moved = paths[pending, 0], np.uint64(paths[pending, 1]), paths[pending, 2]
                staying[moved, 0], staying[moved, 1] = paths[pending, 3], paths[pending, 4]
                if at < 0:
                    continue
                node = nodes[np.uint64(at)]
                right = _going_right(node, listed, columns, rows, memo, np.uint64(at - root), visit)
                moving, offset = variable[node.feature], shift[node.feature]
                low, high = staying[moving, 0], staying[moving, 1]
                pending = _push(paths, pending, -1, _ZERO, moving, low, high)  # restores the run afterwards
                # Each side's first run stays with its rows, and is noted where their path will be pushed.
                base, waiting = pending, 0
                paths[base, 3] = paths[base, 4] = paths[base + 1, 3] = paths[base + 1, 4] = 0
                going = (rows ^ right, right)
                while low < high:
                    side, end = _run(node, listed, values, stretch_end, low + offset, high + offset)
                    end, leaving, place = end - offset, rows, base + np.int64(side)
                    if paths[place, 4] == 0:
                        paths[place, 3], paths[place, 4], leaving = low, end, rows ^ going[side]
                    if leaving:
                        waiting = _push(detours, waiting, node.child[side], leaving, moving, low, end)
                    low = end
                for way in range(2):
                    if going[way] and node.child[way] >= 0:
                        low, high = paths[base + way, 3], paths[base + way, 4]
                        pending = _push(paths, pending, node.child[way], going[way], moving, low, high)

                while waiting:
                    waiting -= 1
                    at, rows = detours[waiting, 0], np.uint64(detours[waiting, 1])
                    low, high = detours[waiting, 3], detours[waiting, 4]
                    while at >= 0:
                        node = nodes[np.uint64(at)]
                        if variable[node.feature] == moving:
                            offset = shift[node.feature]
                            side, end = _run(node, listed, values, stretch_end, low + offset, high + offset)
                            if end - offset < high:
                                waiting = _push(detours, waiting, at, rows, moving, end - offset, high)
                            at, high = node.child[side], end - offset
                            continue
                        if not rows & (rows - _ONE):
                            at = node.child[
                                side_of(node, listed, columns[node.feature, trailing_zeros(rows)])
                            ]
                            continue
                        right = _going_right(node, listed, columns, rows, memo, np.uint64(at - root), visit)
                        all_right = right == rows
                        # Always written, and kept only if the rows part, which spares a branch.
                        _push(detours, waiting, node.child[1], right, moving, low, high)
                        waiting += (right != _ZERO) & ~all_right
                        at, rows = node.child[np.uint64(all_right)], rows if all_right else rows ^ right
                    leaf = leaves[~at]
                    while rows:
                        bit = trailing_zeros(rows)
                        marks[bit, np.uint64(low)] += leaf - own[bit]
                        marks[bit, np.uint64(high)] -= leaf - own[bit]
                        rows &= rows - _ONE

    for row in range(len(table)):
        total = 0
        for point in range(sums.shape[1]):
            total += sums[row, point]
            sums[row, point] = total


_INTEGERS = read_only(np.int64)
_SIGNATURE = numba.void(
    read_only(NODE), read_only(np.uint32), _INTEGERS, _INTEGERS, numba.int64, numba.int64,
    read_only(np.float64, 2), _INTEGERS, _INTEGERS, _INTEGERS, read_only(np.float64), numba.int64[:, ::1],
)  # fmt: skip

walk = compiled(_walk, _SIGNATURE)
