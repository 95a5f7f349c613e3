"""What a scan found."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import pandas as pd

from paribus.explain_core.result import Result
from paribus.explain_core.utils.arrays import Positions
from paribus.explain_core.utils.formatting import count, number
from paribus.explain_core.whole_model.scan.rules import ALL_ROWS

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

Kind = Literal["bias", "error"]

#: A region is confirmed on at least this many rows, in one half of the table.
MIN_ROWS = 30


@dataclass(frozen=True, eq=False, repr=False)
class Spot:
    kind: Kind
    rule: str
    #: The positions of all reference rows that meet the rule, and have an outcome.
    rows: Positions
    #: Bias: the mean residual. Error: how far the mean absolute residual exceeds the usual one.
    effect: float
    #: A 95% range for the effect. All three come from rows that had no part in finding the rule.
    low: float
    high: float
    #: The mean absolute residual that rows like these have elsewhere; None for a bias.
    usual: float | None
    typical_row: int
    is_probability: bool

    @property
    def message(self) -> str:
        where = f"Where {self.rule}" if self.rule != ALL_ROWS else "Over all"
        return f"{where} ({count(len(self.rows), 'row')}), {self.finding}"

    @property
    def finding(self) -> str:
        """The end of the message: what is wrong there."""
        sign, usual = 1 if self.effect > 0 else -1, self.usual or 0.0
        low, high = (self._amount(usual + end) for end in sorted([sign * self.low, sign * self.high]))
        unit = " percentage points" if self.is_probability else ""
        size, span = self._amount(usual + abs(self.effect)) + unit, f"95% range {low} to {high}"
        if self.kind == "error":
            return f"predictions miss by {size} on average ({span}), against a usual {self._amount(usual)}."
        return f"predictions run {size} too {'low' if sign > 0 else 'high'} ({span})."

    def _amount(self, value: float) -> str:
        return number(100 * value, digits=2) if self.is_probability else number(value)

    def __repr__(self) -> str:
        return self.message


@dataclass(frozen=True, eq=False, repr=False)
class Scan(Result):
    """Regions that were found on one half of the rows and confirmed on the other.

    >>> import numpy as np, pandas as pd, paribus
    >>> sales = pd.DataFrame({"shop": ["north", "south", "west"] * 200})
    >>> y = np.random.default_rng(0).normal(size=600) + 2 * (sales["shop"] == "west")
    >>> ex = paribus.Explainer(lambda rows: np.zeros(len(rows)), sales, y, reference="held-out")
    >>> ex.scan().spots[0].rule
    'shop is "west"'
    """

    #: Worst first: by the squared error that each accounts for.
    spots: tuple[Spot, ...]
    #: How many rows have an outcome.
    scanned: int

    @property
    def summary(self) -> str:
        rows = count(self.scanned, "row")
        if self.spots:
            spots = count(len(self.spots), "weak spot")
            return f"Found {spots} in {rows}, each confirmed on rows kept out of the search."
        if self.scanned < 2 * MIN_ROWS:
            return f"Too few rows to scan: it takes {2 * MIN_ROWS} with an outcome, not {self.scanned}."
        return (
            f"No weak spot was confirmed in {rows}, which doesn't rule out mild ones, those of under about "
            f"{2 * MIN_ROWS} rows, or those that take more than three conditions to describe."
        )

    def __repr__(self) -> str:
        return "\n  ".join([f"{self.heading}. {self.summary}", *(spot.message for spot in self.spots)])

    def frame(self) -> pd.DataFrame:
        """A row per spot: kind, rule, size, effect, low, high, typical_row, message."""
        columns = ["kind", "rule", "size", "effect", "low", "high", "typical_row", "message"]
        rows = [
            [len(spot.rows) if name == "size" else getattr(spot, name) for name in columns]
            for spot in self.spots
        ]
        return self.target.stamp(pd.DataFrame(rows, columns=columns))

    def plot(self) -> "Figure":
        """Each spot's effect, with its range."""
        from paribus.explain_core.plots import as_figure
        from paribus.explain_core.plots.scan import scan_figure

        return as_figure(scan_figure(self), self.heading)
