"""Variables of any kind as numbers from 0 to 1, which is what the boosters learn from."""

from collections.abc import Iterator, Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from paribus.explain_core.utils.arrays import Floats

_MAX_LEVELS = 30
_MIN_ROWS = 8
#: Values become normal scores, so that the trees can split finely in the tails.
_SCORES = np.linspace(0, 1, 17)
_SHARES = np.array([NormalDist(0.5, 0.22).cdf(score) for score in _SCORES])


class Feature(NamedTuple):
    """A piecewise linear function of one column of codes."""

    column: int
    knots: Floats
    heights: Floats
    if_missing: float


def evaluate(features: Sequence[Feature], codes: Floats) -> Floats:
    """A row per feature, and a column per row of `codes`."""
    values = np.empty((len(features), len(codes)), np.float32)
    for row, (column, knots, heights, if_missing) in zip(values, features, strict=True):
        row[:] = np.where(np.isnan(codes[:, column]), if_missing, np.interp(codes[:, column], knots, heights))
    return values


def variable_features(codes: Floats, is_category: Sequence[bool], predicted: Floats) -> Iterator[Feature]:
    """None of them depends on an outcome."""
    for column, values in enumerate(codes.T):
        present = ~np.isnan(values)
        if min(present.sum(), (~present).sum()) >= _MIN_ROWS:
            yield Feature(column, np.zeros(1), np.zeros(1), 1.0)
        if present.sum() < _MIN_ROWS:
            continue
        if is_category[column]:
            yield from _level_features(column, values[present], predicted[present])
        else:
            yield normal_scores(column, values[present])


def normal_scores(column: int, values: Floats) -> Feature:
    knots, which = np.unique(np.sort(values)[(_SHARES * len(values)).astype(int)], return_inverse=True)
    return Feature(column, knots, np.bincount(which, _SCORES) / np.bincount(which), 0.5)


def _level_features(column: int, values: Floats, predicted: Floats) -> Iterator[Feature]:
    """An indicator for each common level, and the levels in order of their mean prediction."""
    levels, which, counts = np.unique(values, return_inverse=True, return_counts=True)
    for at in np.argsort(-counts, kind="stable")[: _MAX_LEVELS if len(levels) > 2 else 1]:
        if counts[at] >= _MIN_ROWS:
            yield Feature(column, levels[at] + np.array([-0.5, 0, 0.5]), np.array([0.0, 1, 0]), 0.0)
    if len(levels) > 4 and np.median(counts[which]) >= _MIN_ROWS:
        order = np.argsort(np.bincount(which, predicted) / counts, kind="stable")
        yield Feature(column, levels, np.argsort(order) / (len(levels) - 1), 0.5)


class PredictionFeatures:
    """A prediction's normal score, itself and its logarithm. The last two go on past the fitted rows."""

    def __init__(self, predicted: Floats) -> None:
        self._scores = normal_scores(0, predicted)

    def __call__(self, predicted: Floats) -> Floats:
        low, high = self._scores.knots[[0, -1]]
        scores = evaluate([self._scores], predicted[:, None])[0]
        linear = np.clip((predicted - low) / (high - low or 1), -1, 3)
        if 0 < low < high:
            curved = np.clip(np.log(np.maximum(predicted / low, 0.3)) / np.log(high / low), -0.5, 1.5)
        else:
            curved = 2 * np.abs(scores - 0.5)
        return np.array([scores, linear, curved], np.float32)
