"""Chooses the metrics that suit a model, and adds those of its threshold."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from paribus.explain_core.context import Context, once_per_context
from paribus.explain_core.diagnostics.prediction_errors import prediction_errors
from paribus.explain_core.statistics.errors import QuantileErrors
from paribus.explain_core.statistics.weighted_rows import WeightedRows
from paribus.explain_core.utils.arrays import Floats, Mask
from paribus.explain_core.whole_model.decisions import DecisionRates, positives, threshold_curve, threshold_of
from paribus.explain_core.whole_model.performance import metrics
from paribus.explain_core.whole_model.performance.result import Performance, PerformanceMetric


def measure_performance(context: Context, threshold: float | None = None) -> Performance:
    context.require_honest_residuals("Measuring performance")
    target, threshold = context.target, threshold_of(context, threshold)
    (rows, observed, predicted), found, confusion = _rows(context), _metrics(context), None
    if threshold is not None:
        above, positive = predicted >= threshold, positives(target, observed, threshold)
        found += tuple(_decision_metrics(rows, above, positive))
        confusion = pd.DataFrame(
            np.bincount(2 * positive + above, minlength=4).reshape(2, 2),
            pd.Index(["negative", "positive"], name="actual"),
            pd.Index(["below", "above"], name="predicted"),
        )
    curve = threshold_curve(target, rows, observed, predicted, threshold)
    return Performance(context.label, target, found, len(rows), threshold, confusion, curve, _notes(context))


def _rows(context: Context) -> tuple[WeightedRows, Floats, Floats]:
    errors, residuals = prediction_errors(context), context.residuals
    return (
        WeightedRows.of(errors, errors.rows),
        residuals.observed[errors.rows],
        residuals.predicted[errors.rows],
    )


@once_per_context
def _metrics(context: Context) -> tuple[PerformanceMetric, ...]:
    (rows, observed, predicted), errors = _rows(context), prediction_errors(context)
    if context.target.is_probability:
        return tuple(metrics.probability_metrics(rows, observed, predicted))
    plain = tuple(
        replace(one, unit=context.target.output_unit) if one.metric in ("rmse", "mae") else one
        for one in metrics.number_metrics(rows, observed, predicted)
    )
    if isinstance(errors, QuantileErrors):
        return *metrics.quantile_metrics(rows, observed, predicted, errors.quantile), *plain
    if metrics.are_counts(observed, context.target.per_unit):
        return *metrics.count_metrics(rows, observed, predicted), *plain
    return plain


def _decision_metrics(rows: WeightedRows, above: Mask, positive: Mask) -> Iterator[PerformanceMetric]:
    rate = rows.mean(positive)
    yield PerformanceMetric("accuracy", *rows.share(above == positive), max(rate, 1 - rate))
    yield PerformanceMetric("precision", *rows.where(above).share(positive[above]), rate)
    for name, share in vars(DecisionRates.of(rows, above, positive)).items():
        yield PerformanceMetric(name, *share)


def _notes(context: Context) -> tuple[str, ...]:
    errors, notes = prediction_errors(context), []
    if isinstance(errors, QuantileErrors):
        notes.append(
            f"The model predicts the {100 * errors.quantile:g}% quantile, so that is the right coverage."
        )
    if len(errors.outliers):
        rows = "one row, whose outcome" if len(errors.outliers) == 1 else "a few rows, whose outcomes"
        notes.append(f"These figures include {rows} may be a mistake: the error is over ten times any other.")
    return tuple(notes)
