"""A local 90% range: for the outcome of a regression, and for a classifier's probability."""

import numpy as np

from paribus.explain_core.arrays import Floats
from paribus.explain_core.localities import FEWEST_FOR_INTERVAL, Localities

LEVEL = 0.9


def why_no_interval(here: Localities) -> str | None:
    if here.why_no_evidence or here.available >= FEWEST_FOR_INTERVAL:
        return here.why_no_evidence
    return f"A 90% range takes {FEWEST_FOR_INTERVAL} other rows with an outcome, not {here.available}."


def intervals(here: Localities) -> tuple[Floats, Floats]:
    """The lower and upper ends; NaN if `why_no_interval` has a reason."""
    if why_no_interval(here):
        return np.full(len(here), np.nan), np.full(len(here), np.nan)
    size = max(here.size, FEWEST_FOR_INTERVAL)
    return _of_chance(here, size) if here.explainer.target.is_probability else _of_outcome(here, size)


def _of_outcome(here: Localities, size: int) -> tuple[Floats, Floats]:
    """A new residual is as likely to fall into any of the size + 1 gaps between the neighbours'."""
    residuals = here.explainer.residuals
    ascending = np.sort(residuals.differences[here.nearest(size)], axis=1)
    outside = (size + 1) // (FEWEST_FOR_INTERVAL + 1)
    # Counts and amounts stop at zero.
    floor = here.explainer.cache.get("floor", lambda: 0.0 if np.nanmin(residuals.observed) == 0 else -np.inf)
    low, high = np.maximum(here.predictions + ascending[:, [outside - 1, -outside]].T, floor)
    return low, high


def _of_chance(here: Localities, size: int) -> tuple[Floats, Floats]:
    """The shifts of the neighbours' log-odds that their outcomes allow, applied to this prediction."""
    from scipy.special import expit, logit

    down, up = here.event_counts(size).shifts(LEVEL, mid=True)
    own = logit(here.unsure(here.predictions))
    return expit(own + down), expit(own + up)
