"""What a threshold does to a set of rows: how many lie above it, and how many of them wrongly."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from paribus.explain_core.context import Context
from paribus.explain_core.data.rounding import round_step
from paribus.explain_core.models.decision import checked_threshold
from paribus.explain_core.models.target import Target
from paribus.explain_core.statistics.weighted_rows import Bounded, WeightedRows
from paribus.explain_core.utils.arrays import Floats, Mask

_CURVE_POINTS = 101


@dataclass(frozen=True)
class DecisionRates:
    """Weighted shares. A positive is a row of the target class, or a number that reaches the threshold."""

    above_threshold: Bounded
    #: The share of negatives that are predicted above the threshold.
    false_positive_rate: Bounded
    #: The share of positives that are predicted below it.
    false_negative_rate: Bounded

    @classmethod
    def of(cls, rows: WeightedRows, above: Mask, positive: Mask) -> Self:
        wrongly_above, wrongly_below = above[~positive], ~above[positive]
        return cls(
            rows.share(above),
            rows.where(~positive).share(wrongly_above),
            rows.where(positive).share(wrongly_below),
        )


def threshold_of(context: Context, given: float | None) -> float | None:
    """The one that was given, checked, or else the explainer's."""
    return (
        context.target.threshold if given is None else checked_threshold(given, context.target.is_probability)
    )


def positives(target: Target, observed: Floats, threshold: float) -> Mask:
    return observed == 1 if target.is_probability else observed >= threshold


def threshold_curve(
    target: Target, rows: WeightedRows, observed: Floats, predicted: Floats, threshold: float | None
) -> pd.DataFrame:
    """The confusion table, as weighted shares of all rows, at thresholds across the predictions."""
    low, high = np.quantile(predicted, [0.002, 0.998]).tolist()
    step = round_step((high - low or abs(high) or 1) / _CURVE_POINTS)
    steps = np.arange(np.floor(low / step), np.ceil(high / step) + 1)
    thresholds = np.unique(
        [*(float(f"{one * step:.12g}") for one in steps), *[threshold] * (threshold is not None)]
    )
    if target.is_probability:
        thresholds = thresholds[thresholds <= 1]

    def reaching(values: Floats) -> Floats:
        totals = np.bincount(thresholds.searchsorted(values, "right"), rows.weights, len(thresholds) + 1)
        shares: Floats = totals[::-1].cumsum()[::-1][1:] / totals.sum()
        return shares

    # A row is a positive at every threshold that this reaches.
    truth = np.where(observed == 1, np.inf, -np.inf) if target.is_probability else observed
    above, positive, both = reaching(predicted), reaching(truth), reaching(np.minimum(predicted, truth))
    cells = {
        "true_positives": both,
        "false_positives": above - both,
        "false_negatives": positive - both,
        "true_negatives": 1 - above - positive + both,
    }
    curve = pd.DataFrame(cells).round(12).clip(lower=0)
    hits, false_alarms, misses, others = (curve[name] for name in cells)
    return pd.concat([pd.Series(thresholds, name="threshold"), curve], axis=1).assign(
        above_threshold=hits + false_alarms,
        false_positive_rate=false_alarms / (false_alarms + others),
        false_negative_rate=misses / (misses + hits),
        precision=hits / (hits + false_alarms),
    )
