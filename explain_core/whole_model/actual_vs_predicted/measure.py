"""Each group's mean outcome and prediction, the test of their difference, and what a threshold does to it."""

from collections.abc import Hashable, Iterator, Sequence
from copy import copy
from dataclasses import replace

import numpy as np
import pandas as pd

from paribus.explain_core.context import Context, once_per_context
from paribus.explain_core.data.columns import Column, describe
from paribus.explain_core.data.row_values import row_values
from paribus.explain_core.diagnostics.prediction_errors import prediction_errors
from paribus.explain_core.statistics.errors import PredictionErrors, QuantileErrors, TransformedErrors
from paribus.explain_core.statistics.weighted_rows import Bounded, WeightedRows, ratio_of
from paribus.explain_core.utils.arrays import Positions, magnitude
from paribus.explain_core.utils.errors import ParibusError, listing
from paribus.explain_core.utils.formatting import count, number
from paribus.explain_core.utils.progress import track
from paribus.explain_core.whole_model.actual_vs_predicted.partition import MIN_GROUP_ROWS, Part, partition
from paribus.explain_core.whole_model.actual_vs_predicted.result import ActualVsPredicted, Segment
from paribus.explain_core.whole_model.decisions import DecisionRates, positives, threshold_of
from paribus.explain_core.whole_model.region_bias import bias_matters, region_bias
from paribus.explain_core.whole_model.unread import unread_columns

#: False alarm rates for a correct model. A reader can try every column, so all variables share one rate,
#: and all unread columns another. The latter is higher, since no other check covers those columns.
_BANDS_ALPHA, _VARIABLES_ALPHA, _UNREAD_ALPHA = 0.005, 0.005, 0.015
#: Looking through all columns tests only the groups whose z-score is at least this, and only so many.
_MIN_Z, _MAX_TESTS, _MAX_TESTS_PER_COLUMN = 2.5, 40, 4


def grouping_columns(context: Context) -> dict[Hashable, Column]:
    """The model's variables, and then the usable columns that it doesn't read."""
    return context.table.columns | unread_columns(context).usable


def actual_vs_predicted(
    context: Context, by: Hashable | None = None, threshold: float | None = None
) -> ActualVsPredicted:
    context.require_honest_residuals("Comparing actual with predicted")
    errors, column, threshold = (
        prediction_errors(context),
        _column(context, by),
        threshold_of(context, threshold),
    )
    parts = _parts(context, column, by is None)
    segments = [_segment(context, part, rows, _level(context, by, len(parts))) for part, rows in parts]
    if threshold is not None:
        segments = _with_rates(context, segments, threshold)
    is_unread = by is not None and by not in context.table.columns and by not in context.table.derived
    notes = tuple(_notes(errors, segments))
    overall = _segment(context, parts[0][0], errors.rows, _BANDS_ALPHA) if by is None and parts else None
    means = (overall.actual, overall.predicted) if overall and overall.is_off else None
    return ActualVsPredicted(
        context.label, context.target, by, is_unread, tuple(segments), threshold, notes, means
    )


@once_per_context
def groups_off(context: Context, names: tuple[Hashable, ...]) -> list[Segment]:
    """The clearest of these columns' groups that `actual_vs_predicted` calls clearly off."""
    errors, candidates = prediction_errors(context), []
    for name in track(names, "Looking at each column's groups"):
        parts = _parts(context, _column(context, name), False)
        if len(parts) < 2:
            continue  # its one group is all the rows, which says nothing of this column
        ranked = sorted(
            ((_rough_z(errors, rows), part, rows) for part, rows in parts), key=lambda one: -one[0]
        )
        candidates += [
            (*one, _level(context, name, len(parts)))
            for one in ranked[:_MAX_TESTS_PER_COLUMN]
            if one[0] >= _MIN_Z
        ]
        candidates = sorted(candidates, key=lambda one: -one[0])[:_MAX_TESTS]
    segments = (_segment(context, *one[1:]) for one in candidates)
    return [one for one in segments if one.is_off]


def columns_off(context: Context) -> list[Hashable]:
    """The columns that have a group that is clearly off: unread ones first, and then the clearest."""
    unread, read = tuple(unread_columns(context).usable), tuple(context.table.names)
    return list(
        dict.fromkeys(
            one.subset.column.name for names in (unread, read) for one in groups_off(context, names)
        )
    )


def _rough_z(errors: PredictionErrors, rows: Positions) -> float:
    """A quick z-score. It is raised to `_MIN_Z` for a few events where none is expected."""
    weights = errors.weights[rows]
    scores = weights * errors.scores[rows]
    unit = magnitude(scores)
    z = float(abs(scores.sum() / unit) / (np.sqrt(np.sum((scores / unit) ** 2)) or 1))
    return max(z, _MIN_Z * bool(abs(scores.sum()) > weights @ errors.usual_scores[rows]))


