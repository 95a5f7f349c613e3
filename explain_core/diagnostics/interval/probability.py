"""The range for a classifier's probability, from the outcomes of its neighbours."""

from statistics import NormalDist

import numpy as np

from paribus.explain_core.diagnostics.interval.conformal import LEVEL, TAILS
from paribus.explain_core.diagnostics.interval.detail import allow_for_noisy_detail
from paribus.explain_core.diagnostics.neighbourhoods import MIN_FOR_INTERVAL, Neighbourhoods
from paribus.explain_core.utils.arrays import Floats


def probability_intervals(here: Neighbourhoods) -> Floats:
    """The shifts of the neighbours' log-odds that their outcomes allow, applied to this prediction."""
    from scipy.special import expit, logit

    others, residuals, weights = here.independent, here.context.residuals, here.context.sampling.weights
    size = min(max(here.k, MIN_FOR_INTERVAL), others.available)
    if weights is None:
        counts = others.event_counts(size)
        shifts, rates = np.array(counts.shifts(LEVEL, mid=True)), _wilson(counts.events, size)
    else:
        rows = others.nearest(size)
        shares = weights[rows] / weights[rows].sum(axis=1, keepdims=True)
        effective = 1 / (shares**2).sum(axis=1)
        rates = _jeffreys(effective * (shares * residuals.observed[rows]).sum(axis=1), effective)
        shifts = logit(rates) - logit((shares * residuals.probabilities[rows]).sum(axis=1))
    ends = expit(logit(residuals.clip_probabilities(here.predictions)) + shifts)
    return allow_for_noisy_detail(here, ends, rates)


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
