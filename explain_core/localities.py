"""Observations together with their neighbourhoods: what every check starts from."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from paribus.explain_core.arrays import Floats, Positions
from paribus.explain_core.caching import lazy
from paribus.explain_core.neighbours import Metric
from paribus.explain_core.observations import Observations

if TYPE_CHECKING:
    from paribus.explain_core.explainer import Explainer


@dataclass(frozen=True, eq=False)
class Localities:
    """Arrays have a row per observation, so one diagnosis and a scored table share their code."""

    explainer: "Explainer"
    observations: Observations
    k: int
    metric: Metric

    @lazy
    def predictions(self) -> Floats:
        return self.explainer.predict(self.observations)

    @lazy
    def _nearest(self) -> tuple[Positions, Floats]:
        return self.explainer.outcome_search.nearest(self.observations, self.k, self.metric)

    @property
    def rows(self) -> Positions:
        """The neighbours' positions, nearest first. All of them have an outcome, if any row does."""
        return self._nearest[0]

    @property
    def distances(self) -> Floats:
        return self._nearest[1]
