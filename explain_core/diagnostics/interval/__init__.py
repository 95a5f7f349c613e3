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


def why_no_interval(neighbourhoods: Neighbourhoods) -> str | None:
    if neighbourhoods.context.why_no_evidence:
        return neighbourhoods.context.why_no_evidence
    if (rows := neighbourhoods.available) < MIN_FOR_INTERVAL:
        return f"A 90% range takes {MIN_FOR_INTERVAL} other rows with an outcome, not {rows}."
    if (groups := neighbourhoods.independent.available) < _MIN_GROUPS:
        return f"A 90% range takes {_MIN_GROUPS} other groups with an outcome, not {groups}."
    return None


def intervals(neighbourhoods: Neighbourhoods) -> tuple[Floats, Floats]:
    """The lower and upper ends; NaN if `why_no_interval` has a reason."""
    if why_no_interval(neighbourhoods):
        low, high = np.full((2, len(neighbourhoods)), np.nan)
    elif neighbourhoods.context.target.is_probability:
        low, high = probability_intervals(neighbourhoods)
    else:
        low, high = outcome_intervals(
            neighbourhoods.context, neighbourhoods.observations, neighbourhoods.predictions
        )
    return low, high


def mean_columns(neighbourhoods: Neighbourhoods) -> dict[str, Floats]:
    """The range for the expected value as columns of a scored table, if the outcome has one."""
    if not has_mean_interval(neighbourhoods.context):
        return {}
    low, high = (
        np.full((2, len(neighbourhoods)), np.nan)
        if why_no_interval(neighbourhoods)
        else mean_intervals(neighbourhoods)
    )
    return {"mean_low": low, "mean_high": high}
