"""A local 90% range: for the outcome of a regression, and for a classifier's probability."""

from statistics import NormalDist

import numpy as np

from paribus.explain_core.context import Context, once_per_context
from paribus.explain_core.diagnostics.baseline import baseline
from paribus.explain_core.diagnostics.neighbourhoods import MIN_FOR_INTERVAL, Neighbourhoods
from paribus.explain_core.neighbours import Metric
from paribus.explain_core.statistics.poisson_binomial import EventCounts
from paribus.explain_core.utils.arrays import Floats

LEVEL = 0.9
#: Enough neighbours to find the tails of the noise with. More would blur how it changes from place to place.
_ENOUGH = 50


def why_no_interval(here: Neighbourhoods) -> str | None:
    if here.context.why_no_evidence or here.available >= MIN_FOR_INTERVAL:
        return here.context.why_no_evidence
    return f"A 90% range takes {MIN_FOR_INTERVAL} other rows with an outcome, not {here.available}."


def intervals(here: Neighbourhoods) -> tuple[Floats, Floats]:
    """The lower and upper ends; NaN if `why_no_interval` has a reason."""
    if why_no_interval(here):
        return np.full(len(here), np.nan), np.full(len(here), np.nan)
    size = max(here.size, MIN_FOR_INTERVAL)
    return _of_chance(here, size) if here.context.target.is_probability else _of_outcome(here, size)


def _of_outcome(here: Neighbourhoods, size: int) -> tuple[Floats, Floats]:
    """A new residual is as likely to fall into any of the size + 1 gaps between the neighbours'."""
    residuals = here.context.residuals
    size = min(size, max(_ENOUGH, len(here.context.outcome_search.candidates) // 100))
    ascending = np.sort(residuals.differences[here.nearest(size)], axis=1)
    outside = (size + 1) // (MIN_FOR_INTERVAL + 1)
    # Counts and amounts stop at zero.
    floor = _floor(here.context)
    low, high = np.maximum(here.predictions + ascending[:, [outside - 1, -outside]].T, floor)
    return low, high


@once_per_context
def _floor(context: Context) -> float:
    return 0.0 if np.nanmin(context.residuals.observed) == 0 else -np.inf


def _of_chance(here: Neighbourhoods, size: int) -> tuple[Floats, Floats]:
    """The shifts of the neighbours' log-odds that their outcomes allow, applied to this prediction."""
    from scipy.special import expit, logit

    counts = here.event_counts(size)
    low, high = expit(
        logit(here.context.residuals.clip_probabilities(here.predictions))
        + np.array(counts.shifts(LEVEL, mid=True))
    )
    # Where a model's fine distinctions are noise, the truth lies towards the neighbours' own event rate.
    pull = min(1.0, 2 * _unearned(here.context, here.metric))
    least, most = _wilson(counts.events, size)
    return low - pull * np.maximum(low - least, 0), high + pull * np.maximum(most - high, 0)


@once_per_context
def _unearned(context: Context, metric: Metric) -> float:
    """The share of the model's differences between similar rows that their outcomes clearly don't bear out.

    It is minus the slope of residuals on predictions within typical neighbourhoods, each shifted to fit its
    own outcomes: 0 for a model that is right up to such shifts, and 1 for one whose details are pure noise.
    """
    rows = baseline(context, metric, _ENOUGH).rows[:, :_ENOUGH]
    outcomes = context.residuals.observed[rows]
    chances = EventCounts(context.residuals.probabilities[rows], outcomes.sum(axis=1)).centred
    departures = chances - chances.mean(axis=1, keepdims=True)
    products = departures * (chances - outcomes)
    # Neighbourhoods overlap, so the standard error counts each row once.
    error = np.linalg.norm(np.bincount(rows.ravel(), products.ravel()))
    return float(products.sum() / (departures**2).sum()) if products.sum() > 2 * error + 1e-9 else 0.0


def _wilson(events: Floats, size: int) -> tuple[Floats, Floats]:
    z = NormalDist().inv_cdf(0.5 + LEVEL / 2)
    margin = z * np.sqrt(events * (size - events) / size + z**2 / 4)
    least, most = np.clip((events + z**2 / 2 + np.array([-margin, margin])) / (size + z**2), 0, 1)
    return least, most
