"""The range for the expected value of a count, or of an amount that is often 0."""

from typing import NamedTuple

import numpy as np

from paribus.explain_core.context import Context, once_per_context
from paribus.explain_core.diagnostics.interval.conformal import TAILS
from paribus.explain_core.diagnostics.interval.detail import allow_for_noisy_detail
from paribus.explain_core.diagnostics.interval.outcome import outcome_space
from paribus.explain_core.diagnostics.interval.outcome_space import cap_outliers
from paribus.explain_core.diagnostics.neighbourhoods import MIN_FOR_INTERVAL, Neighbourhoods
from paribus.explain_core.diagnostics.prediction_errors import prediction_errors
from paribus.explain_core.statistics.mean_test import WIDEST
from paribus.explain_core.utils.arrays import Floats

#: Neighbourhoods grow until they can be expected to hold this many outcomes above 0.
_MIN_POSITIVE = 10


class _Amounts(NamedTuple):
    """Every reference row's values, in units of the mean outcome."""

    unit: float
    observed: Floats
    predicted: Floats
    weights: Floats
    #: A weighted total's variance over its mean. For Poisson counts, that is the size of one event.
    dispersion: float
    share_positive: float


def has_mean_interval(context: Context) -> bool:
    if context.target.task != "regression" or context.why_no_evidence:
        return False
    space = outcome_space(context)
    return space.is_count_like or (context.target.per_unit and space.floor >= 0 and space.varies)


def mean_intervals(neighbourhoods: Neighbourhoods) -> Floats:
    """The ratios of actual to predicted that the neighbours' total allows, applied to this prediction.

    The total is taken as a Poisson number of events of equal size, and given Jeffreys' interval.
    """
    from scipy.special import gammaincinv

    amounts = _amounts(neighbourhoods.context)
    enough = min(round(_MIN_POSITIVE / amounts.share_positive), WIDEST)
    rows = neighbourhoods.independent.nearest(max(neighbourhoods.k, MIN_FOR_INTERVAL, enough))
    weights, observed, predicted = amounts.weights[rows], amounts.observed[rows], amounts.predicted[rows]
    actual, expected = (weights * observed).sum(axis=1), (weights * predicted).sum(axis=1)
    misses = weights * (observed - predicted * (actual / expected)[:, None])
    # A few neighbours usually miss the largest amounts, so the table's dispersion is the least that is used.
    dispersion = np.maximum((misses**2).sum(axis=1) / np.maximum(actual, 1e-300), amounts.dispersion)
    totals = dispersion * gammaincinv(actual / dispersion + 0.5, np.array(TAILS)[:, None])
    totals[0, actual == 0] = 0
    ends = _positive(neighbourhoods.predictions / amounts.unit) * totals / expected
    return amounts.unit * allow_for_noisy_detail(neighbourhoods, ends, totals / weights.sum(axis=1))


@once_per_context
def _amounts(context: Context) -> _Amounts:
    known, weights = context.residuals.known, prediction_errors(context).weights
    observed = np.zeros(len(known))
    observed[known] = np.maximum(cap_outliers(context.residuals.observed[known]), 0)
    unit = float(observed[known].mean())
    observed, predicted = observed / unit, _positive(context.residuals.predicted / unit)
    actual, expected = (weights * observed)[known], (weights * predicted)[known]
    dispersion = ((actual - expected * actual.sum() / expected.sum()) ** 2).sum() / actual.sum()
    return _Amounts(unit, observed, predicted, weights, max(dispersion, 1e-12), (actual > 0).mean())


def _positive(predicted: Floats) -> Floats:
    """No ratio corrects a prediction of 0 or less, so it is read as a small share of the mean outcome."""
    return np.where(predicted > 0, predicted, 0.05)
