"""The errors of a classifier."""

import numpy as np

from paribus.explain_core.statistics.descriptive import kish_size
from paribus.explain_core.statistics.errors.base import PredictionErrors
from paribus.explain_core.statistics.mean_test import ALPHA, MeanEstimate, mean_test
from paribus.explain_core.statistics.poisson_binomial import EventCounts
from paribus.explain_core.statistics.weighted_events import WeightedEvents, share_test
from paribus.explain_core.utils.arrays import Floats, Positions
from paribus.explain_core.utils.caching import lazy

#: With this many rows of each class, the t test is as good as the exact one, and far quicker.
_MAX_EXACT_EVENTS = 200


class ProbabilityErrors(PredictionErrors):
    def _usual(self) -> Floats:
        """What the errors would be if the probabilities were right."""
        usual: Floats = 2 * self.residuals.probabilities * (1 - self.residuals.probabilities)
        return usual

    @lazy
    def weighted_events(self) -> WeightedEvents:
        return WeightedEvents(self.residuals.observed, self.weights)

    def test_each(self, rows: Positions, k: int | None = None, design_effect: float = 1) -> MeanEstimate:
        residuals = self.residuals
        if not self.is_weighted and design_effect == 1:
            return count_test(
                EventCounts(residuals.probabilities[rows], residuals.observed[rows].sum(axis=1))
            )
        expected = self.mean(residuals.probabilities, rows)
        sizes = self.weighted_events.effective_sizes(rows, expected) / design_effect
        return share_test(self.mean(residuals.observed, rows), expected, sizes)

    def _test_one(self, rows: Positions, design_effect: float) -> MeanEstimate:
        weights, observed = self.weights[rows], self.residuals.observed[rows]
        effective_size = kish_size(weights) / design_effect
        if effective_size * min(observed.mean(), 1 - observed.mean()) < _MAX_EXACT_EVENTS:
            return super()._test_one(rows, design_effect)
        values = self.residuals.differences[rows] * weights / weights.mean()
        return mean_test(values[None], np.sqrt([design_effect]), np.zeros(1))


def count_test(counts: EventCounts) -> MeanEstimate:
    """The exact test, for independent rows of equal weight."""
    predicted = counts.expected / counts.sizes
    low, high = (counts.mean_after(shift) - predicted for shift in counts.shifts(1 - ALPHA))
    return MeanEstimate(counts.events / counts.sizes - predicted, low, high, counts.pvalue())
