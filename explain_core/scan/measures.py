"""The two things that a scan looks for: what leads the search to each, and what confirms it."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy.special import stdtr, stdtrit

from paribus.explain_core.arrays import Floats, Mask, Positions
from paribus.explain_core.caching import lazy
from paribus.explain_core.scan.result import FEWEST_ROWS, Kind
from paribus.explain_core.scan.search import Signal

# With very many rows, anything is significant. These are the least effects worth a reader's time.
_LEAST_BIAS = 0.1
_LEAST_EXCESS = 0.25


@dataclass(frozen=True)
class Estimate:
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

    @lazy
    def typical_error(self) -> float:
        return float(np.nanmean(np.abs(self.residuals)))

    def _signal(self, values: Floats, rows: Positions, only_positive: bool) -> Signal:
        variance = float(np.mean(values**2))
        if not self.is_probability:
            return Signal(values, variance, only_positive)
        chances = self.predicted[rows]
        return Signal(values, np.maximum(chances * (1 - chances), 0) * 0.8 + 0.2 * variance, only_positive)


class Bias(Measure):
    kind: ClassVar[Kind] = "bias"

    def signal(self, rows: Positions) -> Signal:
        residuals = self.residuals[rows]
        return self._signal(residuals if self.is_probability else _tamed(residuals), rows, False)

    def estimate(self, rows: Positions, inside: Mask) -> Estimate | None:
        here = self.residuals[rows[inside]]
        if abs(here.mean()) <= _LEAST_BIAS * self.typical_error:
            return None
        return _by_t(float(here.mean()), here.var(ddof=1) / len(here), len(here) - 1)


class Error(Measure):
    kind: ClassVar[Kind] = "error"

    def signal(self, rows: Positions) -> Signal:
        sizes = np.abs(self.residuals[rows])
        sizes = sizes if self.is_probability else _tamed(sizes)
        excess = sizes - self._level(sizes, self._scale(rows)) * self._scale(rows)
        return Signal(excess, float(np.mean(excess**2)), only_positive=True)

    def estimate(self, rows: Positions, inside: Mask) -> Estimate | None:
        sizes, scale = np.abs(self.residuals[rows]), self._scale(rows)
        if (~inside).sum() < FEWEST_ROWS:
            return None
        level = self._level(sizes[~inside], scale[~inside])
        excess, usual = sizes - level * scale, level * float(scale[inside].mean())
        here, others = excess[inside], excess[~inside]
        if here.mean() <= _LEAST_EXCESS * usual:
            return None
        weight = scale[inside].mean() / max(scale[~inside].mean(), 1e-12)
        variance = here.var(ddof=1) / len(here) + weight**2 * others.var(ddof=1) / len(others)
        return _by_t(float(here.mean()), variance, min(len(here), len(others)) - 1, usual)

    def _scale(self, rows: Positions) -> Floats:
        chances = self.predicted[rows]
        return 2 * chances * (1 - chances) if self.is_probability else np.ones(len(rows))

    def _level(self, sizes: Floats, scale: Floats) -> float:
        """Errors over their scale. Probabilities that err no more than they say they will are never at fault."""
        level = float(sizes.sum() / max(scale.sum(), 1e-12))
        return max(level, 1.0) if self.is_probability else level


def _tamed(values: Floats) -> Floats:
    """So that the search doesn't chase a few wild rows."""
    reach = np.quantile(np.abs(values), 1 - 10 / max(len(values), 200))
    return np.clip(values, -reach, reach) if reach else values


def _by_t(effect: float, variance: float, freedom: int, usual: float | None = None) -> Estimate:
    error = float(np.sqrt(variance))
    margin = error * float(stdtrit(freedom, 0.975))
    pvalue = float(stdtr(freedom, -abs(effect) / error)) if error else 0.0
    return Estimate(effect, effect - margin, effect + margin, pvalue, usual)
