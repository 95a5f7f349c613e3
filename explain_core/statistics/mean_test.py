"""A test of a mean against 0 that keeps its level when the noise is skewed.

A few draws from skewed noise usually miss its long tail, so they show a small spread around a mean that is
off. `noise_shapes` learns from other rows by how much to stretch the t test's range for that. Skew that only
the sample itself shows gets Hall's correction.
"""

from typing import NamedTuple

import numpy as np

from paribus.explain_core.utils.arrays import Floats

ALPHA = 0.05
MIN_NEIGHBOURS = 10
#: A mean of numbers can be tested once this many outcomes differ from the commonest one.
MIN_OFF_MODE = 5
#: Until then, a neighbourhood is doubled, up to this size.
WIDEST = 640


class MeanEstimate(NamedTuple):
    """Means with their 95% ranges and two-sided p-values."""

    mean: Floats
    low: Floats
    high: Floats
    pvalue: Floats


class Tested(NamedTuple):
    """One effect, its 95% range and a two-sided p-value. The last three are NaN where no test can be made."""

    effect: float
    low: float = np.nan
    high: float = np.nan
    pvalue: float = np.nan


def mean_test(values: Floats, stretch: Floats, known_skew: Floats) -> MeanEstimate:
    """For each row of values, the more cautious of the stretched t test and Hall's. Constant rows get NaN.

    `stretch` has a factor per row, or two: for the range below the mean, and for the range above it.
    """
    size, mean = values.shape[1], values.mean(axis=1)
    centred = values - mean[:, None]
    spread = standard_deviations(centred)
    spread[spread == 0] = np.nan
    scaled = centred / spread[:, None]
    skew = np.einsum("ij,ij,ij->i", scaled, scaled, scaled) / size
    skew -= np.clip(skew, np.minimum(known_skew, 0), np.maximum(known_skew, 0))
    error, critical, lean = spread / np.sqrt(size), critical_t(size - 1), skew / (3 * np.sqrt(size))

    def before_hall(corrected: Floats) -> Floats:
        root = np.cbrt(1 + 3 * lean * (corrected - lean / 2))
        plain: Floats = 3 * (corrected - lean / 2) / (root**2 + root + 1)
        return plain

    # A stretch below 1 says that the sample overstates its spread, which holds for Hall's test too.
    below, above = np.broadcast_to(stretch, (2, len(mean)))
    low = mean - error * np.maximum(critical * below, before_hall(critical * np.minimum(below, 1)))
    high = mean - error * np.minimum(-critical * above, before_hall(-critical * np.minimum(above, 1)))
    t, side = mean / error, np.where(mean > 0, below, above)
    hall = t + lean * t**2 + lean**2 * t**3 / 3 + lean / 2
    statistic = np.minimum(np.abs(t) / side, np.abs(hall) / np.minimum(side, 1))
    return MeanEstimate(mean, low, high, t_pvalue(statistic, size - 1))


def standard_deviations(centred: Floats) -> Floats:
    """Of each row. Values are scaled first, since the square of a very large or small float is lost."""
    unit = np.abs(centred).max(axis=1)
    scaled = centred / np.where(unit > 0, unit, 1)[:, None]
    deviations: Floats = unit * np.sqrt(np.einsum("ij,ij->i", scaled, scaled) / (centred.shape[1] - 1))
    return deviations


def t_pvalue(t: Floats | float, freedom: float) -> Floats:
    """The two-sided p-value of Student's t."""
    from scipy.special import stdtr

    pvalue: Floats = 2 * stdtr(freedom, -np.abs(t))
    return pvalue


def critical_t(freedom: float) -> float:
    """The size of t at which a two-sided test at the level `ALPHA` rejects."""
    from scipy.special import stdtrit

    return float(stdtrit(freedom, 1 - ALPHA / 2))
