"""The mean residual of an observation's independent neighbours: its 95% range, and a test of it against 0."""

from typing import NamedTuple

import numpy as np

from paribus.explain_core.diagnostics.neighbourhoods import Neighbourhoods
from paribus.explain_core.diagnostics.prediction_errors import prediction_errors
from paribus.explain_core.statistics.errors import NumberErrors, count_test
from paribus.explain_core.statistics.mean_test import MIN_NEIGHBOURS, WIDEST
from paribus.explain_core.statistics.poisson_binomial import EventCounts
from paribus.explain_core.utils.arrays import Floats, Positions


class LocalBias(NamedTuple):
    """A value per neighbourhood. The range and the p-value are NaN where no test can be made."""

    mean: Floats
    low: Floats
    high: Floats
    pvalue: Floats
    neighbours: Floats


def local_bias(neighbourhoods: Neighbourhoods) -> LocalBias:
    """Over each observation's k neighbours, or over more where nearly all have the same outcome."""
    near, errors = neighbourhoods.independent, prediction_errors(neighbourhoods.context)
    sizes = np.full(len(near), float(near.size))
    if near.size < MIN_NEIGHBOURS:
        mean, low, high, pvalue = np.full((4, len(near)), np.nan)
        if near.size:
            mean = errors.mean(errors.residuals.differences, near.rows)
        return LocalBias(mean, low, high, pvalue, sizes)
    if near.context.target.is_probability and not errors.is_weighted:
        return LocalBias(*count_test(near.event_counts(near.size)), sizes)  # the interval shares these counts
    bias = LocalBias(*errors.test_each(near.rows), sizes)
    if isinstance(errors, NumberErrors):
        _widen(near, errors, bias)
    return bias


def _widen(near: Neighbourhoods, errors: NumberErrors, bias: LocalBias) -> None:
    """Double each neighbourhood whose outcomes are too alike to test, and put its result into `bias`."""
    which = np.flatnonzero(errors.are_too_alike(near.rows))
    size, widest = near.size, min(WIDEST, near.available)
    while len(which) and size < widest:
        size = min(2 * size, widest)
        rows = near.nearest(size, which)
        alike = errors.are_too_alike(rows)
        wider = LocalBias(*errors.test_each(rows[~alike], near.size), np.full((~alike).sum(), float(size)))
        for figure, values in zip(bias, wider, strict=True):
            figure[which[~alike]] = values
        which = which[alike]


def bias_by_size(neighbourhoods: Neighbourhoods, sizes: Positions) -> LocalBias:
    """For one observation, over each of these numbers of neighbours, with no widening."""
    rows, errors = (
        neighbourhoods.independent.nearest(int(sizes.max())),
        prediction_errors(neighbourhoods.context),
    )
    if not neighbourhoods.context.target.is_probability or errors.is_weighted:
        mean, low, high, pvalue = np.hstack([errors.test_each(rows[:, :size]) for size in sizes])
        return LocalBias(mean, low, high, pvalue, sizes * 1.0)
    # One padded call is several times quicker than a call for each size.
    inside = np.arange(rows.shape[1]) < sizes[:, None]
    events = (errors.residuals.observed[rows] * inside).sum(axis=1)
    counts = EventCounts(errors.residuals.probabilities[rows] * inside, events)
    return LocalBias(*count_test(counts), sizes * 1.0)
