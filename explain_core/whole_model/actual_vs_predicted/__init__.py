"""Outcomes beside predictions, by band of the prediction or by the values of any column."""

from paribus.explain_core.whole_model.actual_vs_predicted.measure import (
    actual_vs_predicted,
    columns_off,
    grouping_columns,
    groups_off,
)
from paribus.explain_core.whole_model.actual_vs_predicted.result import FAIRNESS, ActualVsPredicted, Segment

__all__ = [
    "FAIRNESS",
    "ActualVsPredicted",
    "Segment",
    "actual_vs_predicted",
    "columns_off",
    "grouping_columns",
    "groups_off",
]
