"""The two things that a scan looks for: what leads the search to each, and what confirms it."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy.special import stdtr, stdtrit

from paribus.explain_core.statistics.errors import are_constant
from paribus.explain_core.statistics.mean_test import ALPHA, mean_test
from paribus.explain_core.statistics.noise_shapes import NoiseShapes
from paribus.explain_core.statistics.poisson_binomial import EventCounts
from paribus.explain_core.statistics.zero_inflation import zero_inflated_variances
from paribus.explain_core.utils.arrays import Floats, Mask, Positions
from paribus.explain_core.utils.caching import lazy
from paribus.explain_core.whole_model.scan.result import MIN_ROWS, Kind
from paribus.explain_core.whole_model.scan.search import Signal

# With very many rows, anything is significant. These are the least effects worth a reader's time.
_MIN_BIAS = 0.1
_MIN_EXCESS = 0.25
# With more events than this, the t test is as good as the exact one, and far quicker.
_MAX_EXACT_EVENTS = 200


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
    observed: Floats
    predicted: Floats
    is_probability: bool

    @lazy
    def residuals(self) -> Floats:
        """Without the rounding errors of a model that is exactly right."""
        residuals = self.observed - self.predicted
        noise = 1e-6 * np.nanstd(self.observed) + 1e-12 * np.abs(self.predicted)
        return np.where(np.abs(residuals) <= noise, 0.0, residuals)

    def _scale(self, rows: Positions) -> Floats:
        """For a probability, the mean absolute residual that it would have if it were right."""
        chances = np.clip(self.predicted[rows], 0, 1)
        return 2 * chances * (1 - chances) if self.is_probability else np.ones(len(rows))


@dataclass(frozen=True, eq=False)
class BiasMeasure(Measure):
    """Confirmed by the tests of the bias check."""

    kind: ClassVar[Kind] = "bias"
    shapes: NoiseShapes

    def signal(self, rows: Positions) -> Signal:
        residuals = self.residuals[rows]
        if not self.is_probability:
            return Signal(tamed := _tamed(residuals), float(np.mean(tamed**2)))
        # A blend, since a wrong model's own idea of its noise may be none at all.
        return Signal(residuals, 0.4 * self._scale(rows) + 0.2 * np.mean(residuals**2))

    def estimate(self, rows: Positions, inside: Mask) -> SpotEstimate | None:
        rows = rows[inside]
        here, observed, predicted = self.residuals[rows], self.observed[rows], self.predicted[rows]
        mean, size = float(here.mean()), len(rows)
        if abs(mean) <= _MIN_BIAS * np.nanmean(np.abs(self.residuals)):
            return None
        if self.is_probability:
            if min(observed.sum(), size - observed.sum()) < _MAX_EXACT_EVENTS:
                return _by_counts(mean, observed, predicted)
        elif (lumpy := zero_inflated_variances(self.observed, self.residuals, rows, predicted)) is not None:
            return _by_t(mean, max(lumpy.mean(), here.var()) / size, size - 1)
        if are_constant(here, observed):
            return SpotEstimate(mean, mean, mean, 0.0)
        _, low, high, pvalue = np.ravel(mean_test(here[None], *self.shapes.around(rows[None], size))).tolist()
        return SpotEstimate(mean, low, high, pvalue / 2)


class ErrorMeasure(Measure):
    kind: ClassVar[Kind] = "error"

    def signal(self, rows: Positions) -> Signal:
        sizes = np.abs(self.residuals[rows])
        sizes = sizes if self.is_probability else _tamed(sizes)
        excess = sizes - self._level(sizes, self._scale(rows)) * self._scale(rows)
        return Signal(excess, float(np.mean(excess**2)), only_positive=True)

    def estimate(self, rows: Positions, inside: Mask) -> SpotEstimate | None:
        sizes, scale = np.abs(self.residuals[rows]), self._scale(rows)
        if (~inside).sum() < MIN_ROWS:
            return None
        level = self._level(sizes[~inside], scale[~inside])
        excess, usual = sizes - level * scale, level * float(scale[inside].mean())
        here, others = excess[inside], excess[~inside]
        if here.mean() <= _MIN_EXCESS * usual:
            return None
        weight = scale[inside].mean() / max(scale[~inside].mean(), 1e-12)
        variance = here.var(ddof=1) / len(here) + weight**2 * others.var(ddof=1) / len(others)
        return _by_t(float(here.mean()), variance, min(len(here), len(others)) - 1, usual)

    def _level(self, sizes: Floats, scale: Floats) -> float:
        """Errors over their scale. A probability may err as much as it says it will."""
        level = float(sizes.sum() / max(scale.sum(), 1e-12))
        return max(level, 1.0) if self.is_probability else level


def _tamed(values: Floats) -> Floats:
    """So that the search doesn't chase a few wild rows."""
    reach = np.quantile(np.abs(values), 1 - 10 / max(len(values), 200))
    return np.clip(values, -reach, reach) if reach else values


def _by_counts(mean: float, observed: Floats, predicted: Floats) -> SpotEstimate:
    counts = EventCounts(np.clip(predicted, 1e-6, 1 - 1e-6)[None], observed.sum(keepdims=True))
    low, high = (float(counts.mean_after(shift)[0] - predicted.mean()) for shift in counts.shifts(1 - ALPHA))
    return SpotEstimate(mean, low, high, float(counts.pvalue()[0]) / 2)


def _by_t(effect: float, variance: float, freedom: int, usual: float | None = None) -> SpotEstimate:
    error = float(np.sqrt(variance))
    margin = error * float(stdtrit(freedom, 1 - ALPHA / 2))
    pvalue = float(stdtr(freedom, -abs(effect) / error)) if error else 0.0
    return SpotEstimate(effect, effect - margin, effect + margin, pvalue, usual)
