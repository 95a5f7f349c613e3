"""The 90% range: for the outcome of a regression, and for a classifier's probability."""

import numpy as np

from paribus.explain_core.diagnostics.interval.mean import has_mean_interval, mean_intervals
from paribus.explain_core.diagnostics.interval.outcome import outcome_intervals
from paribus.explain_core.diagnostics.interval.probability import probability_intervals
from paribus.explain_core.diagnostics.interval.wording import interval_meaning, interval_remarks
from paribus.explain_core.diagnostics.neighbourhoods import MIN_FOR_INTERVAL, Neighbourhoods
from paribus.explain_core.utils.arrays import Floats

__all__ = [
    "has_mean_interval",
    "interval_meaning",
    "interval_remarks",
    "intervals",
    "mean_columns",
    "mean_intervals",
    "why_no_interval",
]

#: With fewer, ranges cover under 85% of new groups if most of the noise is between groups.
_MIN_GROUPS = 6


def why_no_interval(here: Neighbourhoods) -> str | None:
    if here.context.why_no_evidence:
        return here.context.why_no_evidence
    if here.available < MIN_FOR_INTERVAL:
        return f"A 90% range takes {MIN_FOR_INTERVAL} other rows with an outcome, not {here.available}."
    if (groups := here.independent.available) < _MIN_GROUPS:
        return f"A 90% range takes {_MIN_GROUPS} other groups with an outcome, not {groups}."
    return None


def intervals(here: Neighbourhoods) -> tuple[Floats, Floats]:
    """The lower and upper ends; NaN if `why_no_interval` has a reason."""
    if why_no_interval(here):
        low, high = np.full((2, len(here)), np.nan)
    elif here.context.target.is_probability:
        low, high = probability_intervals(here)
    else:
        low, high = outcome_intervals(here.context, here.observations, here.predictions)
    return low, high


def mean_columns(here: Neighbourhoods) -> dict[str, Floats]:
    """The range for the expected value as columns of a scored table, if the outcome has one."""
    if not has_mean_interval(here.context):
        return {}
    low, high = np.full((2, len(here)), np.nan) if why_no_interval(here) else mean_intervals(here)
    return {"mean_low": low, "mean_high": high}
