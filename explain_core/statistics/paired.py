"""A paired test of two models' squared errors on the same rows."""

import numpy as np
from scipy.special import stdtr, stdtrit

from paribus.explain_core.models.residuals import Residuals
from paribus.explain_core.statistics.mean_test import ALPHA, MIN_NEIGHBOURS, mean_test
from paribus.explain_core.statistics.noise_shapes import NoiseShapes
from paribus.explain_core.statistics.zero_inflation import zero_inflated_variances
from paribus.explain_core.utils.arrays import Floats, Positions


def paired_test(
    residuals: Residuals,
    shapes: NoiseShapes,
    is_probability: bool,
    rows: Positions,
    rival: Floats,
    rivals: int,
) -> tuple[float, float, float, float]:
    """The rival's mean extra loss, its range and a two-sided p-value, allowing for the number of `rivals`."""
    size = len(rows)
    observed, predicted = residuals.observed[rows], residuals.predicted[rows]
    gap, middle = predicted - rival, (predicted + rival) / 2
    extra = 2 * gap * (observed - middle)
    mean = float(extra.mean())
    if size < MIN_NEIGHBOURS:
        return mean, np.nan, np.nan, np.nan
    if np.abs(gap).max() <= 1e-6 * np.abs(observed - middle).mean() + 1e-12 * np.abs(middle).max():
        return mean, mean, mean, 1.0
    noise = _noise_if_tied(residuals, is_probability, rows, middle)
    if noise is not None:
        tied = np.sum(4 * gap[gap != 0] ** 2 * noise[gap != 0]) / size
        error = np.sqrt(max(extra.var(ddof=1), tied) / size)
        margin = error * stdtrit(size - 1, 1 - ALPHA / 2)
        low, high, pvalue = mean - margin, mean + margin, 2 * stdtr(size - 1, -abs(mean) / (error or 1e-300))
    elif np.ptp(extra) <= 1e-9 * abs(mean):
        return mean, mean, mean, 0.0
    else:
        stretch, _ = shapes.around(rows[None], size)
        _, low, high, pvalue = np.ravel(mean_test(extra[None], stretch.max(axis=0), np.zeros(1)))
    wider = stdtrit(size - 1, 1 - ALPHA / 2 / rivals) / stdtrit(size - 1, 1 - ALPHA / 2)
    below, above = float(wider * (mean - low)), float(wider * (high - mean))
    return mean, mean - below, mean + above, min(1.0, rivals * float(pvalue))


def _noise_if_tied(
    residuals: Residuals, is_probability: bool, rows: Positions, middle: Floats
) -> Floats | None:
    """Models tie if the truth lies midway. That says how noisy rare events are, even where none was seen."""
    if is_probability:
        return middle * (1 - middle)
    return zero_inflated_variances(residuals.observed, residuals.differences, rows, middle)
