"""Error: the neighbours' mean absolute residual, ranked among typical neighbourhoods."""

from collections.abc import Mapping

import numpy as np

from paribus.explain_core.context import Context, once_per_context
from paribus.explain_core.diagnostics.baseline import UNUSUAL, baseline, rank, why_no_rank
from paribus.explain_core.diagnostics.checks.base import (
    Findings,
    Status,
    above,
    amounts,
    is_high,
    share,
    unit,
)
from paribus.explain_core.diagnostics.checks.bias import why_too_few
from paribus.explain_core.diagnostics.local_bias import are_constant
from paribus.explain_core.diagnostics.neighbourhoods import Neighbourhoods
from paribus.explain_core.utils.arrays import Floats

QUESTION = "Are its errors unusually large here?"


def measure(here: Neighbourhoods) -> Findings:
    if (
        obstacle := here.context.why_no_evidence
        or why_too_few(here)
        or why_no_rank(here)
        or _why_no_contrast(here)
    ):
        return Findings.blocked(here, ("mean", "usual", "rank"), obstacle)
    errors, expected = _errors(here.context)
    mean, elsewhere = (
        errors[here.rows].mean(axis=1),
        baseline(here.context, here.metric, here.size).mean_of(errors, here.size),
    )
    scale = np.ones(len(here))
    if expected is not None:
        scale = expected[here.rows].mean(axis=1)
        elsewhere = elsewhere / baseline(here.context, here.metric, here.size).mean_of(expected, here.size)
    ranks = rank(mean / scale, elsewhere)
    return Findings.of(ranks > UNUSUAL, {"mean": mean, "usual": np.median(elsewhere) * scale, "rank": ranks})


@once_per_context
def _errors(context: Context) -> tuple[Floats, Floats | None]:
    """Each reference row's absolute residual and, for a probability, what it would be on average if right."""
    errors = np.abs(context.residuals.differences)
    if not context.target.is_probability:
        return errors, None
    return errors, 2 * context.residuals.probabilities * (1 - context.residuals.probabilities)


def _why_no_contrast(here: Neighbourhoods) -> str | None:
    if here.size >= len(here.context.outcome_search.candidates) - 1:
        return "All reference rows are neighbours, so there are no others to compare with. Choose fewer."
    if _are_all_constant(here.context):
        return "Every reference row has the same residual, so errors can't be larger here than elsewhere."
    return None


@once_per_context
def _are_all_constant(context: Context) -> bool:
    residuals = context.residuals
    return bool(are_constant(residuals.differences[residuals.known], residuals.observed[residuals.known]))


def describe(here: Neighbourhoods, status: Status, figures: Mapping[str, float]) -> str:
    mean, usual = amounts(here, figures["mean"], figures["usual"])
    such = " at such odds" if here.context.target.is_probability else ""
    size = f"{mean}{unit(here)} on average, against a usual {usual}{such}"
    if status == "warn":
        return f"Errors are unusually large here: {size} {above(figures['rank'])}."
    if is_high(figures["mean"], figures["usual"]):
        return f"Errors are large here, as they are in {share(figures['rank'])}: {size}."
    return f"Errors are not unusually large here: {size}."
