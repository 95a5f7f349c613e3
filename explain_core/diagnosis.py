"""Everything about one prediction. Each part is computed when it is first read."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from paribus.explain_core.bias_by_k import BiasByK, bias_by_k
from paribus.explain_core.caching import lazy
from paribus.explain_core.fidelity import Fidelity
from paribus.explain_core.grids import GridSpec
from paribus.explain_core.interval import intervals, why_no_interval
from paribus.explain_core.local_bias import local_bias
from paribus.explain_core.localities import Localities
from paribus.explain_core.neighbours import Neighbours
from paribus.explain_core.profiles import Profile
from paribus.explain_core.result import Result
from paribus.explain_core.stability import Stability
from paribus.explain_core.statistics.two_sample import Significance
from paribus.explain_core.verdict import Checks, Verdict, score_columns
from paribus.explain_core.wording import number

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


@dataclass(frozen=True, eq=False, repr=False)
class Diagnosis(Result):
    locality: Localities
    #: The variables to profile; None stands for all, the most important first.
    variables: Sequence[Hashable] | None
    grid: GridSpec

    def __repr__(self) -> str:
        span = " (90% range {} to {})".format(*map(number, self.interval)) if self.interval else ""
        return f"{self.heading}: {number(self.prediction)}{span}\n{self.verdict.checks!r}"

    @property
    def prediction(self) -> float:
        return float(self.locality.predictions[0])

    @lazy
    def neighbours(self) -> Neighbours:
        here = self.locality
        return Neighbours(self.model, self.target, here.rows[0], here.distances[0], here.explainer.table)

    @lazy
    def fidelity(self) -> Fidelity:
        residuals = self.locality.explainer.residuals
        return Fidelity(self.model, self.target, residuals, self.neighbours.rows, self._test_bias)

    def _test_bias(self) -> Significance:
        bias = local_bias(self.locality)
        return Significance(float(bias.mean[0]), float(bias.pvalue[0]))

    @lazy
    def verdict(self) -> Verdict:
        return Verdict(self.model, self.target, Checks(self.locality))

    @lazy
    def interval(self) -> tuple[float, float] | None:
        """A 90% range for the outcome or, from a classifier, for this case's probability."""
        if self.why_no_interval:
            return None
        low, high = intervals(self.locality)
        return float(low[0]), float(high[0])

    @property
    def why_no_interval(self) -> str | None:
        return why_no_interval(self.locality)

    @lazy
    def bias_by_k(self) -> BiasByK:
        used = self.verdict.checks["bias"].figures["neighbours"]
        return bias_by_k(self.locality, self.locality.size if np.isnan(used) else int(used))

    @lazy
    def stability(self) -> Stability:
        explainer, own, near = self.locality.explainer, self.locality.observations, self.neighbours.rows
        names = self.variables or list(explainer.importance(own).oscillations)
        rows = own.followed_by(near).set_axis(pd.Index(np.append(-1, near)))
        grids = explainer.profiler.grids(names, self.grid, own.rows)
        profiles = Profile.of(self.model, self.target, explainer.profiler, rows, grids)
        if explainer.why_no_residuals:
            return Stability(self.model, self.target, profiles, None, None, explainer.table)
        residuals, predicted = explainer.residuals.values[near], explainer.residuals.predicted[near]
        return Stability(self.model, self.target, profiles, residuals, predicted, explainer.table)

    def frame(self) -> pd.DataFrame:
        """One row, with the columns of `Explainer.score`."""
        index = self.locality.observations.rows.index
        return self.target.stamp(pd.DataFrame(score_columns(self.locality), index=index))

    def plot(self) -> "Figure":
        """The stability plot."""
        return self.stability.plot()
