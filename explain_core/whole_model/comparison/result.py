"""How the models rank on some rows, and where each is better."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from paribus.explain_core.result import Result
from paribus.explain_core.statistics.mean_test import ALPHA, MIN_NEIGHBOURS
from paribus.explain_core.utils.arrays import Positions
from paribus.explain_core.utils.formatting import count, numbers, p_value, with_unit
from paribus.explain_core.whole_model.subset import Subset

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


@dataclass(frozen=True)
class Standing:
    """One model on the compared rows. The leader has no range and no p-value."""

    model: str
    #: The root of the mean squared error, in the outcome's units.
    rmse: float
    #: What it is ranked by: the same, or for models of one quantile, the pinball loss.
    error: float
    #: Its mean squared error, or pinball loss, minus the leader's, with a 95% range. The range and the
    #: p-value allow for the number of models.
    difference: float = 0.0
    low: float = np.nan
    high: float = np.nan
    pvalue: float = np.nan


@dataclass(frozen=True, eq=False)
class Advantage:
    """A region where `model` beats `rival`. Its figures come from rows that had no part in finding it."""

    model: str
    rival: str
    rule: str
    conditions: tuple[Subset, ...]
    #: The positions of all reference rows that meet the rule, and have an outcome.
    rows: Positions
    #: As in `Standing`.
    error: float
    rival_error: float
    difference: float
    low: float
    high: float


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Result):
    """Models' losses on the same rows, compared row by row. `paribus.compare` gives it.

    Attributes
    ----------
    rows
        The positions of the rows: the first model's neighbours of an observation, or else all.
    standings
        A model each, the smallest error first. `frame()` has them as a table.
    quantile
        The one that all the models predict, if so. They are then compared by its pinball loss.
    regions
        On all rows, where one model beats another. `regions_frame()` has them as a table.
    overall
        The comparison on all rows, if an observation's neighbours name no `best`.

    Examples
    --------
    >>> import numpy as np, pandas as pd, paribus
    >>> flats = pd.DataFrame({"area": range(20, 120)})
    >>> y = 3 * flats["area"] + np.random.default_rng(0).normal(size=100)
    >>> right = paribus.Explainer(lambda r: 3 * r["area"], flats, y, label="right", reference="held-out")
    >>> wrong = paribus.Explainer(lambda r: 4 * r["area"], flats, y, label="wrong", reference="held-out")
    >>> paribus.compare([wrong, right], {"area": 50}).best
    'right'
    """

    rows: Positions
    standings: tuple[Standing, ...]
    is_local: bool
    quantile: float | None
    regions: tuple[Advantage, ...] = ()
    overall: "Comparison | None" = None

    @property
    def best(self) -> str | None:
        """The model that beats every other beyond chance on these rows, if one does."""
        leader, *others = self.standings
        return leader.model if all(other.pvalue < ALPHA for other in others) else None

    @property
    def message(self) -> str:
        if self.overall is None:
            return self._own_message
        if self.overall.best is None:
            return f"{self._own_message} Nor can all {count(len(self.overall.rows), 'row')}."
        return f"{self._own_message} But {self.overall.message}"

    @property
    def _own_message(self) -> str:
        leader, *others = self.standings
        rival, noun = max(others, key=lambda other: other.pvalue), "similar case" if self.is_local else "row"
        rows, errors = count(len(self.rows), noun), self._errors(leader.error, rival.error)
        if len(self.rows) < MIN_NEIGHBOURS:
            return f"Too few {noun}s to compare: it takes {MIN_NEIGHBOURS}, not {len(self.rows)}."
        pvalue = "" if np.isnan(rival.pvalue) else f" ({p_value(rival.pvalue)})"
        if self.best is None:
            return (
                f"The {rows} can't tell {leader.model} from {rival.model}: {errors} could be chance{pvalue}."
            )
        verb, where = "better" if len(others) == 1 else "best", rows if self.is_local else f"all {rows}"
        return f"{leader.model} does {verb} on {where}: {errors} for {rival.model}{pvalue}."

    def finding(self, region: Advantage) -> str:
        """What one of the `regions` shows."""
        errors = self._errors(region.error, region.rival_error)
        return f"{region.model} does better: {errors} for {region.rival}."

    def _errors(self, own: float, other: float) -> str:
        name = "a root mean squared error" if self.quantile is None else "a pinball loss"
        if self.target.is_probability:
            return "{} of {} against {} percentage points".format(name, *numbers(100 * own, 100 * other))
        texts = (with_unit(one, self.target.output_unit) for one in numbers(own, other))
        return "{} of {} against {}".format(name, *texts)

    def region_message(self, region: Advantage) -> str:
        return f"Where {region.rule} ({count(len(region.rows), 'row')}), {self.finding(region)}"

    def __repr__(self) -> str:
        return "\n  ".join([f"{self.target.title}: {self.message}", *map(self.region_message, self.regions)])

    def frame(self) -> pd.DataFrame:
        """A row per model, the leader first: model, rmse, difference, low, high, pvalue.

        Models of one quantile also have their pinball_loss.
        """
        frame = pd.DataFrame(self.standings)
        errors = frame.pop("error")
        return self.target.stamp(frame if self.quantile is None else frame.assign(pinball_loss=errors))

    def regions_frame(self) -> pd.DataFrame:
        """A row per region: model, rival, rule, size, error, rival_error, difference, low, high."""
        columns = ["model", "rival", "rule", "size", "error", "rival_error", "difference", "low", "high"]
        rows = [
            [len(one.rows) if name == "size" else getattr(one, name) for name in columns]
            for one in self.regions
        ]
        return self.target.stamp(pd.DataFrame(rows, columns=columns))

    def plot(self) -> "Figure":
        """How far each model is behind the leader, with its range."""
        from paribus.explain_core.plots import as_figure
        from paribus.explain_core.plots.comparison import comparison_figure

        return as_figure(comparison_figure(self), self.heading)
