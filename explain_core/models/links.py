"""The functions that turn a model's margin, a sum of leaves or of terms, into its prediction."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from paribus.explain_core.utils.arrays import Floats

Link: TypeAlias = Callable[[Floats], Floats]

#: Below this distance between two margins, rounding would spoil the slope between them.
MIN_STEP = 1e-6


def identity(margin: Floats) -> Floats:
    return margin


def sigmoid(margin: Floats) -> Floats:
    with np.errstate(over="ignore"):
        return np.asarray(1 / (1 + np.exp(-margin)))


# By treelite's names. Softmax needs every class's margin, and is dealt with apart.
LINKS: dict[str, Link] = {
    "identity": identity,
    "identity_multiclass": identity,
    "sigmoid": sigmoid,
    "multiclass_ova": sigmoid,
    "exponential": np.exp,
    "logarithm_one_plus_exp": lambda margin: np.logaddexp(0, margin),
    "signed_square": lambda margin: margin * np.abs(margin),
}


def chained(first: Link, second: Link) -> Link:
    return first if second is identity else lambda margin: second(first(margin))


def slopes(link: Link, own: Floats, others: Floats) -> Floats:
    """The link's mean slope between each of `own` (a row each) and each of `others` (a column each).

    >>> slopes(np.square, np.array([3.0]), np.array([1.0, 3.0])).round(6).tolist()
    [[4.0, 6.0]]
    """
    steps = own[:, None] - others
    if link is identity:
        return np.ones_like(steps)
    tangents = (link(own + MIN_STEP) - link(own - MIN_STEP)) / (2 * MIN_STEP)
    found = np.repeat(tangents[:, None], len(others), axis=1)
    return np.divide(link(own)[:, None] - link(others), steps, out=found, where=np.abs(steps) > MIN_STEP)
