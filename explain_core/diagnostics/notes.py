"""What a reader should know about the reference rows as a whole, whichever case is explained."""

from typing import Literal

from paribus.explain_core.context import Context
from paribus.explain_core.diagnostics.drift import drift
from paribus.explain_core.diagnostics.overall_bias import overall_bias
from paribus.explain_core.diagnostics.prediction_errors import prediction_errors
from paribus.explain_core.diagnostics.wording import kind_of_average, too_low_or_high
from paribus.explain_core.models.amounts import amounts
from paribus.explain_core.models.refusals import describe_set_aside
from paribus.explain_core.statistics.errors import QuantileErrors
from paribus.explain_core.utils.formatting import count, percent, value_text

Topic = Literal["overall_bias", "drift", "groups", "outliers", "set_aside"]


def notes(context: Context, *, name_rows: bool = True) -> dict[Topic, str]:
    """A sentence or two on each topic that needs one. This may refit the model.

    Without `name_rows`, they give no row's position or values.
    """
    found: dict[Topic, str | None] = {}
    if not context.why_no_evidence:
        grouping = context.sampling.grouping
        found = {
            "overall_bias": _overall_bias(context),
            "drift": drift(context),
            "groups": grouping.description if grouping else None,
            "outliers": _outliers(context, name_rows),
        }
    found["set_aside"] = _set_aside(context, name_rows)
    return {topic: text for topic, text in found.items() if text}


def _overall_bias(context: Context) -> str | None:
    if not (overall := overall_bias(context)):
        return None
    errors, direction = prediction_errors(context), too_low_or_high(overall.sign)
    if isinstance(errors, QuantileErrors):
        shares = percent(float(errors.share_above(errors.rows))), percent(1 - errors.quantile)
        figures = "{} of outcomes exceed their prediction, where {} should".format(*shares)
    else:
        level = float(errors.level(errors.rows))
        predicted, observed = amounts(context.target, level, level + overall.size)
        figures = f"they average {predicted}, against {observed} observed{kind_of_average(context)}"
    if overall.is_everywhere:
        return f"Predictions run {direction} throughout the data: {figures}. {overall.likely_cause}"
    return f"Predictions run {direction} overall: {figures}. The gap is not the same everywhere."


def _outliers(context: Context, name_rows: bool) -> str | None:
    rows = prediction_errors(context).outliers
    if not len(rows):
        return None
    listed = "; ".join(f"{value_text(context.residuals.observed[row])} in row {row}" for row in rows)
    where = f" ({listed}, counted from 0)" if name_rows else ""
    subject = "One outcome is" if len(rows) == 1 else f"{len(rows)} outcomes are"
    return (
        f"{subject} over ten times as far from the prediction as any other{where}. "
        "The checks ignore such an error, since it may be a mistake in the data."
    )


def _set_aside(context: Context, name_rows: bool) -> str | None:
    if not (reasons := context.predictor.set_aside):
        return None
    if name_rows:
        return describe_set_aside(context.table, reasons)
    return f"Set aside {count(len(reasons), 'reference row')} that the model refuses."
