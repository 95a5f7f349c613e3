"""Inference on a weighted share of events, as if it came from fewer rows of equal weight.

This is Korn and Graubard's method, with the variance that holds if the predicted share is right. Weights may
depend on the outcome, as when most non-events were dropped and the rest weigh more.
"""

import numpy as np

from paribus.explain_core.statistics.mean_test import ALPHA, MeanEstimate
from paribus.explain_core.utils.arrays import Floats, Positions


class WeightedEvents:
    """`events` has 0 or 1 for each reference row, or NaN if it has no outcome."""

    def __init__(self, events: Floats, weights: Floats) -> None:
        self._events, self._weights = events, weights
        known = ~np.isnan(events)
        weights, events = weights[known], events[known]
        overall = _typical_weight(weights, np.ones(len(weights)))
        self._relative = [_typical_weight(weights, member) / overall or 1 for member in (1 - events, events)]

    def effective_sizes(self, rows: Positions, expected: Floats | float) -> Floats:
        """For each set of rows, how many rows of equal weight tell as much about a share near `expected`."""
        weights, events = self._weights[rows], self._events[rows]
        overall = _typical_weight(weights, np.ones(rows.shape))
        # A few events say little about what events weigh, so the whole table sets a minimum.
        of_others, of_events = (
            np.maximum(_typical_weight(weights, member), relative * overall)
            for member, relative in zip((1 - events, events), self._relative, strict=True)
        )
        sizes: Floats = weights.sum(axis=1) / ((1 - expected) * of_events + expected * of_others)
        return sizes


def _typical_weight(weights: Floats, member: Floats) -> Floats:
    """The members' weighted mean weight, or 0 if there are none."""
    typical: Floats = (member * weights**2).sum(axis=-1) / np.maximum((member * weights).sum(axis=-1), 1e-300)
    return typical


def share_test(observed: Floats, expected: Floats, sizes: Floats) -> MeanEstimate:
    """Observed minus expected share, with the binomial test and Clopper and Pearson's range.

    >>> share_test(np.array([0.9]), np.array([0.5]), np.array([10.0])).pvalue.round(4).tolist()
    [0.0215]
    """
    from scipy.special import betainc, betaincinv

    observed = np.clip(observed, 0, 1)
    events, others = np.maximum(observed * sizes, 1e-12), np.maximum((1 - observed) * sizes, 1e-12)
    tail = np.minimum(betainc(events, others + 1, expected), betainc(others, events + 1, 1 - expected))
    low, high = betaincinv(events, others + 1, ALPHA / 2), 1 - betaincinv(others, events + 1, ALPHA / 2)
    return MeanEstimate(observed - expected, low - expected, high - expected, np.minimum(1, 2 * tail))
