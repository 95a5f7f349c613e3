"""The range for a classifier's probability, from the outcomes of its neighbours."""

from statistics import NormalDist

import numpy as np

from paribus.explain_core.diagnostics.interval.conformal import LEVEL, TAILS
from paribus.explain_core.diagnostics.interval.detail import allow_for_noisy_detail
from paribus.explain_core.diagnostics.neighbourhoods import MIN_FOR_INTERVAL, Neighbourhoods
from paribus.explain_core.diagnostics.prediction_errors import prediction_errors
from paribus.explain_core.statistics.errors import ProbabilityErrors
from paribus.explain_core.utils.arrays import Floats


def probability_intervals(neighbourhoods: Neighbourhoods) -> Floats:
    """The shifts of the neighbours' log-odds that their outcomes allow, applied to this prediction."""
    from scipy.special import expit, logit

    others, residuals, weights = (
        neighbourhoods.independent,
        neighbourhoods.context.residuals,
        neighbourhoods.context.sampling.weights,
    )
    size = min(max(neighbourhoods.k, MIN_FOR_INTERVAL), others.available)
    if weights is None:
        counts = others.event_counts(size)
        shifts, rates = np.array(counts.shifts(LEVEL, mid=True)), _wilson(counts.events, size)
    else:
        rows = others.nearest(size)
        shares = weights[rows] / weights[rows].sum(axis=1, keepdims=True)
        observed = np.clip((shares * residuals.observed[rows]).sum(axis=1), 0, 1)
        errors = prediction_errors(neighbourhoods.context)
        assert isinstance(errors, ProbabilityErrors)
        effective = errors.weighted_events.effective_sizes(rows, observed)
        rates = _jeffreys(effective * observed, effective)
        shifts = np.array([_shift_to(rate, logit(residuals.probabilities[rows]), shares) for rate in rates])
    ends = expit(logit(residuals.clip_probabilities(neighbourhoods.predictions)) + shifts)
    return allow_for_noisy_detail(neighbourhoods, ends, rates)


def _shift_to(rates: Floats, log_odds: Floats, shares: Floats) -> Floats:
    """What to add to each row of log-odds so that its weighted mean probability is that rate."""
    from scipy.special import expit

    shifts = np.zeros(len(rates))
    for step in 32 / 2 ** np.arange(24):
        shifts += step * np.sign(rates - (shares * expit(log_odds + shifts[:, None])).sum(axis=1))
    return np.select([rates <= 0, rates >= 1], [-np.inf, np.inf], shifts)


def _wilson(events: Floats, size: int) -> Floats:
    z = NormalDist().inv_cdf(TAILS[1])
    margin = z * np.sqrt(events * (size - events) / size + z**2 / 4)
    rates: Floats = np.clip((events + z**2 / 2 + np.array([-margin, margin])) / (size + z**2), 0, 1)
    return rates


def _jeffreys(events: Floats, size: Floats) -> Floats:
    """A range for a rate, from counts that need not be whole."""
    from scipy.special import betaincinv

    low, high = (betaincinv(events + 0.5, size - events + 0.5, tail) for tail in TAILS)
    return np.array([np.where(events > 0, low, 0), np.where(size - events > 1e-9, high, 1)])
