"""Allows for models whose differences between similar rows are partly noise, as a forest's often are."""

import numpy as np

from paribus.explain_core.context import Context, once_per_context
from paribus.explain_core.diagnostics.baseline import baseline
from paribus.explain_core.diagnostics.neighbourhoods import Neighbourhoods
from paribus.explain_core.neighbours import Metric
from paribus.explain_core.statistics.poisson_binomial import EventCounts
from paribus.explain_core.utils.arrays import Floats, magnitude

_NEIGHBOURS = 50


def allow_for_noisy_detail(neighbourhoods: Neighbourhoods, ends: Floats, of_neighbours: Floats) -> Floats:
    """Extends a range towards that of the neighbours' own mean; all the way once half the detail is noise."""
    pull = min(1.0, 2 * _share_of_noise(neighbourhoods.context, neighbourhoods.metric))
    widest = np.array([np.minimum(ends[0], of_neighbours[0]), np.maximum(ends[1], of_neighbours[1])])
    extended: Floats = ends + pull * (widest - ends)
    return extended


@once_per_context
def _share_of_noise(context: Context, metric: Metric) -> float:
    """The share of the model's differences between similar rows that their outcomes clearly don't confirm.

    It is minus the slope of residuals on predictions within typical neighbourhoods, each adjusted to fit its
    own outcomes: 0 for a model that is right up to such adjustments, and 1 if its details are pure noise.
    """
    residuals, groups = context.residuals, context.sampling.groups
    rows = baseline(context, metric, _NEIGHBOURS).rows[:, :_NEIGHBOURS]
    outcomes = residuals.observed[rows]
    if context.target.is_probability:
        fitted = EventCounts(residuals.probabilities[rows], outcomes.sum(axis=1)).centred
    else:
        unit = magnitude(outcomes)
        outcomes, fitted = outcomes / unit, residuals.predicted[rows] / unit
        fitted = fitted + (outcomes - fitted).mean(axis=1, keepdims=True)
    departures = fitted - fitted.mean(axis=1, keepdims=True)
    products = departures * (fitted - outcomes)
    # Neighbourhoods overlap, so the standard error counts each row or group once.
    error = np.linalg.norm(np.bincount((rows if groups is None else groups[rows]).ravel(), products.ravel()))
    return float(products.sum() / (departures**2).sum()) if products.sum() > 2 * error + 1e-12 else 0.0
