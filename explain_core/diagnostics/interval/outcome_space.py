"""What an outcome can be, as far as the observed ones show it: bounded, or in whole steps."""

import numpy as np

from paribus.explain_core.utils.arrays import Floats

_MIN_TIES = 5
_MIN_TIED_SHARE = 0.02


class OutcomeSpace:
    """A sample's extremes are no bounds by themselves. A bound is 0, 1, 100, or where outcomes pile up."""

    def __init__(self, observed: Floats, predicted: Floats) -> None:
        observed = cap_outliers(observed)
        values, counts = np.unique(observed, return_counts=True)
        tied = counts >= max(_MIN_TIES, _MIN_TIED_SHARE * len(observed))
        #: Whether many outcomes are equal.
        self.has_ties = bool(counts[tied].sum() > 0.1 * len(observed))
        #: The distance between possible outcomes, or 0 if there is none.
        self.step = _step(values, len(observed))
        self._origin = 0.0 if self.step == 1 and values[0] % 1 == 0 else values[0]
        self.floor = values[0] if tied[0] else 0.0 if values[0] >= 0 else -np.inf
        self.ceiling = values[-1] if tied[-1] else _round_ceiling(observed)

        # A row that is predicted past a bound may be unlike all that were observed. So the bound is lifted,
        # unless reference rows were predicted past it too, or outcomes are often 0 or skewed towards it.
        often_zero = bool(values[0] == 0 and tied[0])
        is_skewed = values[0] >= 0 and np.quantile(observed, 0.99) > 2.5 * np.median(observed)
        at_zero = 0.0 if often_zero or is_skewed else -np.inf
        self._firm_floor = self.floor if predicted.min() < self.floor else at_zero
        self._firm_ceiling = self.ceiling if predicted.max() > self.ceiling else np.inf

        self.varies = len(values) > 1
        #: Whether the outcome is a count, or an amount that is often 0.
        self.is_count_like = self.varies and (
            often_zero or (self.step == 1 and (values[0] == 0 or _varies_like_counts(observed, predicted)))
        )

    def snap(self, ends: Floats, predicted: Floats | None = None) -> Floats:
        """The nearest possible outcomes, for rows with these predictions if they are given."""
        if self.step:
            ends = self._origin + self.step * np.round((ends - self._origin) / self.step)
        if predicted is None:
            return np.clip(ends, self.floor, self.ceiling)
        floors = np.where(predicted < self.floor, self._firm_floor, self.floor)
        ceilings = np.where(predicted > self.ceiling, self._firm_ceiling, self.ceiling)
        return np.clip(ends, floors, ceilings) + 0.0  # never −0

    def rounding_to(self, observed: Floats) -> tuple[Floats, Floats]:
        """The least and the most that `snap` turns into each outcome."""
        return (
            np.where(observed <= self.floor, -np.inf, observed - self.step / 2),
            np.where(observed >= self.ceiling, np.inf, observed + self.step / 2),
        )


def cap_outliers(values: Floats) -> Floats:
    """Brings a lone lowest or highest value that is far from all others, as −999 among wages, to the next."""
    lowest, low, high, highest = np.sort(values)[[0, 1, -2, -1]]
    reach = 10 * (high - low) or np.inf
    return np.clip(
        values, low if low - lowest > reach else lowest, high if highest - high > reach else highest
    )


def _step(values: Floats, rows: int) -> float:
    """Any step that repeated values share, such as half a star. Otherwise only whole numbers count."""
    if 2 < len(values) <= rows / 2:
        step = np.diff(values).min()
        steps = (values - values[0]) / step
        if steps[-1] < 1e6 and np.abs(steps - steps.round()).max() < 1e-6:
            return float(step)
    return float((values == values.round()).all() and np.abs(values).max() < 1e12)


def _round_ceiling(observed: Floats) -> float:
    """Shares and percentages come close to 1 or 100 without passing it."""
    high = np.sort(observed)[-max(_MIN_TIES, len(observed) // 50)]
    for ceiling in 1.0, 100.0:
        if observed.min() >= 0 and high >= 0.95 * ceiling and observed.max() <= ceiling:
            return ceiling
    return np.inf


def _varies_like_counts(observed: Floats, predicted: Floats) -> bool:
    """A count's variance is near its mean, which tells it from a rating or a price."""
    return bool(observed.min() >= 0 and 0.7 < np.mean((observed - predicted) ** 2) / observed.mean() < 3)
