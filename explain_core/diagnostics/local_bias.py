"""The neighbours' mean residual: its 95% range, and a test of it against 0."""

from typing import NamedTuple

import numpy as np

from paribus.explain_core.diagnostics.neighbourhoods import Neighbourhoods
from paribus.explain_core.statistics.mean_test import (
    ALPHA,
    MIN_NEIGHBOURS,
    MIN_OFF_MODE,
    WIDEST,
    mean_test,
)
from paribus.explain_core.statistics.poisson_binomial import EventCounts
from paribus.explain_core.utils.arrays import Floats, Mask, Positions


class Bias(NamedTuple):
    """A value per neighbourhood. The range and the p-value are NaN where no test can be made."""

    mean: Floats
    low: Floats
    high: Floats
    pvalue: Floats
    neighbours: Floats


def local_bias(here: Neighbourhoods) -> Bias:
    """Over each observation's k neighbours, or over more where nearly all have the same outcome."""
    if here.size < MIN_NEIGHBOURS:
        mean = here.context.residuals.differences[here.rows].sum(axis=1) / (here.size or np.nan)
        low, high, pvalue = np.full((3, len(here)), np.nan)
        return Bias(mean, low, high, pvalue, np.full(len(here), float(here.size)))
    if here.context.target.is_probability:
        return _of_counts(here.event_counts(here.size))
    bias, alike = _of_numbers(here, here.rows, here.size)
    which, size, widest = np.flatnonzero(alike), here.size, min(WIDEST, here.available)
    while len(which) and size < widest:
        size = min(2 * size, widest)
        wider, alike = _of_numbers(here, here.nearest(size, which), here.size)
        for figure, values in zip(bias, wider, strict=True):
            figure[which[~alike]] = values[~alike]
        which = which[alike]
    return bias


def bias_by_size(here: Neighbourhoods, sizes: Positions) -> Bias:
    """For one observation, over each of these numbers of neighbours, with no widening."""
    rows = here.nearest(int(sizes.max()))
    if not here.context.target.is_probability:
        return Bias(*np.hstack([_of_numbers(here, rows[:, :size], size)[0] for size in sizes]))
    inside = np.arange(rows.shape[1]) < sizes[:, None]
    events = (here.context.residuals.observed[rows] * inside).sum(axis=1)
    return _of_counts(EventCounts(here.context.residuals.probabilities[rows] * inside, events))


def are_constant(residuals: Floats, outcomes: Floats) -> Mask:
    """Whether each row's residuals differ by no more than rounding."""
    constant: Mask = np.ptp(residuals, axis=-1) <= 1e-12 * np.abs(outcomes).max(axis=-1)
    return constant


def _of_counts(counts: EventCounts) -> Bias:
    predicted = counts.expected / counts.sizes
    low, high = (counts.mean_after(shift) - predicted for shift in counts.shifts(1 - ALPHA))
    return Bias(counts.events / counts.sizes - predicted, low, high, counts.pvalue(), counts.sizes * 1.0)


def _of_numbers(here: Neighbourhoods, rows: Positions, k: int) -> tuple[Bias, Mask]:
    """Also tells where too few outcomes differ from the commonest one. `k` is the size before widening."""
    residuals, size = here.context.residuals, rows.shape[1]
    values, outcomes = residuals.differences[rows], np.sort(residuals.observed[rows], axis=1)
    alike = (outcomes != outcomes[:, [size // 2]]).sum(axis=1) < MIN_OFF_MODE
    mean, *test = mean_test(values, *here.context.noise_shapes.around(rows, k))
    low, high, pvalue = np.where(alike | are_constant(values, outcomes[:, [0, -1]]), np.nan, test)
    return Bias(mean, low, high, pvalue, np.full(len(rows), float(size))), alike
