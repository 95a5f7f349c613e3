"""The errors of a model that predicts the mean logarithm of a number.

Turned back into the outcome's units, such a prediction lies below the mean outcome even if the model is
right. So bias is tested on the model's scale, and reported as a difference of geometric means.
"""

from dataclasses import replace

import numpy as np

from paribus.explain_core.data.sampling import Sampling
from paribus.explain_core.models.residuals import Residuals
from paribus.explain_core.models.transform import OutcomeTransform
from paribus.explain_core.statistics.errors.numbers import NumberErrors
from paribus.explain_core.statistics.mean_test import MeanEstimate
from paribus.explain_core.utils.arrays import Floats, Positions
from paribus.explain_core.utils.caching import lazy


class TransformedErrors(NumberErrors):
    """`scores` are on the model's scale. All else is in the outcome's units."""

    def __init__(self, residuals: Residuals, sampling: Sampling, transform: OutcomeTransform) -> None:
        super().__init__(residuals, sampling)
        self.transform = transform
        observed, predicted = map(self._forward, (self.residuals.observed, self.residuals.predicted))
        self._scaled = NumberErrors(replace(residuals, observed=observed, predicted=predicted), sampling)

    def _forward(self, values: Floats) -> Floats:
        """A prediction that was rounded to the lower limit of the outcome has no logarithm."""
        least = np.nextafter(self.transform.inverse(-np.inf), np.inf)
        return np.asarray(self.transform.forward(np.maximum(values, least)), dtype=float)

    @lazy
    def scores(self) -> Floats:
        return self._scaled.scores

    @lazy
    def usual_scores(self) -> Floats:
        return self._scaled.usual

    def level(self, rows: Positions) -> Floats:
        return self.transform.in_outcome_units(self._scaled.level(rows))

    def shift(self, predictions: Floats, scores: Floats) -> Floats:
        """What a bias on the model's scale comes to at these predictions, in the outcome's units."""
        return self.transform.in_outcome_units(self._forward(predictions) + scores) - predictions

    def test_each(self, rows: Positions, k: int | None = None, design_effect: float = 1) -> MeanEstimate:
        *scores, pvalue = self._scaled.test_each(rows, k, design_effect)
        mean, low, high = self.shift(self.level(rows), np.array(scores))
        return MeanEstimate(mean, low, high, pvalue)
