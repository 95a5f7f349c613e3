"""The arrays that stand for symmetric trees."""

from typing import NamedTuple

import numpy as np

from paribus.explain_core.utils.arrays import Floats, Objects, Positions

#: Whether a quantity is above the border. The answer is this bit of the number of the tree's leaf.
QUESTION = np.dtype([("border", np.float64), ("tree", np.uint32), ("bit", np.uint32)], align=True)
#: Gives some quantities: a numeric feature itself, or else what tables hold for the key of some elements.
#: The tables lie end to end from `table`. Each has a value for each key, and one more for any other key.
LOOKUP = np.dtype(
    [
        (name, np.int64)
        for name in (
            *("feature", "first_quantity", "end_quantity", "first_element", "end_element"),
            *("first_key", "end_key", "table"),
        )
    ]
)
#: Part of a key: a level's hash, whether a number is above the operand, or whether a level's hash equals it.
#: `hashes` is where those of the feature's levels start.
ELEMENT = np.dtype([("operand", np.float64), ("feature", np.int64), ("kind", np.int64), ("hashes", np.int64)])
LEVEL, ABOVE, EQUALS = 0, 1, 2
#: CatBoost's constant for combining hashes.
MULTIPLIER = np.uint64(0x4906BA494954CB65)


class Symmetric(NamedTuple):
    """The arrays that the kernel reads, in its order."""

    #: Sorted by quantity and border. Each quantity's lie between a border of -inf and one of inf.
    questions: Objects
    #: Each quantity's first question.
    starts: Positions
    lookups: Objects
    elements: Objects
    hashes: Positions
    keys: Positions
    tables: Floats
