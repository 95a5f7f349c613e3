"""Which model does better around one observation: a paired comparison on the same neighbours."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from paribus.explain_core.context import Context, once_per_context
from paribus.explain_core.result import Result
from paribus.explain_core.statistics.mean_test import ALPHA, MIN_NEIGHBOURS
from paribus.explain_core.statistics.paired import paired_test
from paribus.explain_core.utils.arrays import Positions
from paribus.explain_core.utils.errors import ParibusError
from paribus.explain_core.utils.formatting import count, number, p_value
from paribus.explain_core.whole_model.rivals import distinct_labels, require_same_rows

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


@dataclass(frozen=True)
class Standing:
    """One model on the neighbours. The leader has no range and no p-value."""

    model: str
    #: The root of the mean squared error, in the outcome's units.
    rmse: float
    #: Its mean squared error minus the leader's, with a 95% range. Both allow for the number of models.
    difference: float = 0.0
    low: float = np.nan
    high: float = np.nan
    pvalue: float = np.nan


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Result):
    """`model` is the one whose neighbours were used.

    >>> import numpy as np, pandas as pd, paribus
    >>> flats = pd.DataFrame({"area": range(20, 120)})
    >>> y = 3 * flats["area"] + np.random.default_rng(0).normal(size=100)
    >>> right = paribus.Explainer(lambda r: 3 * r["area"], flats, y, label="right", reference="held-out")
    >>> wrong = paribus.Explainer(lambda r: 4 * r["area"], flats, y, label="wrong", reference="held-out")
    >>> paribus.compare([wrong, right], {"area": 50}).best
    'right'
    """

    rows: Positions
    #: The smallest error first.
    standings: tuple[Standing, ...]

    @property
    def best(self) -> str | None:
        """The model that beats every other beyond chance, if one does."""
        leader, *others = self.standings
        return leader.model if all(other.pvalue < ALPHA for other in others) else None

    @property
    def message(self) -> str:
        leader, *others = self.standings
        rival = max(others, key=lambda other: other.pvalue)
        rows = count(len(self.rows), "similar case")
        errors = (
            f"a root mean squared error of {self._amount(leader.rmse)} against {self._amount(rival.rmse)}"
        )
        errors += " percentage points" if self.target.is_probability else ""
        if len(self.rows) < MIN_NEIGHBOURS:
            return f"Too few similar cases to compare: it takes {MIN_NEIGHBOURS}, not {len(self.rows)}."
        if self.best is None:
            pair, chance = f"{leader.model} from {rival.model}", p_value(rival.pvalue)
            return f"The {rows} can't tell {pair}: {errors} could be chance ({chance})."
        verdict = f"{leader.model} does {'better' if len(others) == 1 else 'best'} on {rows}"
        return f"{verdict}: {errors} for {rival.model} ({p_value(rival.pvalue)})."

    def _amount(self, error: float) -> str:
        return number(100 * error if self.target.is_probability else error)

    def __repr__(self) -> str:
        return f"{self.target.title}: {self.message}"

    def frame(self) -> pd.DataFrame:
        """A row per model, the leader first: model, rmse, difference, low, high, pvalue."""
        return self.target.stamp(pd.DataFrame(self.standings))

    def plot(self) -> "Figure":
        """How far each model is behind the leader, with its range."""
        from paribus.explain_core.plots import as_figure
        from paribus.explain_core.plots.comparison import comparison_figure

        return as_figure(comparison_figure(self), self.heading)


def compare_on(contexts: Sequence[Context], rows: Positions) -> Comparison:
    """Which model has the smaller squared errors on the reference rows at these positions."""
    require_comparable(contexts)
    return _compared(contexts, np.asarray(rows))


def require_comparable(contexts: Sequence[Context]) -> None:
    require_same_rows(contexts)
    if len(contexts) < 2:
        raise ParibusError("A comparison needs a list of at least two explainers, but got one.")
    labels = distinct_labels(contexts)
    first, name = contexts[0], labels[0]
    for other, label in zip(contexts, labels, strict=True):
        other.require_honest_residuals(f"Comparing {label!r}")
        if (other.target.task, other.target.target_class) != (first.target.task, first.target.target_class):
            raise ParibusError(
                f"{name!r} gives the {first.target.title}, but {label!r} the {other.target.title}. "
                "Models can only be compared on the same task and target_class."
            )
    for other, label in zip(contexts[1:], labels[1:], strict=True):
        if not _same_outcomes(first, other):
            raise ParibusError(f"{name!r} and {label!r} have different outcomes. Give both the same y.")


@once_per_context
def _same_outcomes(first: Context, other: Context) -> bool:
    both = first.predictor.usable & other.predictor.usable
    mine, theirs = first.residuals.observed[both], other.residuals.observed[both]
    return bool(np.allclose(mine, theirs, 1e-6, 0, equal_nan=True))


def _compared(contexts: Sequence[Context], rows: Positions) -> Comparison:
    first, labels = contexts[0], distinct_labels(contexts)
    rows = rows[np.all([one.residuals.known[rows] for one in contexts], axis=0)] if len(rows) else rows
    if not len(rows):
        raise ParibusError("A comparison needs neighbours with an outcome, but there are none.")
    observed = first.residuals.observed[rows]
    predicted = np.array([one.residuals.predicted[rows] for one in contexts])
    losses = np.mean((observed - predicted) ** 2, axis=1)
    leader, *others = np.argsort(losses, kind="stable").tolist()
    standings = [Standing(labels[leader], float(np.sqrt(losses[leader])))]
    for other in others:
        best = contexts[leader]
        tested = paired_test(
            best.residuals, best.noise_shapes, best.target.is_probability, rows, predicted[other], len(others)
        )
        standings.append(Standing(labels[other], float(np.sqrt(losses[other])), *tested))
    return Comparison(first.label, first.target, rows, tuple(standings))
