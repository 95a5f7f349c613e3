"""Outcomes that are mostly the same, as claims are 0. Rows with few jumps look quieter than they are."""

import numpy as np

from paribus.explain_core.statistics.mean_test import MIN_OFF_MODE
from paribus.explain_core.utils.arrays import Floats, Positions


def zero_inflated_variances(
    observed: Floats, residuals: Floats, rows: Positions, means: Floats
) -> Floats | None:
    """The variances of these rows' outcomes if they have these means, or None if no value holds most of them.

    Such a mean comes from jumps off the common value, so the variance grows with its distance from that
    value. The rate is that of all rows, or that of these if they show a higher one.
    """
    common = np.sort(observed[rows])[len(rows) // 2]
    jumps = np.count_nonzero(observed[rows] != common)
    if 2 * jumps >= len(rows):
        return None
    rate = _rate(observed - common, residuals)
    if jumps >= MIN_OFF_MODE:
        rate = max(rate, _rate(observed[rows] - common, residuals[rows]))
    variances: Floats = np.maximum(np.abs(means - common), 1e-300) * rate
    return variances


def _rate(jumps: Floats, residuals: Floats) -> float:
    height = np.nansum(np.abs(jumps))
    return float(np.nansum(residuals**2) / height) if height else np.inf
