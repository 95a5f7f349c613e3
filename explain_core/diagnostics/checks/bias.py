"""Bias: the neighbours' mean residual against 0, and a bias that the model has everywhere."""

from collections.abc import Mapping

import numpy as np

from paribus.explain_core.context import Context
from paribus.explain_core.diagnostics.checks.base import (
    Description,
    Findings,
    Status,
    why_too_little_evidence,
)
from paribus.explain_core.diagnostics.local_bias import LocalBias, local_bias
from paribus.explain_core.diagnostics.neighbourhoods import Neighbourhoods
from paribus.explain_core.diagnostics.overall_bias import OverallBias, overall_bias
from paribus.explain_core.diagnostics.prediction_errors import prediction_errors
from paribus.explain_core.diagnostics.wording import (
    differences,
    kind_of_average,
    similar_cases,
    too_low_or_high,
)
from paribus.explain_core.models.amounts import amounts, difference
from paribus.explain_core.statistics.errors import NumberErrors, QuantileErrors, are_constant
from paribus.explain_core.statistics.mean_test import ALPHA
from paribus.explain_core.utils.arrays import Floats, Positions
from paribus.explain_core.utils.formatting import number, value_text

TITLE = "Too high or too low"
QUESTION = "Is the model off in one direction here?"


def measure(neighbourhoods: Neighbourhoods) -> Findings:
    if obstacle := why_too_little_evidence(neighbourhoods):
        return Findings.blocked(neighbourhoods, (*LocalBias._fields, "overall"), obstacle)
    bias = local_bias(neighbourhoods)
    overall = _overall(neighbourhoods, bias)
    warn = (bias.pvalue < ALPHA) | (overall != 0)
    # A model that is off nearly everywhere is never "ok", even where the evidence for a warning is lacking.
    unknown = np.isnan(bias.pvalue) | (_widespread(neighbourhoods.context) is not None)
    return Findings.of(warn, bias._asdict() | {"overall": overall}, unknown)


def _widespread(context: Context) -> OverallBias | None:
    overall = overall_bias(context)
    return overall if overall and overall.is_everywhere else None


def _overall(neighbourhoods: Neighbourhoods, bias: LocalBias) -> Floats:
    """The bias at each prediction of a model that is off everywhere, or 0 if the neighbours refute it."""
    if not (overall := _widespread(neighbourhoods.context)):
        return np.zeros(len(neighbourhoods))
    expected = overall.at(neighbourhoods.predictions)
    limit = overall.sign * (bias.high if overall.sign > 0 else bias.low)
    is_confirmed = (bias.pvalue < ALPHA) & (overall.sign * bias.mean > 0)
    return np.where((limit < np.abs(expected)) & ~is_confirmed, 0.0, expected)


def describe(neighbourhoods: Neighbourhoods, status: Status, figures: Mapping[str, float]) -> Description:
    near, overall = neighbourhoods.independent, _widespread(neighbourhoods.context)
    if status == "unknown" and np.isnan(figures["pvalue"]):
        summary = "The outcomes of similar cases vary too little to tell."
        return Description(summary, _why_untested(near, figures))
    local = _local_text(near, figures)
    if overall and figures["overall"]:
        concern = f"predictions run {too_low_or_high(overall.sign)} throughout the data"
        summary = f"{concern.capitalize()}: {_true_level(near, figures['overall'])}."
        also = f" {local}" if figures["pvalue"] < ALPHA else ""
        return Description(summary, f"{summary} {overall.likely_cause}{also}", concern)
    if status == "warn":
        direction, mean = too_low_or_high(figures["mean"]), figures["mean"]
        by = "" if _is_impossible(near, mean) else f", by about {differences(near.context.target, mean)[0]}"
        summary = f"Predictions for similar cases run {direction}{by}."
        return Description(summary, local, f"predictions run {direction}")
    if overall:
        summary = f"Predictions run {too_low_or_high(overall.sign)} for most cases, though not clearly here."
        return Description(summary, f"{summary} {local}")
    return Description("Predictions for similar cases are not clearly too high or too low.", local)


