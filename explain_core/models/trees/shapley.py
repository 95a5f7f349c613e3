"""Interventional Shapley values of a model's columns, from its trees.

They are exact for the margin. Under a link function, the values against each background row are rescaled
to add up to the difference between the two predictions.
"""

from functools import cache

import numpy as np
from scipy.special import beta, softmax

from paribus.explain_core.models.links import LINKS, MIN_STEP, Link, chained, identity, slopes
from paribus.explain_core.models.trees.ensemble import WALKS_PER_THREAD, Ensemble, Sweep, on_cores
from paribus.explain_core.models.trees.walk import TreeWalk
from paribus.explain_core.utils.arrays import Floats


def tree_shapley(
    walk: TreeWalk, rows: Sweep, background: Sweep, weights: Floats, output: int, after: Link = identity
) -> Floats:
    """A row for each row and a column for each column, averaged over the background with these weights.

    `after` is applied to a regressor's answers, as when it predicts a logarithm.
    """
    ensemble = walk.ensemble
    if walk.gives_second_class_only:
        output, weights = 0, weights if output else -weights
    found = np.zeros((len(rows.rows), len(walk.columns)))
    for margin, slope in _slopes(ensemble, rows, background, output, after).items():
        _add_values(walk, margin, rows.rows, background.rows, slope * weights, found)
    return found


def _slopes(
    ensemble: Ensemble, rows: Sweep, background: Sweep, output: int, after: Link
) -> dict[int, Floats]:
    """For each margin that the output depends on, its slope between each row and each background row."""
    margins = range(len(ensemble.base)) if ensemble.link == "softmax" else [output]
    own, others = (
        np.array([ensemble.margin(sweep, margin)[:, -1] for margin in margins])
        for sweep in (rows, background)
    )
    if ensemble.link != "softmax":
        return {output: slopes(chained(LINKS[ensemble.link], after), own[0], others[0])}
    # The probability is 1 / sum(exp(z)), with z each margin less its own. This chains the slopes of both.
    own, others = own[:, :, None], others[:, None, :]
    p, q = softmax(own, axis=0), softmax(others, axis=0)
    steps = (own - own[output]) - (others - others[output])
    found = np.divide(
        q * p[output] - p * q[output], steps, out=-p * q[output], where=np.abs(steps) > MIN_STEP
    )
    found[output] -= found.sum(axis=0)
    return dict(enumerate(found))


def _add_values(
    walk: TreeWalk, margin: int, rows: Floats, background: Floats, weights: Floats, found: Floats
) -> None:
    from paribus.explain_core.models.trees.shapley_kernel import shapley

    nodes = walk.ensemble.nodes
    trees, leaves, step = walk.ensemble.trees_of(margin)
    model = (nodes.splits, nodes.listed, nodes.roots[trees], nodes.sizes[trees], leaves, walk.sources)
    shares, weights = _shares(min(nodes.depth, len(walk.columns))), weights * step

    def add(some: slice) -> None:
        shapley(*model, rows[some], background, weights[some], shares, nodes.depth, found[some])

    on_cores(add, len(rows), weights.size * len(trees) // (5 * WALKS_PER_THREAD))


@cache
def _shares(most: int) -> Floats:
    """As the kernel describes them, for paths with up to so many variables."""
    b, a = np.indices((most + 1, most + 1))
    given = np.where(a > 0, beta(np.maximum(a, 1), b + 1), 0.0)
    return np.ascontiguousarray(np.stack([given, given.T], axis=2))
