"""The errors of a model that predicts a quantile. Its bias is that same quantile of the residuals."""

import numpy as np

from paribus.explain_core.data.sampling import Sampling
from paribus.explain_core.models.residuals import Residuals
from paribus.explain_core.statistics.errors.numbers import NumberErrors
from paribus.explain_core.statistics.mean_test import ALPHA, MeanEstimate
from paribus.explain_core.statistics.weighted_events import WeightedEvents, share_test
from paribus.explain_core.utils.arrays import Floats, Mask, Positions
from paribus.explain_core.utils.caching import lazy

#: An outcome this close to its prediction, as a share of the usual error, may count as below it or above it.
#: Otherwise a prediction of 2.01 for a count whose quantile is 2 would be called biased.
_TIE = 0.05


class QuantileErrors(NumberErrors):
    def __init__(self, residuals: Residuals, sampling: Sampling, quantile: float) -> None:
        super().__init__(residuals, sampling)
        self.quantile = quantile
        self._tolerance = _TIE * self.usual
        unknown = np.where(residuals.known, 0, np.nan)
        self._above = unknown + (self.residuals.differences > self._tolerance)
        self._not_below = unknown + (self.residuals.differences >= -self._tolerance)
        self._events = WeightedEvents(self._above, self.weights)

    def share_above(self, rows: Positions) -> Floats:
        """The share of outcomes above their prediction, with ties counted in the model's favour."""
        least, most = self.mean(self._above, rows), self.mean(self._not_below, rows)
        share: Floats = np.clip(1 - self.quantile, least, most)
        return share

    @lazy
    def scores(self) -> Floats:
        """1 for an outcome above its prediction and 0 for one below, less the share that should be above."""
        ties = self._not_below - self._above
        missing = self.share_above(self.rows) - self.mean(self._above, self.rows)
        scores: Floats = (
            self._above + ties * missing / (self.mean(ties, self.rows) or 1) - (1 - self.quantile)
        )
        return scores

    @lazy
    def usual_scores(self) -> Floats:
        return np.full(len(self.weights), 2 * self.quantile * (1 - self.quantile))

    def are_too_alike(self, rows: Positions) -> Mask:
        return np.zeros(len(rows), dtype=bool)

    def test_each(self, rows: Positions, k: int | None = None, design_effect: float = 1) -> MeanEstimate:
        """The binomial test of the share above. The range is infinite where the rows set no limit."""
        from scipy.special import bdtrik

        level = self.quantile
        sizes = self._events.effective_sizes(rows, 1 - level) / design_effect
        pvalue = share_test(self.share_above(rows), np.full(len(rows), 1 - level), sizes).pvalue
        ordered = np.take_along_axis(rows, np.argsort(self.residuals.differences[rows], axis=1), axis=1)
        ascending, shares = self.residuals.differences[ordered], self.weights[ordered].cumsum(axis=1)
        shares /= shares[:, -1:]

        def residual_at(share: Floats) -> Floats:
            places = np.minimum((shares < share[:, None] - 1e-12).sum(axis=1), rows.shape[1] - 1)
            residuals: Floats = ascending[np.arange(len(rows)), places]
            return residuals

        # The smallest share of outcomes that may lie below the true quantile, and above it.
        below, above = (bdtrik(ALPHA / 2, sizes, share) / sizes for share in (level, 1 - level))
        tolerance, predicted = self.mean(self._tolerance, rows), self.level(rows)
        low = np.where((1 - level) ** sizes < ALPHA / 2, residual_at(below) - tolerance, -np.inf)
        high = np.where(level**sizes < ALPHA / 2, residual_at(1 - above) + tolerance, np.inf)
        middle = residual_at(np.full(len(rows), level))
        return MeanEstimate(
            middle, np.maximum(low, np.minimum(self.limits[0] - predicted, middle)), high, pvalue
        )
