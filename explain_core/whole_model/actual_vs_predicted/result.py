"""Outcomes beside predictions, group by group."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from paribus.explain_core.models.amounts import amounts
from paribus.explain_core.models.target import Target
from paribus.explain_core.result import Result
from paribus.explain_core.statistics.weighted_rows import Bounded
from paribus.explain_core.utils.arrays import Positions
from paribus.explain_core.utils.formatting import count, value_text
from paribus.explain_core.whole_model.actual_vs_predicted.partition import MIN_GROUP_ROWS
from paribus.explain_core.whole_model.decisions import DecisionRates
from paribus.explain_core.whole_model.subset import Subset

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

FAIRNESS = (
    "These figures show whether groups are treated differently, not why, nor whether that is fair or lawful. "
    "Where outcomes differ between groups, a model can't be right on average in each and also give them "
    "equal shares and error rates. The outcomes count as the truth here, so any bias in them stays unseen."
)
_MAX_NAMED = 3


@dataclass(frozen=True, eq=False, repr=False)
class Segment:
    """One group of rows. Means and shares are weighted."""

    #: The column's own value, or else a description such as "20 to <30".
    group: Any
    subset: Subset
    #: The positions of its rows that have an outcome.
    rows: Positions
    actual: float
    predicted: float
    #: The 95% range of actual − predicted, and its p-value, for this group on its own.
    low: float
    high: float
    pvalue: float
    #: Whether the difference is large, and beyond chance given how many groups and columns there are.
    is_off: bool
    rates: DecisionRates | None = None
    #: Its share above the threshold over the highest of any group, and the same for the share below.
    ratio_above: Bounded = field(default_factory=Bounded)
    ratio_below: Bounded = field(default_factory=Bounded)

    @property
    def name(self) -> str:
        return value_text(self.group, 12)

    @property
    def is_pooled(self) -> bool:
        return self.subset.negated

    @property
    def is_small(self) -> bool:
        """Whether its figures are those of a few people."""
        return len(self.rows) < MIN_GROUP_ROWS

    def finding(self, target: Target) -> str:
        actual, predicted = amounts(target, self.actual, self.predicted)
        return f"{actual} actual against {predicted} predicted"

    def __repr__(self) -> str:
        return f"<Segment {self.name}: {count(len(self.rows), 'row')}>"


@dataclass(frozen=True, eq=False, repr=False)
class ActualVsPredicted(Result):
    """Mean outcomes beside mean predictions, in groups of rows. `Explainer.actual_vs_predicted` gives it.

    Attributes
    ----------
    by
        The column that makes the groups, or None for bands of the prediction.
    is_unread
        Whether that is a column that the model doesn't read.
    groups
        Each with its `rows`, as positions. `frame()` has their figures as a table.
    threshold
        The decision's, if there is one.
    notes
        What a reader should know, a sentence each.

    Examples
    --------
    >>> import numpy as np, pandas as pd, paribus
    >>> sales = pd.DataFrame({"shop": ["north", "south"] * 100})
    >>> y = np.random.default_rng(0).normal(size=200) + 2 * (sales["shop"] == "south")
    >>> ex = paribus.Explainer(lambda rows: np.zeros(len(rows)), sales, y, reference="held-out")
    >>> ex.actual_vs_predicted("shop").frame()[["group", "rows", "clearly_off"]].values.tolist()
    [['north', 100, False], ['south', 100, True]]
    """

    by: Hashable | None
    is_unread: bool
    groups: tuple[Segment, ...]
    threshold: float | None
    notes: tuple[str, ...]
    #: With bands: the actual and the predicted mean of all rows, if those are clearly apart.
    overall_gap: tuple[float, float] | None = None

    @property
    def summary(self) -> str:
        if self.overall_gap is None:
            return self._groups_off
        actual, predicted = amounts(self.target, *self.overall_gap)
        way = "low" if self.overall_gap[0] > self.overall_gap[1] else "high"
        overall = f"Over all rows, predictions run too {way}: {actual} actual against {predicted} predicted."
        return f"{overall} {self._groups_off}" if any(one.is_off for one in self.groups) else overall

    @property
    def _groups_off(self) -> str:
        kind = "band" if self.by is None else "group"
        off = sorted((one for one in self.groups if one.is_off), key=lambda one: one.pvalue)
        if not off:
            return f"No {kind} is clearly off, which doesn't rule out differences within the ranges shown."
        named = "; ".join(f"{one.name} has {one.finding(self.target)}" for one in off[:_MAX_NAMED])
        verb, lead = "is" if len(off) == 1 else "are", ". The clearest: " if len(off) > _MAX_NAMED else ": "
        return f"{len(off)} of {count(len(self.groups), kind)} {verb} clearly off{lead}{named}."

    def __repr__(self) -> str:
        by = "band of the prediction" if self.by is None else self.by
        table = self.frame().iloc[:, :7].dropna(axis=1, how="all").to_string(index=False)
        return "\n".join([f"{self.heading}, by {by}. {self.summary}", table, *self.notes])

    def frame(self) -> pd.DataFrame:
        """A row per group: group, rows, actual, predicted, low, high, above_threshold, pvalue, clearly_off.

        `low` and `high` are the 95% range of actual − predicted. With a threshold, there are also
        false_positive_rate, false_negative_rate, ratio_above and ratio_below, and the range of each of
        these shares and ratios, as in above_threshold_low. Without one, above_threshold is NaN.
        """
        return self.target.stamp(pd.DataFrame(map(_figures, self.groups)))

    def plot(self) -> "Figure":
        """Each group's actual mean with its range, beside its mean prediction."""
        from paribus.explain_core.plots import as_figure
        from paribus.explain_core.plots.actual_vs_predicted import actual_vs_predicted_figure

        return as_figure(actual_vs_predicted_figure(self), self.heading)


def _figures(one: Segment) -> dict[str, Any]:
    figures = {"group": one.group, "rows": len(one.rows), "actual": one.actual, "predicted": one.predicted}
    figures |= {"low": one.low, "high": one.high, "above_threshold": np.nan}
    figures |= {"pvalue": one.pvalue, "clearly_off": one.is_off}
    if one.rates is None:
        return figures
    shares = vars(one.rates) | {"ratio_above": one.ratio_above, "ratio_below": one.ratio_below}
    figures |= {name: share.value for name, share in shares.items()}
    return figures | {
        f"{name}_{end}": getattr(shares[name], end) for name in shares for end in ("low", "high")
    }
