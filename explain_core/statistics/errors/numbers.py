"""The errors of a model that predicts the mean of a number."""

from dataclasses import replace

import numpy as np

from paribus.explain_core.data.sampling import Sampling
from paribus.explain_core.models.residuals import Residuals
from paribus.explain_core.statistics.errors.base import PredictionErrors
from paribus.explain_core.statistics.levels import LevelCurve
from paribus.explain_core.statistics.mean_test import MIN_OFF_MODE, MeanEstimate, mean_test
from paribus.explain_core.statistics.noise_shapes import NoiseShapes
from paribus.explain_core.utils.arrays import Floats, Mask, Positions
from paribus.explain_core.utils.caching import lazy

#: Up to this many residuals are set aside if they are this many times as large as all others.
_MAX_OUTLIERS, _OUTLIER_FACTOR = 3, 10
#: One outlier is allowed for every so many outcomes that differ from the commonest one.
_ROWS_PER_OUTLIER = 30
_MIN_BAND_ROWS, _MIN_BAND_OFF_MODE = 100, 40
_MAX_WEIGHT_CLASSES = 5


class NumberErrors(PredictionErrors):
    def __init__(self, residuals: Residuals, sampling: Sampling) -> None:
        super().__init__(residuals, sampling)
        self.outliers = self._find_outliers()
        if len(self.outliers):
            observed = residuals.observed.copy()
            observed[self.outliers] = residuals.predicted[self.outliers]
            self.residuals = replace(residuals, observed=observed)

    def _find_outliers(self) -> Positions:
        sizes = np.abs(self.residuals.differences * self.weights)[self.rows]
        most = min(_MAX_OUTLIERS, int(len(sizes) * self.residuals.share_off_mode) // _ROWS_PER_OUTLIER)
        largest = np.argpartition(sizes, np.arange(-most - 1, 0))[: -most - 2 : -1]
        # Where the other residuals are mere rounding, these are the model's only errors.
        rounding = 1e-6 * np.median(np.abs(self.residuals.predicted * self.weights)[self.rows])
        above, below = sizes[largest[:-1]], sizes[largest[1:]]
        jumps = np.flatnonzero((above / _OUTLIER_FACTOR > below) & (below > rounding))
        return self.rows[largest[: jumps.max(initial=-1) + 1]]

    @lazy
    def shapes(self) -> NoiseShapes:
        return NoiseShapes(self.residuals, self.weights)

    @lazy
    def limits(self) -> tuple[float, float]:
        """What the outcome's mean can be: counts and amounts stop at 0, and shares also at 1."""
        observed = np.delete(self.residuals.observed, self.outliers)
        if np.nanmin(observed) < 0:
            return -np.inf, np.inf
        return 0.0, 1.0 if np.nanmax(observed) == 1 and not self.is_weighted else np.inf

    def _usual(self) -> Floats:
        """Learnt for each class of weights, since a short exposure gives a noisier outcome."""
        min_rows = int(max(_MIN_BAND_ROWS, _MIN_BAND_OFF_MODE / (self.residuals.share_off_mode or 1)))
        count = int(np.clip(len(self.rows) // (3 * min_rows), 1, _MAX_WEIGHT_CLASSES))
        weights = self.weights[self.rows]
        edges = np.quantile(weights, np.arange(1, count) / count, method="lower")
        classes = edges.searchsorted(weights)
        usual = np.full(len(self.weights), np.nan)
        for one in np.flatnonzero(np.bincount(classes)):
            rows = self.rows[classes == one]
            usual[rows] = self._usual_among(rows if len(rows) >= min_rows else self.rows, min_rows)(
                self.residuals.predicted[rows]
            )
        return usual

    def _usual_among(self, rows: Positions, min_rows: int) -> LevelCurve:
        return LevelCurve(
            self.residuals.predicted[rows], lambda band: float(self.mean(self.sizes, rows[band])), min_rows
        )

    def are_too_alike(self, rows: Positions) -> Mask:
        """Whether too few outcomes in each row of the matrix differ from the commonest one."""
        outcomes = np.sort(self.residuals.observed[rows], axis=1)
        alike: Mask = (outcomes != outcomes[:, [rows.shape[1] // 2]]).sum(axis=1) < MIN_OFF_MODE
        return alike

    def test_each(self, rows: Positions, k: int | None = None, design_effect: float = 1) -> MeanEstimate:
        values = self.residuals.differences[rows]
        untestable = self.are_too_alike(rows) | are_constant(values, self.residuals.observed[rows])
        if self.is_weighted:
            # A rate over a short exposure is very skewed. Times its weight, it is a count less its mean.
            weights = self.weights[rows]
            values = values * (weights / weights.mean(axis=1, keepdims=True))
        stretch, skew = self.shapes.around(rows, k or rows.shape[1])
        mean, low, high, pvalue = mean_test(values, stretch * np.sqrt(design_effect), skew)
        predicted = self.level(rows)
        low, high = np.clip([low, high], self.limits[0] - predicted, self.limits[1] - predicted)
        return MeanEstimate(mean, *np.where(untestable, np.nan, [low, high, pvalue]))


def are_constant(residuals: Floats, outcomes: Floats) -> Mask:
    """Whether each row's residuals differ by no more than rounding."""
    constant: Mask = np.ptp(residuals, axis=-1) <= 1e-12 * np.abs(outcomes).max(axis=-1)
    return constant
