"""Means and shares of rows that have weights and may share groups, with 95% ranges."""

from typing import NamedTuple, Self

import numpy as np

from paribus.explain_core.statistics.descriptive import kish_size
from paribus.explain_core.statistics.errors import PredictionErrors
from paribus.explain_core.statistics.errors.base import grouped_variance
from paribus.explain_core.statistics.mean_test import critical_t
from paribus.explain_core.statistics.weighted_events import share_test
from paribus.explain_core.utils.arrays import Floats, Mask, Positions, magnitude


class Bounded(NamedTuple):
    """A figure and its 95% range. NaN stands for what the rows can't tell."""

    value: float = np.nan
    low: float = np.nan
    high: float = np.nan


class WeightedRows:
    """Methods take a value for each of these rows.

    >>> rows = WeightedRows(np.array([1.0, 1.0, 2.0]))
    >>> rows.mean(np.array([0.0, 4.0, 1.0]))
    1.5
    """

    def __init__(self, weights: Floats, groups: Positions | None = None) -> None:
        self.weights, self.groups = weights, groups

    @classmethod
    def of(cls, errors: PredictionErrors, rows: Positions) -> Self:
        return cls(errors.weights[rows], None if errors.groups is None else errors.groups[rows])

    def __len__(self) -> int:
        return len(self.weights)

    def where(self, kept: Mask) -> Self:
        return type(self)(self.weights[kept], None if self.groups is None else self.groups[kept])

    def mean(self, values: Floats | Mask) -> float:
        return float(self.weights @ values / self.weights.sum())

    def quantile(self, values: Floats, level: float) -> float:
        return float(np.quantile(values, level, weights=self.weights, method="inverted_cdf"))

    def standard_error(self, values: Floats) -> tuple[float, float]:
        """That of the mean, and its degrees of freedom. Groups never make it smaller."""
        centred = self.weights * (values - self.mean(values))
        unit, freedom = magnitude(centred), len(self) - 1.0
        variance = float(np.sum((centred / unit) ** 2)) * len(self) / max(freedom, 1)
        if self.groups is not None:
            grouped, freedom = grouped_variance(centred / unit, self.weights, self.groups)
            variance = max(variance, grouped)
        return (unit * np.sqrt(variance) / self.weights.sum() if freedom >= 1 else np.nan), freedom

    def margin(self, values: Floats) -> float:
        """Half the width of the mean's range. For another statistic, pass each row's influence on it."""
        error, freedom = self.standard_error(values)
        return float(error * critical_t(freedom))

    def design_effect(self, values: Floats) -> float:
        """By how much the groups multiply the variance of the mean. NaN for a single group."""
        if self.groups is None:
            return 1.0
        plain = WeightedRows(self.weights).margin(values)
        grouped = self.margin(values)
        return (grouped / plain) ** 2 if plain else grouped + 1

    def share(self, hits: Mask) -> Bounded:
        """With Clopper and Pearson's range, for as many independent rows as would tell the same."""
        if not len(self):
            return Bounded()
        share, size = self.mean(hits), kish_size(self.weights)
        if hits.any() and not hits.all():
            size = np.minimum(
                size, share * (1 - share) * (critical_t(len(self) - 1) / self.margin(hits * 1.0)) ** 2
            )
        elif self.groups is not None:
            size = kish_size(np.bincount(self.groups, self.weights))
        _, low, high, _ = np.ravel(share_test(np.array([share]), np.zeros(1), np.array([size]))).tolist()
        return Bounded(min(share, 1.0), low, high)


def around(value: float, log_margin: float) -> Bounded:
    """A positive figure, from the margin of its logarithm."""
    factor = float(np.exp(np.minimum(log_margin, 50)))
    return Bounded(value, value / factor, value * factor)


def ratio_of(top: Bounded, bottom: Bounded) -> Bounded:
    """The ratio of two independent shares, by Donner and Zou's method of variance estimates recovery."""
    if not bottom.value > 0:
        return Bounded()
    ratio = top.value / bottom.value
    if not top.value:
        return Bounded(0.0, 0.0, top.high / bottom.value)
    down = np.hypot(np.log(top.value / top.low), np.log(bottom.high / bottom.value))
    up = np.hypot(np.log(top.high / top.value), np.log(bottom.value / bottom.low))
    return Bounded(ratio, ratio * float(np.exp(-down)), ratio * float(np.exp(up)))
