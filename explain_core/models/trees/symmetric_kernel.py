"""The compiled profiles of symmetric trees. Importing this module loads numba and the kernel.

Each level of a symmetric tree asks one question, which gives one bit of the leaf's number. Questions are
sorted by the quantity that they ask about and by their border. So as a quantity moves, only the questions
between its old and new value need to be visited, and each changes one bit in one tree.
"""

from typing import Any

import numba
import numpy as np

from paribus.explain_core.models.trees.kernel_parts import inlined, read_only
from paribus.explain_core.models.trees.symmetric_arrays import (
    ABOVE,
    ELEMENT,
    LEVEL,
    LOOKUP,
    MULTIPLIER,
    QUESTION,
)
from paribus.explain_core.utils.compiled import compiled


@inlined  # type: ignore[untyped-decorator]
def _key(lookup: Any, elements: Any, hashes: Any, features: Any) -> Any:
    key = np.uint64(0)
    for element in elements[lookup.first_element : lookup.end_element]:
        value = features[element.feature]
        if element.kind == ABOVE:
            part = np.int64(value > element.operand)
        else:
            part = hashes[element.hashes + np.int64(value)]
            part = part if element.kind == LEVEL else np.int64(part == element.operand)
        key = MULTIPLIER * (key + MULTIPLIER * np.uint64(part))
    return key


def _sweep(
    questions: Any, starts_of: Any, lookups: Any, elements: Any, hashes: Any, keys: Any, tables: Any,
    leaves: Any, first_leaves: Any, rows: Any, shift: Any, starts: Any, values: Any, features_of: Any,
    lookups_of: Any, sums: Any,
) -> None:  # fmt: skip
    """Fill `sums` as the walk does. `Symmetric` describes the arrays.

    features_of[v] and lookups_of[v] list what moves with variable v, up to the first -1. Their last row
    is for a change of row.
    """
    # For each quantity, its first question whose answer is no. For each tree, its leaf.
    first_no, leaf = starts_of.copy(), first_leaves.copy()
    total = 0
    for first in first_leaves:
        total += leaves[first]
    last_keys, is_first = np.zeros(len(lookups), np.uint64), True
    last = len(starts) - 1
    for row in range(len(rows)):
        features = rows[row].copy()
        for turn in range(len(starts)):
            # The row itself goes first. After each grid, one more point takes the row's own values back.
            v = turn - 1 if turn else last
            end = starts[v + 1] if turn else starts[last]
            for point in range(starts[v], end + 1):
                for feature in features_of[v]:
                    if feature < 0:
                        break
                    features[feature] = values[shift[feature] + point] if point < end else rows[row, feature]
                for at in lookups_of[v]:
                    if at < 0:
                        break
                    lookup, bucket, size = lookups[at], 0, 0
                    if lookup.feature < 0:
                        key = _key(lookup, elements, hashes, features)
                        if key == last_keys[at] and not is_first:
                            continue
                        last_keys[at], known = key, keys[lookup.first_key : lookup.end_key]
                        bucket, size = np.searchsorted(known, key), len(known)
                        bucket = bucket if bucket < size and known[bucket] == key else size
                    for quantity in range(lookup.first_quantity, lookup.end_quantity):
                        if lookup.feature < 0:
                            value = tables[
                                lookup.table + (quantity - lookup.first_quantity) * (size + 1) + bucket
                            ]
                        else:
                            value = features[lookup.feature]
                        before = after = first_no[quantity]
                        while questions[after].border < value:
                            after += 1
                        while questions[after - 1].border >= value:
                            after -= 1
                        first_no[quantity] = after
                        for changed in range(min(before, after), max(before, after)):
                            question = questions[np.uint64(changed)]
                            old = leaf[question.tree]
                            leaf[question.tree] = new = old ^ question.bit
                            total += leaves[new] - leaves[old]
                is_first = False
                if point < end or not turn:
                    sums[row, point] = total


_INTEGERS, _NUMBERS = read_only(np.int64), read_only(np.float64)
_SIGNATURE = numba.void(
    read_only(QUESTION), _INTEGERS, read_only(LOOKUP), read_only(ELEMENT), _INTEGERS, read_only(np.uint64),
    _NUMBERS, _INTEGERS, read_only(np.uint32), read_only(np.float64, 2), _INTEGERS, _INTEGERS, _NUMBERS,
    read_only(np.int64, 2), read_only(np.int64, 2), numba.int64[:, ::1],
)  # fmt: skip

sweep = compiled(_sweep, _SIGNATURE)
