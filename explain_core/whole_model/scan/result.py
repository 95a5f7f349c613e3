"""What a scan found."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np
import pandas as pd

from paribus.explain_core.models.amounts import difference
from paribus.explain_core.models.target import Target
from paribus.explain_core.result import Result
from paribus.explain_core.utils.arrays import Positions
from paribus.explain_core.utils.errors import listing
from paribus.explain_core.utils.formatting import count, number
from paribus.explain_core.whole_model.subset import ALL_ROWS, Subset

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

Kind = Literal["bias", "error"]

#: A region is confirmed on at least this many rows, in one half of the table.
MIN_ROWS = 30
UNREAD_CAVEAT = (
    "These rules use a column that the model doesn't read. If its value is known only after the outcome, "
    "a spot there is no fault of the model."
)
_MAX_NAMED = 30


@dataclass(frozen=True, eq=False, repr=False)
class Spot:
    """A region where predictions are biased, or where errors are large for their level.

    Attributes
    ----------
    kind : {"bias", "error"}
        Whether predictions are off in one direction, or errors are large.
    rule : str
        The region in words.
    rows : numpy.ndarray
        The positions of its reference rows.
    effect, low, high : float
        The mean residual, or the mean absolute residual beyond the usual one, with its 95% range.
    typical_row : int
        The position of a row that lies well inside the region, and shows the fault.
    unread : bool
        Whether the rule takes a column that the model doesn't read.
    message : str
        The finding in a sentence.
    """

    kind: Kind
    rule: str
    #: The positions of all reference rows that meet the rule, and have an outcome.
    rows: Positions
    #: Bias: the mean residual, or that quantile of the residuals which the model predicts.
    #: Error: how far the mean absolute residual exceeds the usual one.
    effect: float
    #: A 95% range for the effect. All three come from rows that had no part in any search for the rule.
    low: float
    high: float
    #: The mean absolute residual that rows with such predictions have elsewhere; None for a bias.
    usual: float | None
    typical_row: int
    target: Target
    #: The parts of the rule.
    conditions: tuple[Subset, ...]
    #: Whether the rule takes a column that the model doesn't read.
    unread: bool

    @property
    def title(self) -> str:
        """Not "biased", which beside a group of people reads as a finding of discrimination."""
        return "Large errors" if self.kind == "error" else "Too low" if self.effect > 0 else "Too high"

    @property
    def message(self) -> str:
        where = f"Where {self.rule}" if self.rule != ALL_ROWS else "Over all"
        return f"{where} ({count(len(self.rows), 'row')}), {self.finding}"

    @property
    def finding(self) -> str:
        """The end of the message: what is wrong there."""
        sign, usual = 1 if self.effect > 0 else -1, self.usual or 0.0
        low, high = sorted([sign * self.low, sign * self.high])
        size = self._amount(usual + abs(self.effect))
        size += " percentage points" * self.target.is_probability
        span = f"95% range {self._amount(usual + low)} " + (
            f"to {self._amount(usual + high)}" if np.isfinite(high) else "or more"
        )
        if self.kind == "error":
            return f"predictions miss by {size} on average ({span}), against a usual {self._amount(usual)}."
        return f"predictions run {size} too {'low' if sign > 0 else 'high'} ({span})."

    def _amount(self, value: float) -> str:
        if self.target.is_probability:
            return number(100 * value, digits=2)
        return difference(self.target, value).removeprefix("+")

    def __repr__(self) -> str:
        return self.message


@dataclass(frozen=True, eq=False, repr=False)
class Scan(Result):
    """Regions that were found on one half of the rows and confirmed on the other. `Explainer.scan` gives it.

    Attributes
    ----------
    spots
        Those in the model's variables, and then those that take a column that it doesn't read. Within each,
        the worst comes first: by the squared error that it accounts for.
    scanned
        How many rows have an outcome.
    variables, unread_columns
        The columns that were searched.
    left_out
        The other unread columns, each with what it is, such as "an id".

    Examples
    --------
    >>> import numpy as np, pandas as pd, paribus
    >>> sales = pd.DataFrame({"shop": ["north", "south", "west"] * 200})
    >>> y = np.random.default_rng(0).normal(size=600) + 2 * (sales["shop"] == "west")
    >>> ex = paribus.Explainer(lambda rows: np.zeros(len(rows)), sales, y, reference="held-out")
    >>> ex.scan().spots[0].rule
    'shop is "west"'
    """

    spots: tuple[Spot, ...]
    scanned: int
    variables: tuple[Hashable, ...]
    unread_columns: tuple[Hashable, ...]
    left_out: dict[Hashable, str]

    @property
    def summary(self) -> str:
        rows = count(self.scanned, "row")
        if self.spots:
            spots = count(len(self.spots), "weak spot")
            return f"Found {spots} in {rows}, beyond what chance would give."
        if self.scanned < 2 * MIN_ROWS:
            return f"Too few rows to scan: it takes {2 * MIN_ROWS} with an outcome, not {self.scanned}."
        return (
            f"No weak spot was confirmed in {rows}, which doesn't rule out mild ones, those of under about "
            f"{2 * MIN_ROWS} rows, or those that take more than three conditions to describe."
        )

    @property
    def scope(self) -> str:
        """Which columns were searched, and which were not."""
        text = f"Looked at the model's {count(len(self.variables), 'variable')}"
        if unread := self.unread_columns:
            text += (
                f" and at {count(len(unread), 'column')} that it doesn't read: {listing(unread, _MAX_NAMED)}"
            )
        left_out = [f"{name!r} ({what})" for name, what in self.left_out.items()]
        left_out[_MAX_NAMED:] = ["..."] * (len(left_out) > _MAX_NAMED)
        return f"{text}. Left out: {', '.join(left_out)}." if left_out else f"{text}."

    def __repr__(self) -> str:
        read, unread = (
            [spot.message for spot in self.spots if spot.unread is kind] for kind in (False, True)
        )
        lines = [*read, *[UNREAD_CAVEAT] * bool(unread), *unread, self.scope]
        return "\n  ".join([f"{self.heading}. {self.summary}", *lines])

    def frame(self) -> pd.DataFrame:
        """A row per spot: kind, rule, size, effect, low, high, typical_row, message, unread."""
        columns = ["kind", "rule", "size", "effect", "low", "high", "typical_row", "message", "unread"]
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
