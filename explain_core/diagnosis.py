"""Everything about one prediction. Each part is computed when it is first read."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from paribus.explain_core.caching import lazy
from paribus.explain_core.fidelity import Fidelity
from paribus.explain_core.grids import GridSpec
from paribus.explain_core.localities import Localities
from paribus.explain_core.neighbours import Neighbours
from paribus.explain_core.profiles import Profile
from paribus.explain_core.result import Result
from paribus.explain_core.stability import Stability
from paribus.explain_core.two_sample import Significance

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


@dataclass(frozen=True, eq=False)
class Diagnosis(Result):
    locality: Localities
    #: The variables to profile; None stands for all, the most important first.
    variables: Sequence[Hashable] | None
    grid: GridSpec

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
        return Fidelity(self.model, self.target, residuals, self.neighbours.rows, Significance)

    @lazy
    def stability(self) -> Stability:
        explainer, own, near = self.locality.explainer, self.locality.observations, self.neighbours.rows
        names = self.variables or list(explainer.importance(own).oscillations)
        rows = own.followed_by(near).set_axis(pd.Index(np.append(-1, near)))
        grids = explainer.profiler.grids(names, self.grid, own.rows)
        profiles = Profile.of(
            self.model, self.target, rows, grids, explainer.profiler.evaluate(self.target, rows, grids)
        )
        residuals = None if explainer.why_no_residuals else explainer.residuals.values[near]
        return Stability(self.model, self.target, profiles, residuals, explainer.table)

    def plot(self) -> "Figure":
        """The stability plot."""
        return self.stability.plot()
