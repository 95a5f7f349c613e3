"""What the errors of all kinds of model have in common."""

from abc import ABC, abstractmethod

import numpy as np

from paribus.explain_core.data.sampling import Sampling
from paribus.explain_core.models.residuals import Residuals
from paribus.explain_core.statistics.descriptive import kish_size
from paribus.explain_core.statistics.mean_test import MeanEstimate, Tested, critical_t, t_pvalue
from paribus.explain_core.utils.arrays import Floats, Positions, magnitude
from paribus.explain_core.utils.caching import lazy


class PredictionErrors(ABC):
    """Arrays have a value per reference row. Methods take positions of rows that have an outcome."""

    def __init__(self, residuals: Residuals, sampling: Sampling) -> None:
        self.residuals = residuals
        self.groups = sampling.groups
        #: The rows that have an outcome.
        self.rows: Positions = np.flatnonzero(residuals.known)
        #: The rows whose residual is counted as 0, because the outcome must be a mistake.
        self.outliers: Positions = self.rows[:0]
        given = sampling.weights
        self.is_weighted = given is not None and bool(np.ptp(given[self.rows]))
        #: With a mean of 1.
        self.weights: Floats = np.ones(len(residuals.known))
        if given is not None and self.is_weighted:
            self.weights = given / given[self.rows].mean()

    @lazy
    def usual(self) -> Floats:
        """The mean absolute residual to expect of each row, given its prediction and its weight."""
        return self._usual()

    @abstractmethod
    def _usual(self) -> Floats: ...

    @abstractmethod
    def test_each(self, rows: Positions, k: int | None = None, design_effect: float = 1) -> MeanEstimate:
        """The bias in each row of a matrix of independent rows, with NaN where it can't be tested.

        `k` is the number of rows before any widening. `design_effect` multiplies the variance.
        """

    @lazy
    def sizes(self) -> Floats:
        """The absolute residuals."""
        return np.abs(self.residuals.differences)

    @lazy
    def scores(self) -> Floats:
        """What has a weighted mean of 0 if the model is right: usually the residual."""
        return self.residuals.differences

    @lazy
    def usual_scores(self) -> Floats:
        """The mean absolute score to expect of each row."""
        return self.usual

    def mean(self, values: Floats, rows: Positions) -> Floats:
        """The weighted mean of `values` over the rows, or over each row of a matrix of them."""
        weights = self.weights[rows]
        mean: Floats = (values[rows] * weights).sum(axis=-1) / weights.sum(axis=-1)
        return mean

    def ratio(self, values: Floats, usual: Floats, rows: Positions) -> float:
        """The rows' mean of `values` over their mean of `usual`, or 0 if that is 0."""
        return float(self.mean(values, rows) / (self.mean(usual, rows) or np.inf))

    def level(self, rows: Positions) -> Floats:
        """The average prediction, from which the tests measure the bias."""
        return self.mean(self.residuals.predicted, rows)

    def test(self, rows: Positions) -> Tested:
        """The bias in any set of rows, which may share groups."""

        design_effect, pvalue = 1.0, 0.0
        if self.groups is not None:
            weights, centre = self.weights[rows], float(self.mean(self.scores, rows))
            centred = weights * (self.scores[rows] - centre)
            unit = magnitude(centred)
            variance, freedom = grouped_variance(centred / unit, weights, self.groups[rows])
            if freedom < 1:
                return Tested(float(self.test_each(rows[None]).mean[0]))
            if variance:
                small_sample = (critical_t(freedom) / critical_t(len(rows) - 1)) ** 2
                design_effect = max(1.0, small_sample * variance / float(np.sum((centred / unit) ** 2)))
                pvalue = float(t_pvalue(centre / unit * weights.sum() / np.sqrt(variance), freedom))
        mean, low, high, own = np.ravel(self._test_one(rows, design_effect)).tolist()
        return Tested(mean, low, high, float(np.maximum(own, pvalue)))

    def _test_one(self, rows: Positions, design_effect: float) -> MeanEstimate:
        return self.test_each(rows[None], None, design_effect)


def grouped_variance(centred: Floats, weights: Floats, groups: Positions) -> tuple[float, float]:
    """The variance of the sum of `centred` if only groups are independent, and its degrees of freedom.

    Groups of unequal weight count as fewer.
    """
    count = kish_size(np.bincount(groups, weights))
    return float(np.sum(np.bincount(groups, centred) ** 2)) * count / max(count - 1, 1e-9), count - 1
