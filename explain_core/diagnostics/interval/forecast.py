"""How the residuals' level and spread move over time, and where that leaves later rows."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple, TypeAlias

import numpy as np

from paribus.explain_core.diagnostics.interval.conformal import TAILS
from paribus.explain_core.statistics.descriptive import mid_ranks
from paribus.explain_core.utils.arrays import Floats

#: A later row whose time is unknown is taken to follow within this share of the reference period.
HORIZON = 0.4
#: For a known time, the range is interpolated between these distances ahead, in reference periods.
_AHEAD = np.array([0, 0.1, 0.25, 0.5, 1, 2, 4])
_MAX_PERIODS = 12
_MIN_ROWS = 25
_SCENARIOS = 4000
_MAX_VALUE = 3.0
_MIN_PVALUE = 0.02
#: From places in the reference period, which runs from 0 to 1, to the terms of a linear model.
_Shape: TypeAlias = Callable[[Floats], list[Floats]]


class _Course(NamedTuple):
    by_period: Floats
    #: Takes a distance ahead for each simulated scenario, and gives the value there.
    later: Callable[[Floats], Floats]


class Forecast:
    """Moves a range that holds over the whole reference period to one part of it, or to later rows.

    It works on residuals in units of their own range, which therefore runs from about −1 to 1.
    """

    def __init__(
        self, standard: Floats, time: Floats, weights: Floats, size: float, *, refitted: bool
    ) -> None:
        """`refitted` residuals come from copies of the model that saw only earlier rows."""
        periods = int(np.clip(len(time) // _MIN_ROWS, 2, _MAX_PERIODS))
        starts = np.unique(np.sort(time)[np.arange(periods) * len(time) // periods])
        self._starts, self._end = starts[1:], time.max()
        self._span = 2 * (self._end - time.mean()) or 1.0
        period = self._starts.searchsorted(time, "right")
        shares = np.bincount(period, weights) / weights.sum()
        places = mid_ranks(np.bincount(period))

        def means(values: Floats) -> tuple[Floats, Floats]:
            """Each period's mean, and its standard error."""
            mean = np.bincount(period, weights * values) / np.bincount(period, weights)
            variance = np.average((values - mean[period]) ** 2, weights=weights)
            return mean, np.sqrt(variance / (size * shares)) + 1e-9

        rng = np.random.default_rng(0)
        capped = np.clip(standard, -_MAX_VALUE, _MAX_VALUE)
        level = _follow(places, *means(capped), rng, may_reset=refitted)
        sizes, errors = means(np.abs(capped - level.by_period[period]) + 0.01)
        spread = _follow(places, sizes, errors, rng)
        spreads = np.maximum(spread.by_period, sizes.min() / 2)

        noise = (standard - level.by_period[period]) / spreads[period]
        shares_of_noise = (rng.permutation(_SCENARIOS) + 0.5) / _SCENARIOS
        draws = np.quantile(noise, shares_of_noise, weights=weights, method="inverted_cdf")
        within = level.by_period + spreads * np.quantile(draws, TAILS)[:, None]
        aheads = np.vstack([np.outer(_AHEAD, np.ones(_SCENARIOS)), HORIZON * rng.random(_SCENARIOS)])
        # Errors that have been shrinking are not trusted to shrink much further.
        later = level.later(aheads) + np.maximum(spread.later(aheads), 0.8 * spreads[-1]) * draws
        ends = np.hstack([within, np.quantile(later, TAILS, axis=1)])

        low, high = np.quantile(standard, TAILS, weights=weights, method="inverted_cdf")
        steady = np.ptp(level.by_period) == np.ptp(spreads) == 0 or low == high
        factors = np.ones(ends.shape[1]) if steady else (ends[1] - ends[0]) / (high - low)
        #: A shift and a factor for each period, then for each of `_AHEAD`, then for an unknown later time.
        self._moves = np.array([np.zeros_like(factors) if steady else ends[0] - factors * low, factors])

    def move(self, ends: Floats, time: Floats) -> Floats:
        """A time of NaN stands for a later row."""
        moves = self._moves[:, np.where(np.isnan(time), -1, self._starts.searchsorted(time, "right"))]
        is_later = time > self._end
        for own, ahead in zip(moves, self._moves[:, -1 - len(_AHEAD) : -1], strict=True):
            own[is_later] = np.interp((time[is_later] - self._end) / self._span, _AHEAD, ahead)
        moved: Floats = moves[0] + moves[1] * ends
        return moved


