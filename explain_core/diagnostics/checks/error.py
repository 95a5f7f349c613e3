"""Error: the neighbours' mean absolute residual, against what is usual for such predictions."""

from collections.abc import Mapping

import numpy as np

from paribus.explain_core.context import Context, once_per_context
from paribus.explain_core.diagnostics.baseline import (
    LARGE_RATIO,
    NOTABLE_RATIO,
    baseline,
    is_unusual,
    rank,
    why_no_rank,
)
from paribus.explain_core.diagnostics.checks.base import (
    Description,
    Findings,
    Status,
    why_too_little_evidence,
)
from paribus.explain_core.diagnostics.neighbourhoods import Neighbourhoods
from paribus.explain_core.diagnostics.prediction_errors import prediction_errors
from paribus.explain_core.diagnostics.wording import differences, similar_cases
from paribus.explain_core.neighbours import Metric
from paribus.explain_core.statistics.errors import PredictionErrors, are_constant
from paribus.explain_core.statistics.mean_test import standard_deviations
from paribus.explain_core.utils.arrays import Floats, Mask, Positions

TITLE = "Size of errors"
QUESTION = "Are its errors unusually large here?"

#: Errors are clearly above the usual ones if they exceed them by this many standard errors.
_MIN_Z = 1.645


def measure(neighbourhoods: Neighbourhoods) -> Findings:
    if obstacle := (
        why_too_little_evidence(neighbourhoods)
        or why_no_rank(neighbourhoods)
        or _why_no_contrast(neighbourhoods)
    ):
        return Findings.blocked(neighbourhoods, ("mean", "usual", "rank"), obstacle)
    near, errors = neighbourhoods.independent, prediction_errors(neighbourhoods.context)
    elsewhere, typical = _baseline_ratios(near.context, near.metric, near.size)
    mean, expected = _means(errors, near.rows)
    usual, ranks = typical * expected, rank(_ratio(mean, expected), elsewhere)
    warn = is_unusual(mean, usual, ranks)
    warn[warn] = _are_clearly_above(errors, near.rows[warn], typical)
    # One or two large errors can double the mean by chance, so that is "unknown".
    return Findings.of(
        warn, {"mean": mean, "usual": usual, "rank": ranks}, unknown=mean > LARGE_RATIO * usual
    )


def _means(errors: PredictionErrors, rows: Positions) -> tuple[Floats, Floats]:
    """The mean absolute residual of each neighbourhood, and what its predictions and weights imply."""
    return errors.mean(errors.sizes, rows), errors.mean(errors.usual, rows)


def _ratio(mean: Floats, expected: Floats) -> Floats:
    return np.divide(mean, expected, out=np.zeros(len(mean)), where=expected > 0)


@once_per_context
def _baseline_ratios(context: Context, metric: Metric, size: int) -> tuple[Floats, float]:
    """Each baseline neighbourhood's errors over the expected ones, and the typical such ratio.

    That is the median, so that a large region of large errors does not become the standard.
    """
    errors = prediction_errors(context)
    ratios = _ratio(*_means(errors, baseline(context, metric, size).independent_rows(size)))
    # With rare outcomes, the median neighbourhood has none, and its errors are below the expected ones.
    has_rare_outcomes = context.target.is_probability or errors.residuals.share_off_mode < 0.5
    return ratios, max(float(np.median(ratios)), 1.0 if has_rare_outcomes else 0.0)


def _are_clearly_above(errors: PredictionErrors, rows: Positions, typical: float) -> Mask:
    excess = errors.weights[rows] * (errors.sizes[rows] - typical * errors.usual[rows])
    mean = excess.mean(axis=1)
    clear: Mask = mean * np.sqrt(rows.shape[1]) > _MIN_Z * standard_deviations(excess - mean[:, None])
    return clear


def _why_no_contrast(neighbourhoods: Neighbourhoods) -> str | None:
    if neighbourhoods.independent.size >= len(neighbourhoods.context.outcome_search.candidates) - 1:
        return "All reference rows are neighbours, so there are no others to compare with. Choose fewer."
    if _are_all_constant(neighbourhoods.context):
        return "Every reference row has the same residual, so errors can't be larger here than elsewhere."
    return None


@once_per_context
def _are_all_constant(context: Context) -> bool:
    residuals = context.residuals
    return bool(are_constant(residuals.differences[residuals.known], residuals.observed[residuals.known]))


def describe(neighbourhoods: Neighbourhoods, status: Status, figures: Mapping[str, float]) -> Description:
    context = neighbourhoods.context
    mean, usual = differences(context.target, figures["mean"], figures["usual"])
    cases = similar_cases(context, neighbourhoods.independent.size)
    size = f"{mean} on average in {cases}, against a usual {usual} for such predictions"
    if status == "warn":
        summary = f"The model misses similar cases by about {mean}, where {usual} is usual."
        message = f"Errors are unusually large here: {size}."
        return Description(summary, message, "errors are unusually large")
    if status == "unknown":
        summary = "A few similar cases had large errors, too few to tell whether that is chance."
        return Description(summary, f"{summary} Errors are {size}.")
    summary = "The model is about as accurate for similar cases as it usually is."
    if figures["mean"] < figures["usual"] / LARGE_RATIO:
        summary = "The model is more accurate for similar cases than it usually is."
    elif figures["mean"] > NOTABLE_RATIO * figures["usual"]:
        summary = "Errors for similar cases are on the high side, but within the usual range."
    return Description(summary, f"Errors are not unusually large here: {size}.")