def _column(context: Context, by: Hashable | None) -> Column:
    if by is None:
        return describe("prediction", pd.Series(context.residuals.predicted))
    if not isinstance(by, Hashable):
        raise ParibusError(
            f"by must name one column, not be a {type(by).__name__}. Add it to the data first."
        )
    columns = grouping_columns(context)
    if by in columns:
        return columns[by]
    if by in context.table.derived:
        return describe(by, context.predictor.derived_values(context.table.data)[by])
    if by not in context.unread and by not in context.table.data.index.names:
        raise ParibusError(f"The data has no column {by!r}. Choose from {listing(columns, 30)}.")
    return describe(by, row_values(by, context.unread, "by"))


def _parts(context: Context, column: Column, is_prediction: bool) -> list[tuple[Part, Positions]]:
    def write(edge: float) -> str:
        return f"{number(100 * edge, digits=6)}%" if context.target.is_probability else number(edge, digits=8)

    rows = prediction_errors(context).rows
    found = partition(column, rows, write if is_prediction else None)
    return list(zip(found.parts, found.members(rows), strict=True))


def _level(context: Context, by: Hashable | None, groups: int) -> float:
    if by is None:
        return _BANDS_ALPHA / groups
    if by in context.table.columns:
        return _VARIABLES_ALPHA / len(context.table.names) / groups
    return _UNREAD_ALPHA / max(len(unread_columns(context).usable), 1) / groups


def _segment(context: Context, part: Part, rows: Positions, level: float) -> Segment:
    errors = tested_with = prediction_errors(context)
    if errors.groups is not None and not np.ptp(errors.groups[rows]):
        # One site's rows give a range for that site. Sites differ by chance, so it is never called off.
        tested_with, level = copy(errors), 0.0
        tested_with.groups = None
    bias, predicted = region_bias(tested_with, rows), float(errors.level(rows))
    is_mean = not isinstance(errors, QuantileErrors | TransformedErrors)
    actual = float(errors.mean(errors.residuals.observed, rows)) if is_mean else predicted + bias.effect
    is_off = bias.pvalue < level and len(rows) >= MIN_GROUP_ROWS and bias_matters(errors, rows)
    return Segment(part.name, part.subset, rows, actual, predicted, *bias[1:], is_off)


def _with_rates(context: Context, segments: Sequence[Segment], threshold: float) -> list[Segment]:
    above = context.residuals.predicted >= threshold
    positive, errors = (
        positives(context.target, context.residuals.observed, threshold),
        prediction_errors(context),
    )
    rates = [
        DecisionRates.of(WeightedRows.of(errors, one.rows), above[one.rows], positive[one.rows])
        for one in segments
    ]
    shares = [one.above_threshold for one in rates]
    ratios_above = _over_highest(segments, shares)
    ratios_below = _over_highest(
        segments, [Bounded(1 - one.value, 1 - one.high, 1 - one.low) for one in shares]
    )
    return [
        replace(one, rates=own, ratio_above=ratio_above, ratio_below=ratio_below)
        for one, own, ratio_above, ratio_below in zip(
            segments, rates, ratios_above, ratios_below, strict=True
        )
    ]


def _over_highest(segments: Sequence[Segment], shares: Sequence[Bounded]) -> list[Bounded]:
    """A pool of small groups, or a few rows without a value, is no standard for the others."""
    whole = [
        share for one, share in zip(segments, shares, strict=True) if not (one.is_pooled or one.is_small)
    ]
    highest = max(whole, key=lambda share: share.value, default=Bounded())
    return [
        Bounded(1.0, 1.0, 1.0) if one is highest and one.value else ratio_of(one, highest) for one in shares
    ]


def _notes(errors: PredictionErrors, segments: Sequence[Segment]) -> Iterator[str]:
    if any(one.is_pooled for one in segments):
        yield f"Groups of under {MIN_GROUP_ROWS} rows, and all but the largest 60, are pooled as (other)."
    if isinstance(errors, QuantileErrors):
        level = f"{100 * errors.quantile:g}%"
        yield f"The model predicts the {level} quantile, so actual is that quantile and not the mean."
    if isinstance(errors, TransformedErrors):
        yield "The model predicts a logarithm, so actual and predicted are geometric means."
    if len(errors.outliers):
        outcomes = count(len(errors.outliers), "outcome")
        yield f"Counted as predicted, since the error is over ten times any other: {outcomes}."
