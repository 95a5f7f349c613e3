"""A likelihood-ratio test for outcomes that are mostly the same, as claims are mostly 0.

The other outcomes count as Poisson events. A t test would underestimate the variance of rows with few events,
and misjudge both tails.
"""

from collections.abc import Callable

import numpy as np

from paribus.explain_core.statistics.errors import PredictionErrors, ProbabilityErrors
from paribus.explain_core.statistics.mean_test import ALPHA, Tested
from paribus.explain_core.statistics.weighted_rows import WeightedRows
from paribus.explain_core.utils.arrays import Floats

#: Up to this probability, a binary outcome's variance is close to a Poisson count's.
_MAX_RARE_PROBABILITY = 0.2
_STEPS = 50
#: The inverse hyperbolic sine of the largest tilt whose exponential is finite.
_MAX_TILT = 7.0


def rare_event_test(
    errors: PredictionErrors, weighted: WeightedRows, observed: Floats, means: Floats, factors: Floats
) -> Tested | None:
    """The weighted mean of factors × (observed − means), its 95% range and a two-sided p-value against 0.

    None unless the outcomes of these rows are rare jumps, all the same way, from one common value.
    `errors` shows how large such jumps are in the whole table.
    """
    if (found := _common_value(errors, observed, means)) is None:
        return None
    common, sign = found
    terms, weights, unit = factors * (observed - means), weighted.weights, float(np.abs(factors).max())
    factors, heights = sign * factors / unit, sign * (observed - common)
    jump = _typical_jump(errors, common, weights, factors, heights, observed - means)
    mean, jump = weighted.mean(terms), jump * weighted.design_effect(terms)
    if not jump > 0:
        return Tested(mean)
    # A prediction of no events at all still has to allow for some.
    rates = weights * np.maximum(sign * (means - common), 1e-3 * max(heights.mean(), 1e-6 * jump)) / jump
    per_event = unit * jump / weights.sum()
    low, high, pvalue = _Events(factors, rates).test(mean / per_event)
    return Tested(mean, low * per_event, high * per_event, pvalue)


def _common_value(errors: PredictionErrors, observed: Floats, means: Floats) -> tuple[float, float] | None:
    """The outcome of most of the rows, and 1 or -1 for the side on which the others lie."""
    if isinstance(errors, ProbabilityErrors):
        common = float(means.mean() > 0.5)
        return (common, 1 - 2 * common) if abs(means.mean() - common) <= _MAX_RARE_PROBABILITY else None
    common = float(np.partition(observed, len(observed) // 2)[len(observed) // 2])
    above, below = np.count_nonzero(observed > common), np.count_nonzero(observed < common)
    if 2 * (above + below) >= len(observed) or (above and below):
        return None
    return common, float(np.sign(above - below or means.mean() - common) or 1)


def _typical_jump(
    errors: PredictionErrors,
    common: float,
    weights: Floats,
    factors: Floats,
    heights: Floats,
    residuals: Floats,
) -> float:
    """A weighted outcome's variance per unit of its mean: the larger of all rows' and these rows'."""
    all_rows = errors.weights[errors.rows] * np.abs(errors.residuals.observed[errors.rows] - common)
    local, counted = weights * heights, factors**2
    if isinstance(errors, ProbabilityErrors):
        return max(_per_unit(all_rows, all_rows), _per_unit(local, local, counted)) or 1.0
    overall = _per_unit((errors.weights * errors.residuals.differences)[errors.rows], all_rows)
    return max(overall, min(_per_unit(local, local, counted), _per_unit(weights * residuals, local, counted)))


def _per_unit(noise: Floats, heights: Floats, counted: Floats | float = 1.0) -> float:
    total = float(np.sum(counted * heights))
    return total * float(np.sum(counted * (noise / total) ** 2)) if total else 0.0


class _Events:
    """A sum of Poisson counts with these `rates`, each times its step, which is at most 1 in size.

    The alternatives multiply each rate by exp(tilt × step).
    """

    def __init__(self, steps: Floats, rates: Floats) -> None:
        # Similar steps are merged, so that the searches below cost the same for any number of rows.
        bins = np.round(_STEPS * (1 + np.sign(steps) * np.sqrt(np.abs(steps)))).astype(np.intp)
        totals = np.bincount(bins, rates)
        self._rates = totals[totals > 0]
        self._steps = np.bincount(bins, rates * steps)[totals > 0] / self._rates

    def test(self, excess: float) -> tuple[float, float, float]:
        """For a sum this far above its mean: the 95% range of the true excess, and the p-value."""
        from scipy.special import ndtr, ndtri

        expected, critical = self._mean(0), float(ndtri(1 - ALPHA / 2))
        # Counts are whole, so each tail starts half an event further in.
        half = float(self._rates @ self._steps**2 / (self._rates @ np.abs(self._steps))) / 2
        less, more = self._signed_root(expected + excess - half), self._signed_root(expected + excess + half)
        low = self._mean(_root(lambda tilt: critical - less(tilt))) - expected
        high = self._mean(_root(lambda tilt: -critical - more(tilt))) - expected
        return min(low, excess), max(high, excess), min(1.0, 2 * float(ndtr(min(-less(0), more(0)))))

    def _mean(self, tilt: float) -> float:
        return float(self._rates @ (self._steps * np.exp(tilt * self._steps)))

    def _signed_root(self, total: float) -> Callable[[float], float]:
        """The z-score of this sum under each tilt."""

        def log_likelihood(tilt: float) -> float:
            return float(tilt * total - self._rates @ np.expm1(tilt * self._steps))

        best = _root(lambda tilt: self._mean(tilt) - total)
        peak = log_likelihood(best)
        return lambda tilt: float(np.sign(best - tilt) * np.sqrt(2 * max(peak - log_likelihood(tilt), 0)))


def _root(rising: Callable[[float], float]) -> float:
    """The tilt at which a rising function is 0, or else the most extreme one."""
    from scipy.optimize import brentq

    def tamed(at: float) -> float:
        return float(np.arcsinh(rising(np.sinh(at))))

    if tamed(-_MAX_TILT) >= 0 or tamed(_MAX_TILT) <= 0:
        return float(np.sinh(-_MAX_TILT if tamed(0) > 0 else _MAX_TILT))
    return float(np.sinh(brentq(tamed, -_MAX_TILT, _MAX_TILT, xtol=1e-9)))
