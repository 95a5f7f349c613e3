"""How the residuals' level and spread move over time, and where that leaves later rows."""

import numpy as np

from paribus.explain_core.diagnostics.interval.conformal import TAILS
from paribus.explain_core.utils.arrays import Floats, Positions

#: Later rows are taken to follow within this share of the reference period.
HORIZON = 0.5
_MAX_PERIODS = 12
_MIN_ROWS = 25
_SCENARIOS = 2000
_MAX_VALUE = 3.0


class Forecast:
    """Moves a range that holds over the whole reference period to one part of it, or to later rows.

    It works on residuals in units of their own range, which therefore runs from about −1 to 1.
    """

    def __init__(self, standard: Floats, time: Floats, weights: Floats, size: float) -> None:
        periods = int(np.clip(len(time) // _MIN_ROWS, 2, _MAX_PERIODS))
        starts = np.unique(np.sort(time)[np.arange(periods) * len(time) // periods])
        self._starts, period = starts[1:], starts[1:].searchsorted(time, "right")
        shares = np.bincount(period, weights) / weights.sum()
        places = (np.bincount(period).cumsum() - np.bincount(period) / 2) / len(time)

        def means(values: Floats) -> tuple[Floats, Floats]:
            """Each period's mean, and its standard error."""
            mean = np.bincount(period, weights * values) / np.bincount(period, weights)
            variance = np.average((values - mean[period]) ** 2, weights=weights)
            return mean, np.sqrt(variance / (size * shares)) + 1e-9

        rng = np.random.default_rng(0)
        capped = np.clip(standard, -_MAX_VALUE, _MAX_VALUE)
        levels, later_levels = _follow(places, *means(capped), rng)
        sizes, errors = means(np.abs(capped - levels[period]) + 0.01)
        spreads, later_spreads = map(np.exp, _follow(places, np.log(sizes), errors / sizes.mean(), rng))

        noise = (standard - levels[period]) / spreads[period]
        shares_of_noise = (rng.permutation(_SCENARIOS) + 0.5) / _SCENARIOS
        draws = np.quantile(noise, shares_of_noise, weights=weights, method="inverted_cdf")
        within = levels + spreads * np.quantile(draws, TAILS)[:, None]
        ends = np.column_stack([within, np.quantile(later_levels + later_spreads * draws, TAILS)])
        low, high = np.quantile(standard, TAILS, weights=weights, method="inverted_cdf")
        steady = np.ptp(levels) == np.ptp(spreads) == 0 or low == high
        self._factors = np.ones(ends.shape[1]) if steady else (ends[1] - ends[0]) / (high - low)
        self._shifts = np.zeros(ends.shape[1]) if steady else ends[0] - self._factors * low

    def move(self, ends: Floats, time: Floats) -> Floats:
        """A time of NaN stands for a later row."""
        period: Positions = np.where(np.isnan(time), -1, self._starts.searchsorted(time, "right"))
        return self._shifts[period] + self._factors[period] * ends


def _follow(places: Floats, means: Floats, errors: Floats, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """The value in each period, and a sample of what it may be later.

    The simplest account that fits is taken: no change, a straight line, or wandering on from the last period.
    """
    from scipy.special import chdtri

    precisions = errors**-2
    middle, mean = (np.average(one, weights=precisions) for one in (places, means))
    information = (precisions * (places - middle) ** 2).sum() + 1e-12
    slope = (precisions * (places - middle) * means).sum() / information
    line = mean + slope * (places - middle)
    ahead = 1 + HORIZON * rng.random(_SCENARIOS)
    if len(means) > 2 and (precisions * (means - line) ** 2).sum() > chdtri(len(means) - 2, 0.01):
        # The variance of a random walk grows with time. Changes over longer stretches include any trend.
        lag = max(1, len(means) // 4)
        rate = np.mean((means[lag:] - means[:-lag]) ** 2 / (places[lag:] - places[:-lag]))
        return means, means[-1] + rng.normal(size=_SCENARIOS) * np.sqrt(rate * (ahead - places[-1]))
    if slope**2 * information > 4:
        return line, mean + rng.normal(slope, information**-0.5, _SCENARIOS) * (ahead - middle)
    return np.full(len(means), mean), np.full(_SCENARIOS, mean)
