"""Bias: the neighbours' mean residual against 0."""

from collections.abc import Mapping

import numpy as np

from paribus.explain_core.diagnostics.checks.base import Findings, Status, amounts, similar, unit
from paribus.explain_core.diagnostics.local_bias import Bias, are_constant, local_bias
from paribus.explain_core.diagnostics.neighbourhoods import Neighbourhoods
from paribus.explain_core.statistics.mean_test import ALPHA, MIN_NEIGHBOURS
from paribus.explain_core.utils.formatting import value_text

QUESTION = "Is the model off in one direction here?"


def measure(here: Neighbourhoods) -> Findings:
    if obstacle := here.context.why_no_evidence or why_too_few(here):
        return Findings.blocked(here, Bias._fields, obstacle)
    bias = local_bias(here)
    return Findings.of(bias.pvalue < ALPHA, bias._asdict(), unknown=np.isnan(bias.pvalue))


def why_too_few(here: Neighbourhoods) -> str | None:
    if here.size >= MIN_NEIGHBOURS:
        return None
    return f"Too few similar cases to tell: this takes {MIN_NEIGHBOURS} neighbours, not {here.size}."


def describe(here: Neighbourhoods, status: Status, figures: Mapping[str, float]) -> str:
    if status == "unknown":
        return _why_untested(here, figures["mean"])
    cases = similar(figures["neighbours"])
    if figures["neighbours"] > here.size:
        cases += f" (widened from {here.size:,})"
    if status == "ok":
        over, under = amounts(here, abs(figures["low"]), abs(figures["high"]))
        possible = f"up to {over}{unit(here)} too high or {under} too low"
        return f"No clear bias in {cases}: on average, predictions could be {possible}."
    mean, least, most = amounts(
        here, abs(figures["mean"]), *sorted([abs(figures["low"]), abs(figures["high"])])
    )
    direction = "low" if figures["mean"] > 0 else "high"
    return f"Predictions run {mean}{unit(here)} too {direction} in {cases} (95% range {least} to {most})."


def _why_untested(here: Neighbourhoods, mean: float) -> str:
    residuals, rows = here.context.residuals, here.rows[0]
    outcomes = np.sort(residuals.observed[rows])
    if are_constant(residuals.differences[rows], outcomes):
        [residual] = amounts(here, mean if abs(mean) > 1e-12 * np.abs(outcomes).max() else 0, signed=True)
        return f"All {similar(len(rows))} have the same residual, {residual}, and a test needs some scatter."
    commonest = outcomes[len(rows) // 2]
    return (
        f"Too few outcomes differ to tell, even among more neighbours: {(outcomes == commonest).sum():,} of "
        f"{similar(len(rows))} have {value_text(commonest)}."
    )
