"""The contributions of one or several observations."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from paribus.explain_core.contributions.methods import Method
from paribus.explain_core.contributions.wording import because, both_ways, cell_text
from paribus.explain_core.data.columns import Column
from paribus.explain_core.data.frames import row_labels
from paribus.explain_core.models.decision import Decision
from paribus.explain_core.result import Result
from paribus.explain_core.utils.arrays import Floats, Positions
from paribus.explain_core.utils.caching import lazy
from paribus.explain_core.utils.errors import ParibusError, listing

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

Against: TypeAlias = Literal["all", "neighbours", "row", "rows"]

_COMPARED_WITH = {
    "all": "all rows",
    "neighbours": "similar rows",
    "row": "another case",
    "rows": "other cases",
}
#: Against the size of the predictions. Anything smaller is left by rounding.
_NOISE = 1e-12


class Reason(NamedTuple):
    """One variable's contribution to one prediction."""

    variable: Hashable
    #: The user's words for the variable.
    label: str
    value: Any
    #: The value as people read it, with its unit.
    value_text: str
    contribution: float
    #: The standard error of a sampled contribution, and 0 for any other.
    error: float


@dataclass(frozen=True, eq=False, repr=False)
class Contributions(Result):
    """Each variable's share of the distance from a baseline to the prediction.

    Attributes
    ----------
    rows
        The observations.
    predictions, baselines
        One for each observation.
    values, errors
        A row for each observation and a column for each variable. An error is the standard error of a sampled
        value, and 0 for any other.
    against
        "all", "neighbours", or "row" or "rows" for other observations.
    method
        "exact"; "rescaled" for trees under a link function, whose exact values are rescaled to the outcome's
        units; or "sampled".

    Examples
    --------
    >>> import pandas as pd, paribus
    >>> flats = pd.DataFrame({"rooms": [1, 3], "floor": [0, 4]})
    >>> ex = paribus.Explainer(lambda rows: 100 * rows["rooms"] - 10 * rows["floor"], flats)
    >>> ex.contributions(ex.row(1), against=ex.row(0)).frame()
       observation variable value  contribution  baseline
    0            1    rooms     3         200.0     100.0
    1            1    floor     4         -40.0     100.0
    """

    columns: Sequence[Column]
    rows: pd.DataFrame
    predictions: Floats
    baselines: Floats
    values: Floats
    errors: Floats
    against: Against
    method: Method

    @property
    def observations(self) -> pd.Index:
        """What each observation is called: its index label, or its place if labels repeat."""
        return row_labels(self.rows)

    @lazy
    def order(self) -> Positions:
        """For each observation, the places of the variables from the largest contribution down."""
        return np.argsort(-np.abs(self.values), axis=1, kind="stable")

    @lazy
    def counts(self) -> Positions:
        """For each observation, how many variables contribute at all."""
        noise = _NOISE * np.maximum(np.abs(self.predictions), np.abs(self.baselines))
        return np.asarray((np.abs(self.values) > noise[:, None]).sum(axis=1))

    def reasons(self, which: int = 0) -> list[Reason]:
        """The variables that contribute to the observation at this place, largest first."""
        cells = self.rows.iloc[[which]].astype(object).to_numpy()[0]
        values, errors = self.values[which].tolist(), self.errors[which].tolist()
        return [
            Reason(column.name, column.label, cells[at], cell_text(column, cells[at]), values[at], errors[at])
            for at in self.order[which, : self.counts[which]]
            for column in [self.columns[at]]
        ]

    @property
    def compared_with(self) -> str:
        """What the baseline stands for, in words."""
        return _COMPARED_WITH[self.against]

    @property
    def summary(self) -> str:
        """The first observation's main reasons, as a sentence."""
        return self.summary_for(self.target.decision)

    def summary_for(self, decision: Decision | None) -> str:
        """The summary that follows this decision. It never gives what opposes the decision as its reason."""
        reasons = [(reason.label, reason.contribution) for reason in self.reasons()]
        if decision and reasons and self.against == "all":
            is_above = decision.is_above(self.predictions[0])
            if sum(size for _, size in reasons) * (1 if is_above else -1) < 0:
                return both_ways(self.target, reasons, self.baselines[0], is_above)
        return because(self.target, reasons)

    def frame(self) -> pd.DataFrame:
        """observation, variable, value, contribution and baseline; and error, if the values are sampled."""
        row, column = np.repeat(np.arange(len(self.rows)), len(self.columns)), self.order.ravel()
        columns = {
            "observation": self.observations.take(row),
            "variable": self.rows.columns.to_flat_index().take(column),
            "value": pd.Series(self.rows.astype(object).to_numpy()[row, column], dtype=object),
            "contribution": self.values[row, column],
            "baseline": self.baselines[row],
            **({"error": self.errors[row, column]} if self.method == "sampled" else {}),
        }
        return self.target.stamp(pd.DataFrame(columns))

    def plot(self, observation: Hashable | None = None) -> "Figure":
        """A waterfall from the baseline to the prediction, for the first observation or the one so called."""
        from paribus.explain_core.plots import as_figure
        from paribus.explain_core.plots.contributions import waterfall_figure

        names = self.observations.tolist()
        if observation is not None and observation not in names:
            raise ParibusError(f"There is no observation {observation!r}. Choose from {listing(names)}.")
        which = 0 if observation is None else names.index(observation)
        heading = self.heading + (f", observation {names[which]}" if len(names) > 1 else "")
        return as_figure(waterfall_figure(self, which), heading)
