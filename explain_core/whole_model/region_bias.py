"""The bias of a region of the reference rows, such as a weak spot or a group."""

import numpy as np

from paribus.explain_core.statistics.errors import (
    NumberErrors,
    PredictionErrors,
    QuantileErrors,
    are_constant,
)
from paribus.explain_core.statistics.mean_test import ALPHA, MIN_NEIGHBOURS, Tested
from paribus.explain_core.statistics.rare_events import rare_event_test
from paribus.explain_core.statistics.short_tail import short_tail_pvalue
from paribus.explain_core.statistics.weighted_rows import WeightedRows
from paribus.explain_core.utils.arrays import Positions

#: With very many rows, anything is significant. A bias under this share of the usual error is not shown.
_MIN_BIAS = 0.1


def region_bias(errors: PredictionErrors, rows: Positions) -> Tested:
    """The test of the verdict's bias check, and a likelihood-based one where most outcomes are the same."""
    mean = float(errors.mean(errors.residuals.differences, rows))
    if len(rows) < MIN_NEIGHBOURS:
        return Tested(
            errors.test(rows).effect if len(rows) > 1 and type(errors) is not NumberErrors else mean
        )
    if is_rounding(errors, rows):
        return Tested(mean, min(mean, 0.0), max(mean, 0.0), 1.0)
    if type(errors) is NumberErrors:
        observed, predicted = errors.residuals.observed[rows], errors.residuals.predicted[rows]
        if rare := rare_event_test(
            errors, WeightedRows.of(errors, rows), observed, predicted, np.ones(len(rows))
        ):
            return rare
        if are_constant(observed - predicted, observed):
            return Tested(mean, mean, mean, 0.0)
    tested = errors.test(rows)
    if tested.pvalue < ALPHA and isinstance(errors, NumberErrors) and not isinstance(errors, QuantileErrors):
        # That test is calibrated at 5%, which is all that the range needs.
        return tested._replace(pvalue=float(np.clip(short_tail_pvalue(errors, rows), tested.pvalue, ALPHA)))
    return tested


def is_rounding(errors: PredictionErrors, rows: Positions) -> bool:
    """Whether these residuals are just the rounding errors of a model that is exactly right."""
    observed, residuals = errors.residuals.observed[rows], errors.residuals.differences[rows]
    spread = np.abs(observed - observed.mean()).mean()
    return bool((np.abs(residuals) <= 1e-6 * spread + 1e-12 * np.abs(observed)).all())


def bias_matters(errors: PredictionErrors, rows: Positions) -> bool:
    """Whether the bias is large beside the usual error, of these rows or of all."""
    bias = abs(errors.mean(errors.scores, rows)) / _MIN_BIAS
    return bool(
        bias > errors.mean(np.abs(errors.scores), errors.rows)
        or bias > errors.mean(errors.usual_scores, rows)
    )
