"""The compiled Shapley values of trees. Importing this module loads numba, and compiles or loads the kernel.

Mix a row with one background row, taking each variable from either. A leaf is reached just when `a`
variables come from the row and `b` from the background row. It then gives each of the first
(a-1)! b! / (a+b)! of its value, and takes a! (b-1)! / (a+b)! of it from each of the second.

A row goes through a tree once for 64 background rows, which are the bits of one word. They all share the
`b` variables, since those are where the path leaves the row's own way. Only `a` is counted for each.
"""

from typing import Any

import numba
import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from paribus.explain_core.models.trees.kernel_parts import inlined, read_only, side_of
from paribus.explain_core.models.trees.nodes import NODE
from paribus.explain_core.utils.compiled import compiled

_ZERO, _ONE = np.uint64(0), np.uint64(1)
# What is left to do at a split, on the way back up.
_OTHER_SIDE, _TAKE_FROM_BACKGROUND, _RELEASE = 0, 1, 2


@inlined  # type: ignore[untyped-decorator]
def _going_right(node: Any, listed: Any, background: Any, asked: Any, memo: Any, at: Any) -> Any:
    """Which background rows go right. `memo[at]` holds those already asked about, and their answers."""
    new, right = asked & ~memo[at, 0], memo[at, 1]
    memo[at, 0] |= asked
    while new:
        bit = trailing_zeros(new)
        right |= side_of(node, listed, background[bit, node.feature]) << bit
        new &= new - _ONE
    memo[at, 1] = right
    return right


def _shapley(
    nodes: Any, listed: Any, roots: Any, sizes: Any, leaves: Any, variable: Any, rows: Any, background: Any,
    weights: Any, shares: Any, depth: int, found: Any,
) -> None:  # fmt: skip
    """Add to found[row, v] the values of variable v against each background row, times weights[row, that].

    Feature f belongs to variable[f]. shares[b, a] holds the two shares of a leaf, as above.
    """
    memo = np.empty((sizes.max(), 2), np.uint64)
    stack, stacked_rows = np.empty((depth + 1, 3), np.int64), np.empty(depth + 1, np.uint64)
    # By variable: whether it comes from the background, and for which rows it must come from the row.
    from_background, from_row = np.zeros(found.shape[1], np.bool_), np.zeros(found.shape[1], np.uint64)
    # Running totals of the shares. A variable gets what they grow by while it is on the path.
    given, a = np.zeros(64), np.zeros(64, np.uint64)
    for first in range(0, len(background), 64):
        some = background[first : first + 64]
        everyone = ~_ZERO >> np.uint64(64 - len(some))
        for tree, root in enumerate(roots):
            memo[: sizes[tree]] = 0
            for row in range(len(rows)):
                given[:] = 0
                taken, b, waiting, at, alive = 0.0, 0, 0, root, everyone
                while True:
                    while at >= 0:
                        node = nodes[np.uint64(at)]
                        way, v = side_of(node, listed, rows[row, node.feature]), variable[node.feature]
                        right = _going_right(node, listed, some, alive, memo, np.uint64(at - root))
                        leaving = alive & (right ^ (_ZERO - way))
                        at, task = node.child[way], _TAKE_FROM_BACKGROUND
                        if not from_background[v]:
                            leaving &= ~from_row[v]
                            from_row[v] |= leaving
                            bits, before = leaving, 0.0
                            while bits:
                                bit = trailing_zeros(bits)
                                a[bit] += _ONE
                                before += given[bit]
                                bits &= bits - _ONE
                            found[row, v] -= before
                        elif leaving == alive:
                            at, leaving = node.child[_ONE - way], _ZERO
                        else:
                            alive, task = alive ^ leaving, _OTHER_SIDE
                        stack[waiting, 0], stack[waiting, 1] = task, node.child[_ONE - way]
                        stack[waiting, 2], stacked_rows[waiting] = v, leaving
                        waiting += leaving != _ZERO

                    leaf, lost = np.float64(leaves[~at]), 0.0
                    while alive:
                        bit = trailing_zeros(alive)
                        weight = leaf * weights[row, np.uint64(first) + bit]
                        given[bit] += weight * shares[np.uint64(b), a[bit], 0]
                        lost += weight * shares[np.uint64(b), a[bit], 1]
                        alive &= alive - _ONE
                    taken += lost

                    while waiting and stack[waiting - 1, 0] == _RELEASE:
                        waiting -= 1
                        v = stack[waiting, 2]
                        from_background[v], b = False, b - 1
                        found[row, v] -= taken
                    if not waiting:
                        break
                    top = waiting - 1
                    at, v, alive = stack[top, 1], stack[top, 2], stacked_rows[top]
                    if stack[top, 0] == _OTHER_SIDE:
                        waiting -= 1
                        continue
                    bits, after = alive, 0.0
                    while bits:
                        bit = trailing_zeros(bits)
                        a[bit] -= _ONE
                        after += given[bit]
                        bits &= bits - _ONE
                    found[row, v] += after + taken
                    from_row[v] ^= alive
                    from_background[v], b, stack[top, 0] = True, b + 1, _RELEASE


_INTEGERS, _TABLE = read_only(np.int64), read_only(np.float64, 2)
_SIGNATURE = numba.void(
    read_only(NODE), read_only(np.uint32), _INTEGERS, _INTEGERS, _INTEGERS, _INTEGERS, _TABLE, _TABLE, _TABLE,
    read_only(np.float64, 3), numba.int64, numba.float64[:, ::1],
)  # fmt: skip

shapley = compiled(_shapley, _SIGNATURE)
