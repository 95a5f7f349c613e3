"""Learns where a residual is likely to lie: first its centre, then its spread, then each tail."""

from typing import NamedTuple

import numpy as np

from paribus.explain_core.diagnostics.interval.boosting import FOLDS, Design, fit_booster, out_of_fold
from paribus.explain_core.diagnostics.interval.conformal import TAILS
from paribus.explain_core.diagnostics.interval.features import Feature, PredictionFeatures, evaluate
from paribus.explain_core.diagnostics.interval.objectives import (
    centre_objective,
    quantile_objective,
    spread_objective,
)
from paribus.explain_core.utils.arrays import Floats, Positions

_MAX_FEATURES = 48
_MIN_REACH = 0.05


class Quantiles(NamedTuple):
    """Each row's median residual, and how far below and above it the 5% and 95% quantiles are."""

    median: Floats
    down: Floats
    up: Floats


class ResidualQuantiles:
    """Takes residuals and predictions in units in which a typical residual is about 1.

    Each stage starts from a constant, and leaves it only as far as that helps out of fold. So even noise
    and small tables get a plain range.
    """

    def __init__(
        self, features: list[Feature], codes: Floats, predicted: Floats, residuals: Floats, design: Design
    ) -> None:
        folds = design.folds
        self._features, self._chosen = _strongest(features, codes, residuals, folds)
        self._of_prediction = PredictionFeatures(predicted)
        inputs = self._inputs(codes, predicted)

        # Rows count less towards the centre where their prediction alone shows them to be noisy.
        only_prediction = _for_each_fold(self._of_prediction(predicted))
        noise = fit_booster(only_prediction, design, spread_objective(residuals), trees=False)
        rough = np.exp(out_of_fold(noise.predict(only_prediction), folds))
        by_precision = design._replace(weights=design.weights / rough)
        self._centre = fit_booster(inputs, by_precision, centre_objective(residuals, rough))
        centre = out_of_fold(self._centre.predict(inputs), folds)

        self._of_corrected = PredictionFeatures(predicted + centre)
        inputs = self._with_corrected(inputs, predicted + centre)
        self._unit = typical_size(residuals - centre)
        self._spread = fit_booster(inputs, design, spread_objective((residuals - centre) / self._unit))
        standard = (residuals - centre) / self._spread_at(inputs, folds)

        shapes = np.array(
            [_shape(standard[folds != fold], design.weights[folds != fold]) for fold in range(FOLDS)]
        )
        self._medians, *self._starts = shapes.T[:, :, None]
        self._tails = [
            fit_booster(inputs, design, quantile_objective(standard - start.mean(), tail))
            for tail, start in zip(TAILS, self._starts, strict=True)
        ]

    def predict(self, codes: Floats, predicted: Floats, folds: Positions) -> Quantiles:
        """A row in a fold is answered by the boosters that left that fold out."""
        inputs = self._inputs(codes, predicted)
        centre = out_of_fold(self._centre.predict(inputs), folds)
        inputs = self._with_corrected(inputs, predicted + centre)
        spread = self._spread_at(inputs, folds)
        low, high = (
            out_of_fold(start + tail.predict(inputs), folds)
            for start, tail in zip(self._starts, self._tails, strict=True)
        )
        median = np.clip(out_of_fold(np.repeat(self._medians, len(folds), axis=1), folds), low, high)
        down, up = spread * np.maximum([median - low, high - median], _MIN_REACH)
        return Quantiles(centre + spread * median, down, up)

    def _inputs(self, codes: Floats, predicted: Floats) -> Floats:
        variables = evaluate(self._features, codes)[self._chosen]
        return np.hstack([_for_each_fold(self._of_prediction(predicted)), variables])

    def _with_corrected(self, inputs: Floats, corrected: Floats) -> Floats:
        return np.hstack([_for_each_fold(self._of_corrected(corrected)), inputs])

    def _spread_at(self, inputs: Floats, folds: Positions) -> Floats:
        spread: Floats = self._unit * np.exp(out_of_fold(self._spread.predict(inputs), folds))
        return spread


def typical_size(values: Floats) -> float:
    """The mean absolute value, with the largest 1% capped. It is never 0."""
    sizes = np.abs(values)
    return float(np.minimum(sizes, np.quantile(sizes, 0.99, method="lower")).mean() or sizes.max() or 1)


def _for_each_fold(features: Floats) -> Floats:
    return np.broadcast_to(features, (FOLDS, *features.shape))


def _shape(standard: Floats, weights: Floats) -> tuple[float, float, float]:
    """The median and both tails. Their asymmetry around 0 is shrunk according to its sampling error."""
    shares = [0.02, TAILS[0], 0.08, 0.5, 0.92, TAILS[1], 0.98]
    ends = np.quantile(standard, shares, weights=weights, method="inverted_cdf")
    _, low, _, median, _, high, _ = ends
    inverse_densities = np.array([ends[2] - ends[0], ends[6] - ends[4]]) / 0.06
    variance = inverse_densities.prod() * TAILS[0] * TAILS[1] / (2 * len(standard))
    lean = (low + high) / 2
    shrinkage = min(1, 2 * variance / (lean**2 + 1e-12))
    return median * (1 - shrinkage), low - shrinkage * lean, high - shrinkage * lean


def _strongest(
    features: list[Feature], codes: Floats, residuals: Floats, folds: Positions
) -> tuple[list[Feature], Positions]:
    """The features most related to the residuals or their size, and which of them each fold has.

    A fold chooses without its own rows, or a wide table would seem more predictable than it is.
    """
    if len(features) <= _MAX_FEATURES:
        return features, np.tile(np.arange(len(features)), (FOLDS, 1))
    values = evaluate(features, codes)
    values -= values.mean(axis=1, keepdims=True)
    values /= values.std(axis=1, keepdims=True) + 1e-3
    ranks = np.argsort([residuals, np.abs(residuals)], kind="stable").argsort() / len(residuals) - 0.5
    by_fold = np.array(
        [np.einsum("jn,tn->tj", values[:, folds == fold], ranks[:, folds == fold]) for fold in range(FOLDS)]
    )
    strengths = np.abs(by_fold.sum(axis=0) - by_fold).max(axis=1)
    used, which = np.unique(np.argsort(-strengths, kind="stable")[:, :_MAX_FEATURES], return_inverse=True)
    return [features[at] for at in used], which.reshape(FOLDS, -1)
