"""The two things that a scan looks for: what leads the search to each, and what confirms it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from paribus.explain_core.data.sampling import Sampling
from paribus.explain_core.statistics.errors import (
    PredictionErrors,
    ProbabilityErrors,
    QuantileErrors,
    TransformedErrors,
)
from paribus.explain_core.statistics.levels import LevelCurve
from paribus.explain_core.statistics.mean_test import critical_t, t_pvalue
from paribus.explain_core.statistics.weighted_rows import WeightedRows
from paribus.explain_core.utils.arrays import Floats, Mask, Positions, magnitude
from paribus.explain_core.whole_model.region_bias import bias_matters, is_rounding, region_bias
from paribus.explain_core.whole_model.scan.result import MIN_ROWS, Kind, Spot
from paribus.explain_core.whole_model.scan.search import Signal, winsorised

#: Errors must exceed the usual ones by this share to be worth a reader's time.
_MIN_EXCESS = 0.25
_MIN_BAND_ROWS, _MIN_BAND_OFF_MODE = 200, 40


@dataclass(frozen=True)
class SpotEstimate:
    effect: float
    low: float
    high: float
    #: One-sided, in the direction of the effect.
    pvalue: float
    usual: float | None = None


@dataclass(frozen=True, eq=False)
class Measure:
    errors: PredictionErrors
    sampling: Sampling

    def without(self, biases: Sequence[Spot]) -> Self:
        """The measure with those biases taken out of the predictions."""
        if not biases:
            return self
        errors = self.errors
        for spot in biases:
            predicted = errors.residuals.predicted.copy()
            predicted[spot.rows] += _shift(errors, spot.rows)
            errors = self._with_predictions(predicted)
        return replace(self, errors=errors)

    def _with_predictions(self, predicted: Floats) -> PredictionErrors:
        errors = self.errors
        if isinstance(errors, ProbabilityErrors):
            predicted = np.clip(predicted, 0, 1)
        residuals = replace(errors.residuals, predicted=predicted)
        if isinstance(errors, QuantileErrors):
            return QuantileErrors(residuals, self.sampling, errors.quantile)
        if isinstance(errors, TransformedErrors):
            return TransformedErrors(residuals, self.sampling, errors.transform)
        return type(errors)(residuals, self.sampling)

    def _signal(self, rows: Positions, values: Floats, only_positive: bool = False) -> Signal:
        """Each row's variance is what is usual for its prediction and its weight."""
        errors, weighted = self.errors, WeightedRows.of(self.errors, rows)
        weights = weighted.weights
        if isinstance(errors, ProbabilityErrors):
            # A blend, since a wrong model's own idea of its noise may be none at all.
            overall = np.mean(values**2)
            variances = weights**2 * (overall if only_positive else 0.2 * overall + 0.4 * errors.usual[rows])
            values = weights * values
        else:
            values = winsorised(weights * values)
            variances = self._variances(rows, values**2, weights)
        # A region that follows the groups has the whole design effect, and one that cuts them has none.
        inflation = np.sqrt(np.nan_to_num(weighted.design_effect(values / weights), nan=1.0))
        return Signal(values, variances * inflation, weights, only_positive)

    def _variances(self, rows: Positions, squares: Floats, weights: Floats) -> Floats:
        if not squares.any():
            return np.ones(len(rows))
        # An exposure adds to the variance in proportion, and a sampling weight by its square.
        shape = min(weights, weights**2, key=lambda one: np.log(np.mean(squares / one)) + np.log(one).mean())
        residuals = self.errors.residuals
        min_rows = int(max(_MIN_BAND_ROWS, _MIN_BAND_OFF_MODE / (residuals.share_off_mode or 1)))
        levels = residuals.predicted[rows] / magnitude(residuals.predicted[rows])
        curve = LevelCurve(levels, lambda band: float(squares[band].sum() / shape[band].sum()), min_rows)
        variances: Floats = shape * np.maximum(curve(levels), 1e-3 * squares.sum() / shape.sum())
        return variances


def _shift(errors: PredictionErrors, rows: Positions) -> Floats | float:
    """What to add to these rows' predictions so that they have no bias."""
    if isinstance(errors, QuantileErrors):
        return errors.test(rows).effect
    if isinstance(errors, TransformedErrors):
        return errors.shift(errors.residuals.predicted[rows], errors.mean(errors.scores, rows))
    return errors.mean(errors.scores, rows)


class BiasMeasure(Measure):
    kind: ClassVar[Kind] = "bias"

    def signal(self, rows: Positions) -> Signal:
        return self._signal(rows, self.errors.scores[rows])

    def estimate(self, rows: Positions, inside: Mask) -> SpotEstimate | None:
        if not bias_matters(self.errors, rows[inside]):
            return None
        effect, low, high, pvalue = region_bias(self.errors, rows[inside])
        return SpotEstimate(effect, low, high, pvalue / 2)


class ErrorMeasure(Measure):
    """Absolute residuals, against those that are usual for such predictions and weights."""

    kind: ClassVar[Kind] = "error"

    def signal(self, rows: Positions) -> Signal:
        sizes, usual = self.errors.sizes[rows], self.errors.usual[rows]
        return self._signal(rows, sizes - self._level(rows) * usual, only_positive=True)

    def estimate(self, rows: Positions, inside: Mask) -> SpotEstimate | None:
        errors, region, others = self.errors, rows[inside], rows[~inside]
        if len(others) < MIN_ROWS or is_rounding(errors, region):
            return None
        level = self._level(others)
        excess, expected = errors.sizes - level * errors.usual, float(errors.mean(errors.usual, region))
        if (effect := float(errors.mean(excess, region))) <= _MIN_EXCESS * level * expected:
            return None
        (own, own_freedom), (theirs, their_freedom) = (
            WeightedRows.of(errors, part).standard_error(excess[part]) for part in (region, others)
        )
        error = float(np.hypot(own, theirs / (errors.mean(errors.usual, others) or np.inf) * expected))
        freedom = min(own_freedom, their_freedom)
        margin, pvalue = (
            error * critical_t(freedom),
            float(t_pvalue(effect / error, freedom)) / 2 if error else 0.0,
        )
        return SpotEstimate(effect, effect - margin, effect + margin, pvalue, level * expected)

    def _level(self, rows: Positions) -> float:
        """These rows' errors over the usual ones. A probability may err as much as it says it will."""
        errors = self.errors
        level = errors.ratio(errors.sizes, errors.usual, rows)
        return max(level, 1.0) if isinstance(errors, ProbabilityErrors) else level
