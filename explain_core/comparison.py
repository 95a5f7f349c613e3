"""Which model does better around one observation: a paired comparison on the same neighbours."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from paribus.explain_core.arrays import Positions
from paribus.explain_core.errors import ParibusError
from paribus.explain_core.explainer import Explainer
from paribus.explain_core.limits import whole_number
from paribus.explain_core.neighbours import Metric
from paribus.explain_core.result import Result
from paribus.explain_core.review import Review
from paribus.explain_core.statistics.mean_test import ALPHA, FEWEST_NEIGHBOURS
from paribus.explain_core.statistics.paired import paired_test
from paribus.explain_core.wording import count, number, p_value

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
        if len(self.rows) < FEWEST_NEIGHBOURS:
            return f"Too few similar cases to compare: it takes {FEWEST_NEIGHBOURS}, not {len(self.rows)}."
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


def compare(
    explainers: Iterable[Explainer],
    obs: Any,
    k: int = 50,
    metric: Any = "gower",
    distance_variables: Any = None,
) -> Comparison:
    """Which model has the smaller squared errors on the first one's k neighbours of `obs`."""
    review = _comparable(explainers)
    first = review.explainers[0]
    distance = Metric.checked(first.table, metric, distance_variables)
    rows, _ = first.outcome_search.nearest(first.observe_one(obs), whole_number("k", k, 1), distance)
    return _compared(review, rows[0])


def compare_on(explainers: Iterable[Explainer], rows: Positions) -> Comparison:
    """As `compare`, on the reference rows at these positions."""
    return _compared(_comparable(explainers), np.asarray(rows))


def _comparable(explainers: Iterable[Explainer]) -> Review:
    review = Review(list(explainers) if isinstance(explainers, Iterable) else [explainers])
    if len(review.explainers) < 2:
        raise ParibusError("A comparison needs a list of at least two explainers, but got one.")
    first, name = review.explainers[0], review.labels[0]
    for other, label in zip(review.explainers, review.labels, strict=True):
        other.require_honest_residuals(f"Comparing {label!r}")
        if (other.task, other.target_class) != (first.task, first.target_class):
            raise ParibusError(
                f"{name!r} gives the {first.target.title}, but {label!r} the {other.target.title}. "
                "Models can only be compared on the same task and target_class."
            )
    for other, label in zip(review.explainers[1:], review.labels[1:], strict=True):
        if not first.cache.get(("same outcomes", other), partial(_same_outcomes, first, other)):
            raise ParibusError(f"{name!r} and {label!r} have different outcomes. Give both the same y.")
    return review


def _same_outcomes(first: Explainer, other: Explainer) -> bool:
    return bool(np.allclose(first.residuals.observed, other.residuals.observed, 1e-6, 0, equal_nan=True))


def _compared(review: Review, rows: Positions) -> Comparison:
    first = review.explainers[0]
    rows = rows[first.residuals.known[rows]] if len(rows) else rows
    if not len(rows):
        raise ParibusError("A comparison needs neighbours with an outcome, but there are none.")
    observed = first.residuals.observed[rows]
    predicted = np.array([one.residuals.predicted[rows] for one in review.explainers])
    losses = np.mean((observed - predicted) ** 2, axis=1)
    leader, *others = np.argsort(losses, kind="stable").tolist()
    standings = [Standing(review.labels[leader], float(np.sqrt(losses[leader])))]
    for other in others:
        tested = paired_test(review.explainers[leader], rows, predicted[other], len(others))
        standings.append(Standing(review.labels[other], float(np.sqrt(losses[other])), *tested))
    return Comparison(first.label, first.target, rows, tuple(standings))
