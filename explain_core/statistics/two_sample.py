"""The book's two tests of the neighbours' residuals against all others.

Both work from the pooled residuals, sorted once, so their cost doesn't grow with the table.
"""

import math
from dataclasses import dataclass

import numpy as np

from paribus.explain_core.utils.arrays import Floats

_EXACT_BELOW = 10_000


@dataclass(frozen=True)
class Significance:
    """A test's result. Both are NaN if the test could not be made."""

    statistic: float = math.nan
    pvalue: float = math.nan


def kolmogorov_smirnov(near: Floats, pooled: Floats) -> Significance:
    """`pooled` is sorted, and includes `near`."""
    from scipy import special, stats

    n, m = len(near), len(pooled) - len(near)
    if not n or not m:
        return Significance()
    near = np.sort(near)
    # The distance between the two distributions peaks just before, or at, one of the neighbours.
    below = np.concatenate([near.searchsorted(near, "left"), near.searchsorted(near, "right")])
    all_below = np.concatenate([pooled.searchsorted(near, "left"), pooled.searchsorted(near, "right")])
    distance = float(np.abs(below / n - (all_below - below) / m).max())
    if n * m < _EXACT_BELOW:
        own = pooled.searchsorted(near) + np.arange(n) - near.searchsorted(near)
        return Significance(
            distance, float(stats.ks_2samp(near, np.delete(pooled, own), method="exact").pvalue)
        )
    return Significance(distance, float(special.kolmogorov(distance * math.sqrt(n * m / (n + m)))))


def wilcoxon(near: Floats, pooled: Floats, tie_sum: float) -> Significance:
    """The rank-sum test, by the normal approximation with tie and continuity corrections."""
    n, total = len(near), len(pooled)
    m = total - n
    if not n or not m:
        return Significance()
    ranks = (pooled.searchsorted(near, "left") + pooled.searchsorted(near, "right") + 1) / 2
    statistic = float(ranks.sum() - n * (n + 1) / 2)
    variance = n * m / 12 * (total + 1 - tie_sum / (total * (total - 1)))
    excess = abs(statistic - n * m / 2) - 0.5
    if excess <= 0 or variance <= 0:
        return Significance(statistic, 1.0)
    return Significance(statistic, math.erfc(excess / math.sqrt(2 * variance)))
