"""Outcomes that are mostly the same, as claims are 0. Rows that drew few jumps look less noisy than they are."""

import numpy as np

from paribus.explain_core.arrays import Floats, Positions
from paribus.explain_core.mean_test import FEWEST_OFF_MODE


def lump_variances(observed: Floats, residuals: Floats, rows: Positions, means: Floats) -> Floats | None:
    """The variances of these rows' outcomes if they have these means, or None if no value holds most of them.

    Such a mean comes from jumps off the common value, so the variance grows with its distance from that
    value. The rate is taken from these rows, or from all rows if these show too few jumps.
    """
    common = np.sort(observed[rows])[len(rows) // 2]
    jumps = np.count_nonzero(observed[rows] != common)
    if 2 * jumps >= len(rows):
        return None
    source = rows if jumps >= FEWEST_OFF_MODE else slice(None)
    height = np.nansum(np.abs(observed[source] - common))
    rate = np.nansum(residuals[source] ** 2) / height if height else np.inf
    variances: Floats = np.maximum(np.abs(means - common), 1e-300) * rate
    return variances
