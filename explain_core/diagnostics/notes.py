"""What a reader should know about the reference rows as a whole, whichever case is explained."""

from paribus.explain_core.context import Context
from paribus.explain_core.diagnostics.checks.wording import too_low_or_high
from paribus.explain_core.diagnostics.drift import drift
from paribus.explain_core.diagnostics.overall_bias import overall_bias
from paribus.explain_core.diagnostics.prediction_errors import prediction_errors
from paribus.explain_core.models.amounts import amount, amounts
from paribus.explain_core.statistics.errors import QuantileErrors
from paribus.explain_core.utils.formatting import percent


def notes(context: Context) -> list[str]:
    """Plain sentences on an overall bias, drift, groups and outliers. This may refit the model."""
    if context.why_no_evidence:
        return []
    grouping = context.sampling.grouping
    found = _overall_bias(context), drift(context), grouping and grouping.description, _outliers(context)
    return [note for note in found if note]


def _overall_bias(context: Context) -> str | None:
    if not (overall := overall_bias(context)):
        return None
    errors, direction = prediction_errors(context), too_low_or_high(overall.sign)
    if isinstance(errors, QuantileErrors):
        shares = percent(float(errors.share_above(errors.rows))), percent(1 - errors.quantile)
        gap = "{} of outcomes exceed their prediction, where {} should".format(*shares)
    else:
        means = (
            errors.mean(each, errors.rows) for each in (errors.residuals.predicted, errors.residuals.observed)
        )
        gap = "they average {}, against {} observed".format(*amounts(context.target, *map(float, means)))
    if overall.is_everywhere:
        return f"Predictions run {direction} throughout the data: {gap}. {overall.likely_cause}"
    return (
        f"Predictions run {direction} overall: {gap}. The gap is not the same everywhere; a scan shows where."
    )


def _outliers(context: Context) -> str | None:
    rows = prediction_errors(context).outliers
    if not len(rows):
        return None
    labels, observed = context.table.data.index[rows], context.residuals.observed[rows]
    listed = "; ".join(
        f"{amount(context.target, value)} in row {label}"
        for label, value in zip(labels, observed, strict=True)
    )
    subject = "One outcome is" if len(rows) == 1 else f"{len(rows)} outcomes are"
    return (
        f"{subject} over ten times as far from the prediction as any other ({listed}). "
        "The checks ignore such an error, since it may be a mistake in the data."
    )
