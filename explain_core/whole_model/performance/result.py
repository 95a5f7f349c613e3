"""A model's metrics, each with its range and a constant prediction's value."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from paribus.explain_core.result import Result
from paribus.explain_core.utils.formatting import count, number, percent, with_unit

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

#: Each metric's title, and what it says.
_WORDING = {
    "auc": ("AUC", "How often a positive ranks above a negative"),
    "log_loss": ("Log loss", "Weighs confident mistakes most; lower is better"),
    "brier": ("Brier score", "Mean squared error; lower is better"),
    "rmse": ("RMSE", "Root mean squared error"),
    "mae": ("MAE", "Mean absolute error"),
    "r2": ("R²", "Share of the variance explained"),
    "deviance": ("Poisson deviance", "The loss for counts; lower is better"),
    "actual_over_expected": ("Actual / expected", "Of the totals; 1 is right"),
    "pinball_loss": ("Pinball loss", "The loss for a quantile; lower is better"),
    "coverage": ("Coverage", "Outcomes at or below their prediction"),
    "accuracy": ("Accuracy", "Rows on the right side of the threshold"),
    "precision": ("Precision", "Positives among the rows above it"),
    "above_threshold": ("Above the threshold", "Rows that are predicted at or above it"),
    "false_positive_rate": ("False positive rate", "Negatives that are predicted above it"),
    "false_negative_rate": ("False negative rate", "Positives that are predicted below it"),
}
_OF_THRESHOLD = ("accuracy", "precision", "above_threshold", "false_positive_rate", "false_negative_rate")


@dataclass(frozen=True)
class PerformanceMetric:
    metric: str
    value: float
    #: A 95% range, which allows for weights and groups.
    low: float
    high: float
    #: What the best constant prediction scores. NaN where that says nothing.
    baseline: float = np.nan
    #: The outcome's unit, for a metric that is in it.
    unit: str = field(default="", kw_only=True)

    @property
    def title(self) -> str:
        return _WORDING[self.metric][0]

    @property
    def meaning(self) -> str:
        return _WORDING[self.metric][1]

    @property
    def needs_threshold(self) -> bool:
        return self.metric in _OF_THRESHOLD

    def written(self, value: float) -> str:
        """One of its figures, as text."""
        if self.needs_threshold or self.metric == "coverage":
            return percent(value)
        if self.metric in ("auc", "r2") and abs(value) < 99:
            return f"{value:z.3f}".replace("-", "−")
        # Trailing zeros stay, so that the figures of a table line up.
        text = f"{value:z#.3g}".replace("-", "−") if 1e-4 <= abs(value) < 99 else number(value)
        return with_unit(text, self.unit)

    @property
    def range_text(self) -> str:
        return "" if np.isnan(self.low) else f"{self.written(self.low)} to {self.written(self.high)}"

    @property
    def text(self) -> str:
        """The value, its range and the baseline."""
        span = f" (95% range {self.range_text})" if self.range_text else ""
        naive = "" if np.isnan(self.baseline) else f", against {self.written(self.baseline)} for a constant"
        return f"{self.written(self.value)}{span}{naive}"


@dataclass(frozen=True, eq=False, repr=False)
class Performance(Result):
    """How well a model predicts rows that it was not fitted on. `Explainer.performance` gives it.

    Attributes
    ----------
    metrics
        The main one first. `frame()` has them as a table.
    rows
        How many rows have an outcome.
    threshold
        The decision's, if there is one.
    confusion
        With a threshold, how many rows are predicted below and above it, by their outcome. A positive is a
        row of the target class, or a number that reaches the threshold.
    by_threshold
        The confusion table as weighted shares, and its rates, at about 100 thresholds.
    notes
        What a reader should know, a sentence each.

    Examples
    --------
    >>> import pandas as pd, paribus
    >>> loans = pd.DataFrame({"risk": [0.1, 0.4, 0.35, 0.8]})
    >>> ex = paribus.Explainer(lambda rows: rows["risk"], loans, [0, 0, 1, 1], reference="held-out")
    >>> ex.performance()["auc"].value
    0.75
    >>> ex.performance(threshold=0.3).confusion.loc["negative"].tolist()
    [1, 1]
    """

    metrics: tuple[PerformanceMetric, ...]
    rows: int
    threshold: float | None
    confusion: pd.DataFrame | None
    by_threshold: pd.DataFrame
    notes: tuple[str, ...]

    def __getitem__(self, metric: str) -> PerformanceMetric:
        return {one.metric: one for one in self.metrics}[metric]

    @property
    def summary(self) -> str:
        main = self.metrics[0]
        return f"{main.title} on {count(self.rows, 'row')}: {main.text}."

    def __repr__(self) -> str:
        lines = (f"{one.title}: {one.text}" for one in self.metrics)
        return "\n  ".join([f"{self.heading}, on {count(self.rows, 'row')}", *lines, *self.notes])

    def frame(self) -> pd.DataFrame:
        """A row per metric: metric, value, low, high, baseline."""
        return self.target.stamp(pd.DataFrame(self.metrics))

    def plot(self) -> "Figure":
        """Each metric with its range, beside a constant prediction's."""
        from paribus.explain_core.plots import as_figure
        from paribus.explain_core.plots.performance import performance_figure

        return as_figure(performance_figure(self), self.heading)

    def plot_thresholds(self) -> "Figure":
        """How the share above the threshold and both error rates move with it."""
        from paribus.explain_core.plots import as_figure
        from paribus.explain_core.plots.performance import threshold_figure

        return as_figure(threshold_figure(self), self.heading)
