"""Turns estimated quantiles into a range that holds 90% of outcomes."""

from typing import NamedTuple

import numpy as np

from paribus.explain_core.diagnostics.interval.outcome_space import OutcomeSpace
from paribus.explain_core.statistics.descriptive import mid_ranks, pinball
from paribus.explain_core.utils.arrays import Floats, Mask, Positions

LEVEL = 0.9
TAILS = (0.05, 0.95)
_STRETCHES = np.geomspace(0.25, 4, 57)
#: With tied outcomes, each point of coverage above this counts as 0.7% of the interval score.
_MAX_COVERAGE, _EXCESS_COST = 0.915, 0.7
#: Stretching by a factor of e must gain this many rows' worth of the score.
_STRETCH_COST = 20
_MIN_SIZE = 18


class Band(NamedTuple):
    """Each row's likely outcome, and its distances to the 5% and 95% quantiles."""

    middle: Floats
    down: Floats
    up: Floats

    def take(self, rows: Mask) -> "Band":
        return Band(*(part[rows] for part in self))

    def ends(self, stretches: Floats) -> Floats:
        return np.array([self.middle - stretches[0] * self.down, self.middle + stretches[1] * self.up])


def calibrate(band: Band, observed: Floats, weights: Floats, size: float, space: OutcomeSpace) -> Floats:
    """How far to stretch out-of-fold estimates down and up. `size` is the rows' effective number."""
    stretches = _best_stretches(band, observed, weights, space) if space.has_ties else np.ones(2)
    least, most = space.rounding_to(observed)
    needed = np.maximum(
        (band.middle - most) / (stretches[0] * band.down),
        (least - band.middle) / (stretches[1] * band.up),
    )
    # The margin keeps the outcome that sets the factor inside its range after rounding.
    factor = conformal_quantile(np.maximum(needed, 0), weights, LEVEL, size) * (1 + 1e-6)
    return stretches * (max(factor, 1) if space.has_ties else factor)


def _best_stretches(band: Band, observed: Floats, weights: Floats, space: OutcomeSpace) -> Floats:
    """Where many outcomes are equal, no range misses 5% on each side, so take the pair that scores best."""
    low, high = space.snap(band.ends(np.array([_STRETCHES[:, None]] * 2)))
    # This lowers every pair's score alike, and keeps one outlier from swamping their differences.
    observed = np.clip(observed, low[-1], high[-1])
    losses = [
        np.average(pinball(observed - end, tail), 1, weights)
        for end, tail in zip((low, high), TAILS, strict=True)
    ]
    coverage = 1 - np.add.outer(
        np.average(observed < low, 1, weights), np.average(observed > high, 1, weights)
    )
    costs = np.add.outer(*losses) * (1 + _EXCESS_COST * np.maximum(coverage - _MAX_COVERAGE, 0))
    # A slight preference for no stretch settles ties and ignores gains that are only noise.
    costs *= 1 + _STRETCH_COST * np.add.outer(*[np.log(_STRETCHES) ** 2] * 2) / len(observed)
    best = np.where(coverage >= LEVEL, costs, np.inf).argmin()
    return _STRETCHES[list(np.unravel_index(best, costs.shape))]


def conformal_quantile(
    values: Floats, weights: Floats, share: float, size: float, centre: float = 0
) -> float:
    """The value below which a new one falls with that probability: of n values, the share × (n + 1)th.

    Values of a few groups may not reach far enough for that. Student's prediction interval then extends
    their plain quantile, away from `centre`.

    >>> round(conformal_quantile(np.arange(1.0, 20), np.ones(19), 0.9, 19), 6)
    18.0
    """
    order = np.argsort(values, kind="stable")
    places = mid_ranks(weights[order])
    found, plain = np.interp([(share * (size + 1) - 0.5) / size, share], places, values[order])
    if size >= _MIN_SIZE:
        return float(found)
    from scipy.special import ndtri, stdtrit

    size = max(size, 3)
    extended = centre + (plain - centre) * stdtrit(size - 1, TAILS[1]) * np.sqrt(1 + 1 / size) / ndtri(
        TAILS[1]
    )
    return float(max(found, extended) if share > 0.5 else min(found, extended))


def effective_size(residuals: Floats, weights: Floats, groups: Positions) -> float:
    """How many independent rows of equal weight say as much. Similar rows of one group count for less."""
    centred = residuals - np.median(residuals)
    signs = weights * np.sign([centred, np.abs(centred) - np.median(np.abs(centred))])
    alike = max((np.bincount(groups, one) ** 2).sum() for one in signs)
    return float(weights.sum() ** 2 / max((weights**2).sum(), alike))
