"""Cross-fitted gradient boosting: linear steps, then small trees, each for as long as they help out of fold.

All folds are fitted at once, as the first axis of each array, and share one stopping point. scikit-learn's
HistGradientBoostingRegressor scores worse and takes longer (benchmarks/calibration/public_tables.py).
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias, TypeVar

import numpy as np

from paribus.explain_core.utils.arrays import Floats, Positions

FOLDS = 5
#: From the values fitted so far to each row's loss, or to its Newton step.
ByRow: TypeAlias = Callable[[Floats], Floats]
Step = TypeVar("Step")

_BINS = 16
_DEPTH = 3
_MAX_ROUNDS = 120
_PATIENCE = 10
_ROWS_PER_TREE = 1500
_FEATURES_PER_TREE = 12
_RATE = 0.25
_LINEAR_RATE = 0.3
#: A linear step uses the features that correlate at least this share as strongly as the best one.
_MIN_STRENGTH = 0.6
#: A gain out of fold counts for less by this many of its standard errors.
_CAUTION = 0.25


class Design(NamedTuple):
    """A value for each row that is learnt from."""

    folds: Positions
    groups: Positions
    weights: Floats


class Objective(NamedTuple):
    loss: ByRow
    step: ByRow
    #: Each leaf is shrunk as if it also held this many rows that need no step.
    prior_rows: float


class _Tree(NamedTuple):
    """An oblivious tree for each fold: all nodes of one depth make the same split."""

    features: Positions
    cuts: Positions
    leaves: Floats


@dataclass(frozen=True)
class Booster:
    intercepts: Floats
    slopes: Floats
    trees: list[_Tree]

    def predict(self, features: Floats) -> Floats:
        """From features by fold, feature and row, to values by fold and row."""
        values = np.repeat(self.intercepts[:, None], features.shape[2], axis=1)
        # Summing one feature at a time keeps a row's result the same in every batch.
        for at in np.flatnonzero(self.slopes.any(axis=0)):
            values += self.slopes[:, at, None] * features[:, at]
        bins = _binned(features)
        for tree in self.trees:
            values += _walk(tree, bins)
        return values


def out_of_fold(values: Floats, folds: Positions) -> Floats:
    """Each row's value from the fit that left its fold out, or the mean of all fits if its fold is -1."""
    return np.where(folds < 0, sum(values) / FOLDS, values[folds, np.arange(len(folds))])


def fit_booster(features: Floats, design: Design, objective: Objective, *, trees: bool = True) -> Booster:
    training = design.weights / design.weights.mean() * (design.folds != np.arange(FOLDS)[:, None])
    values = np.zeros(training.shape)
    lines, values = _while_better(_lines(features, values, training, objective), values, design, objective)
    grown = _trees(_binned(features), values, training, objective) if trees else iter(())
    total = sum(lines, np.zeros((FOLDS, 1 + features.shape[1])))
    return Booster(total[:, 0], total[:, 1:], _while_better(grown, values, design, objective)[0])


def _while_better(
    steps: Iterator[tuple[Step, Floats]], start: Floats, design: Design, objective: Objective
) -> tuple[list[Step], Floats]:
    """The steps up to the lowest loss out of fold, and the values after them."""
    own = design.folds, np.arange(len(design.folds))
    before = objective.loss(start[own])
    taken: list[Step] = []
    best, kept, fitted = 0.0, 0, start
    for step, values in steps:
        taken.append(step)
        gains = design.weights * (before - objective.loss(values[own]))
        error = np.sqrt((np.bincount(design.groups, gains) ** 2).sum())
        if (gain := gains.sum() - _CAUTION * error) > best:
            best, kept, fitted = gain, len(taken), values
        if len(taken) >= min(kept + _PATIENCE, _MAX_ROUNDS):
            break
    return taken[:kept], fitted


