"""Error: the neighbours' mean absolute residual, ranked among typical neighbourhoods."""

from collections.abc import Mapping

import numpy as np

from paribus.explain_core.arrays import Floats
from paribus.explain_core.checks.base import Findings, Status, above, amounts, is_high, share, unit
from paribus.explain_core.checks.bias import why_too_few
from paribus.explain_core.local_bias import are_constant
from paribus.explain_core.localities import Localities
from paribus.explain_core.typical import UNUSUAL, rank, typical, why_no_rank

QUESTION = "Are its errors unusually large here?"


def measure(here: Localities) -> Findings:
    if (
        obstacle := here.explainer.why_no_evidence
        or why_too_few(here)
        or why_no_rank(here)
        or _why_no_contrast(here)
    ):
        return Findings.blocked(here, ("mean", "usual", "rank"), obstacle)
    errors, expected = here.explainer.cache.get("errors", lambda: _errors(here))
    mean, elsewhere = errors[here.rows].mean(axis=1), typical(here).mean_of(errors, here.size)
    scale = np.ones(len(here))
    if expected is not None:
        scale = expected[here.rows].mean(axis=1)
        elsewhere = elsewhere / typical(here).mean_of(expected, here.size)
    ranks = rank(mean / scale, elsewhere)
    return Findings.of(ranks > UNUSUAL, {"mean": mean, "usual": np.median(elsewhere) * scale, "rank": ranks})


def _errors(here: Localities) -> tuple[Floats, Floats | None]:
    """Each reference row's absolute residual and, for a probability, what it would be on average if right."""
    errors = np.abs(here.explainer.residuals.differences)
    return errors, 2 * here.chances * (1 - here.chances) if here.explainer.target.is_probability else None


def _why_no_contrast(here: Localities) -> str | None:
    if here.size >= len(here.explainer.outcome_search.candidates) - 1:
        return "All reference rows are neighbours, so there are no others to compare with. Choose fewer."
    residuals = here.explainer.residuals
    if here.explainer.cache.get(
        "constant residuals",
        lambda: are_constant(residuals.differences[residuals.known], residuals.observed[residuals.known]),
    ):
        return "Every reference row has the same residual, so errors can't be larger here than elsewhere."
    return None


def describe(here: Localities, status: Status, figures: Mapping[str, float]) -> str:
    mean, usual = amounts(here, figures["mean"], figures["usual"])
    such = " at such odds" if here.explainer.target.is_probability else ""
    size = f"{mean}{unit(here)} on average, against a usual {usual}{such}"
    if status == "warn":
        return f"Errors are unusually large here: {size} {above(figures['rank'])}."
    if is_high(figures["mean"], figures["usual"]):
        return f"Errors are large here, as they are in {share(figures['rank'])}: {size}."
    return f"Errors are not unusually large here: {size}."