def _follow(
    places: Floats, means: Floats, errors: Floats, rng: np.random.Generator, *, may_reset: bool = False
) -> _Course:
    """The shape that fits best for its complexity. If none fits, a random walk from the last period.

    With `may_reset`, the model has since been fitted on the last period, and may have learnt its level.
    """
    tried = [_ShapeFit(shape, penalty, places, means, errors) for shape, penalty in _shapes(places)]
    best = min(tried, key=lambda fit: fit.cost)
    if len(best.coefficients) == 1 and best.fits:
        return _Course(best.fitted, lambda ahead: np.full(ahead.shape, best.fitted[0]))
    # The variance of a random walk grows with time. Changes over longer stretches include any trend.
    lag = max(1, len(means) // 4)
    rate = np.mean((means[lag:] - means[:-lag]) ** 2 / (places[lag:] - places[:-lag]))
    shocks = rng.normal(size=_SCENARIOS)

    def walk(ahead: Floats) -> Floats:
        steps: Floats = shocks * np.sqrt(rate * (1 + ahead - places[-1]))
        return steps

    if may_reset and (not best.fits or len(best.coefficients) > 2):
        start = means.mean() + (means[-1] - means.mean()) * rng.random(_SCENARIOS)
        return _Course(means, lambda ahead: start + walk(ahead))
    if not best.fits:
        return _Course(means, lambda ahead: means[-1] + walk(ahead))
    drawn = rng.multivariate_normal(best.coefficients, best.covariance, _SCENARIOS, check_valid="ignore")
    # A random walk often looks like one step or bend, and what changed course once may do so again.
    walk_share = 0.5 if len(best.coefficients) > 2 else 0
    return _Course(
        best.fitted,
        lambda ahead: (_terms(best.shape, 1 + ahead) * drawn).sum(axis=-1) + walk_share * walk(ahead),
    )


def _shapes(places: Floats) -> Iterator[tuple[_Shape, float]]:
    """No change, a line, one step or one bend, each with what it must gain in chi-square to be chosen."""
    yield (lambda at: []), 0
    if len(places) > 1:
        yield (lambda at: [at]), 4
    for place in places[1:-2]:
        yield partial(_step, place), 10
        yield partial(_bend, place), 10


def _step(where: float, at: Floats) -> list[Floats]:
    """The period in which the step falls has a level of its own."""
    return [(at > where) * 1.0, (at == where) * 1.0]


def _bend(where: float, at: Floats) -> list[Floats]:
    return [at, np.maximum(at - where, 0)]


def _terms(shape: _Shape, at: Floats) -> Floats:
    return np.stack([np.ones(at.shape), *shape(at)], axis=-1)


class _ShapeFit:
    """Weighted least squares."""

    def __init__(self, shape: _Shape, penalty: float, places: Floats, means: Floats, errors: Floats) -> None:
        from scipy.special import chdtri

        terms = _terms(shape, places)
        inverse = np.linalg.pinv(terms / errors[:, None])
        self.shape, self.coefficients = shape, inverse @ (means / errors)
        self.covariance, self.fitted = inverse @ inverse.T, terms @ self.coefficients
        misfit, freedom = (((means - self.fitted) / errors) ** 2).sum(), len(means) - terms.shape[1]
        self.fits = freedom == 0 or bool(misfit <= chdtri(freedom, _MIN_PVALUE))
        self.cost = float(misfit + penalty)