def _local_text(near: Neighbourhoods, figures: Mapping[str, float]) -> str:
    """What the neighbours alone show."""
    if np.isnan(figures["pvalue"]):
        return ""
    cases = similar_cases(near.context, figures["neighbours"])
    if figures["neighbours"] > near.size:
        cases += f" (widened from {near.size:,})"
    cases += kind_of_average(near.context)
    if figures["pvalue"] < ALPHA:
        return _local_finding(near, figures, cases)
    return f"No clear bias in {cases}: {_still_possible(near, figures)}."


def _true_level(near: Neighbourhoods, bias: float) -> str:
    own = float(near.predictions[0])
    predicted, actual = amounts(near.context.target, own, own + bias)
    if isinstance(prediction_errors(near.context), QuantileErrors):
        return f"where it predicts {predicted}, the true quantile is about {actual}"
    return f"cases predicted at {predicted} really average about {actual}{kind_of_average(near.context)}"


def _local_finding(near: Neighbourhoods, figures: Mapping[str, float], cases: str) -> str:
    direction = too_low_or_high(figures["mean"])
    if isinstance(errors := prediction_errors(near.context), QuantileErrors):
        return f"Predictions run {direction} in {cases}: {_exceeded(near, errors)}."
    if _is_impossible(near, figures["low"]):
        return f"Predictions run {direction} in {cases}: {_as_levels(near, figures)}."
    limits = sorted([abs(figures["low"]), abs(figures["high"])])
    mean, least, most = differences(near.context.target, figures["mean"], *limits)
    return f"Predictions run {mean} {direction} in {cases} (95% range {least} to {most})."


def _still_possible(near: Neighbourhoods, figures: Mapping[str, float]) -> str:
    if isinstance(errors := prediction_errors(near.context), QuantileErrors):
        return _exceeded(near, errors)
    if _is_impossible(near, figures["low"]) or figures["low"] > 0:
        return _as_levels(near, figures)
    over, under = differences(near.context.target, figures["low"], figures["high"])
    return f"on average, predictions could be up to {over} too high or {under} too low"


def _is_impossible(near: Neighbourhoods, bias: float) -> bool:
    """Whether this bias would put the mean here below 0, which neighbours with higher predictions allow."""
    errors = prediction_errors(near.context)
    stops_at_zero = not isinstance(errors, NumberErrors) or errors.limits[0] == 0
    return stops_at_zero and bias < 0 and -bias >= near.predictions[0]


def _as_levels(near: Neighbourhoods, figures: Mapping[str, float]) -> str:
    errors = prediction_errors(near.context)
    level = float(errors.level(_tested_rows(near, figures)))
    # A limit of 0 must not show the rounding of this sum.
    means = [level + figures[name] for name in ("mean", "low", "high")]
    means = [mean if mean > 1e-8 * abs(level) else 0.0 for mean in means]
    predicted, observed, low, high = amounts(near.context.target, level, *means)
    return (
        f"they were predicted at {predicted} on average, and came to {observed} (95% range {low} to {high})"
    )


def _exceeded(near: Neighbourhoods, errors: QuantileErrors) -> str:
    share, intended = float(errors.share_above(near.rows[0])), number(100 * (1 - errors.quantile))
    return (
        f"{share:.0%} of their outcomes exceed the prediction, "
        f"and a model of the {number(errors.quantile)} quantile aims at {intended}%"
    )


def _tested_rows(near: Neighbourhoods, figures: Mapping[str, float]) -> Positions:
    rows: Positions = near.nearest(int(figures["neighbours"]))[0]
    return rows


def _why_untested(near: Neighbourhoods, figures: Mapping[str, float]) -> str:
    residuals, rows, mean = near.context.residuals, near.rows[0], figures["mean"]
    outcomes, cases = np.sort(residuals.observed[rows]), similar_cases(near.context, len(rows))
    if are_constant(residuals.differences[rows], outcomes):
        residual = difference(near.context.target, mean if abs(mean) > 1e-12 * np.abs(outcomes).max() else 0)
        return f"All {cases} have the same residual, {residual}, and a test needs some scatter."
    commonest = outcomes[len(rows) // 2]
    return (
        f"Too few outcomes differ to tell, even among more neighbours: {(outcomes == commonest).sum():,} of "
        f"{cases} have {value_text(commonest)}."
    )