def _lines(
    features: Floats, values: Floats, training: Floats, objective: Objective
) -> Iterator[tuple[Floats, Floats]]:
    """Each step moves along the few features that correlate most with what is left, much like the lasso."""
    shares = (training / training.sum(axis=1, keepdims=True)).astype(np.float32)
    means = np.einsum("fjn,fn->fj", features, shares)
    centred = features - means[:, :, None]
    variances = np.einsum("fjn,fjn,fn->fj", centred, centred, shares) + 1e-3
    while True:
        steps = (shares * objective.step(values)).astype(np.float32)
        covariances = np.einsum("fjn,fn->fj", centred, steps)
        strengths = np.abs(covariances) / np.sqrt(variances)
        slopes = covariances / variances * (strengths >= _MIN_STRENGTH * strengths.max(axis=1, keepdims=True))
        line = np.einsum("fjn,fj->fn", centred, slopes)
        length = (line * steps).sum(axis=1) / ((line**2 * shares).sum(axis=1) + 1e-12)
        length, shift = _LINEAR_RATE * length[:, None], _LINEAR_RATE * steps.sum(axis=1, keepdims=True)
        values = values + shift + length * line
        yield (
            np.hstack([shift - length * (slopes * means).sum(axis=1, keepdims=True), length * slopes]),
            values,
        )


def _trees(
    bins: Positions, values: Floats, training: Floats, objective: Objective
) -> Iterator[tuple[_Tree, Floats]]:
    rng = np.random.default_rng(0)
    _, width, size = bins.shape
    fold = np.arange(FOLDS)[:, None]
    while True:
        steps = training * objective.step(values)
        rows = rng.choice(size, min(size * 2 // 3, _ROWS_PER_TREE), replace=False)
        tried = rng.permutation(width)[: min(_FEATURES_PER_TREE, max(4, width * 2 // 3))]
        some = bins[:, tried][:, :, rows], steps[:, rows], training[:, rows]
        chosen, cuts = _splits(*some, objective.prior_rows)
        leaf = (_leaf(tried[chosen], cuts, bins) + (fold << _DEPTH)).ravel()
        sums, sizes = (np.bincount(leaf, one.ravel(), FOLDS << _DEPTH) for one in (steps, training))
        leaves = _RATE * sums / (sizes + objective.prior_rows)
        values = values + leaves[leaf].reshape(values.shape)
        yield _Tree(tried[chosen], cuts, leaves.reshape(FOLDS, -1)), values


def _splits(
    bins: Positions, steps: Floats, weights: Floats, prior_rows: float
) -> tuple[Positions, Positions]:
    """The best feature and cut at each depth, for each fold."""
    width, fold = bins.shape[1], np.arange(FOLDS)
    cells = bins + _BINS * np.arange(FOLDS * width).reshape(FOLDS, width, 1)
    summed = [np.broadcast_to(one[:, None], bins.shape).ravel() for one in (steps, weights)]
    features, cuts = np.empty((2, _DEPTH, FOLDS), int)
    for depth in range(_DEPTH):
        stride = FOLDS * width * _BINS << depth
        sums, sizes = (
            np.bincount(cells.ravel(), one, stride).reshape(-1, FOLDS, width, _BINS).cumsum(axis=3)
            for one in summed
        )
        gains = sums**2 / (sizes + prior_rows)
        gains += (sums[..., -1:] - sums) ** 2 / (sizes[..., -1:] - sizes + prior_rows)
        features[depth], cuts[depth] = np.divmod(gains.sum(axis=0).reshape(FOLDS, -1).argmax(axis=1), _BINS)
        cells += stride * (bins[fold, features[depth]] > cuts[depth, :, None])[:, None]
    return features, cuts


def _binned(features: Floats) -> Positions:
    return np.clip(features * _BINS, 0, _BINS - 1).astype(np.uint8)


def _leaf(features: Positions, cuts: Positions, bins: Positions) -> Positions:
    right = bins[np.arange(FOLDS), features] > cuts[:, :, None].astype(np.uint8)
    leaves: Positions = np.bitwise_or.reduce(
        right.view(np.uint8) << np.arange(_DEPTH, dtype=np.uint8)[:, None, None]
    )
    return leaves


def _walk(tree: _Tree, bins: Positions) -> Floats:
    return np.take_along_axis(tree.leaves, _leaf(tree.features, tree.cuts, bins), axis=1)
