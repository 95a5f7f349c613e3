"""The nearest reference rows under any metric, for one observation or many."""

from collections.abc import Callable
from typing import Any

import numpy as np

from paribus.explain_core.data.observations import Observations
from paribus.explain_core.models.answers import as_matrix
from paribus.explain_core.models.predictor import Predictor
from paribus.explain_core.neighbours.gower import Space, sort_key
from paribus.explain_core.neighbours.gower_finder import GowerFinder
from paribus.explain_core.neighbours.metric import Metric
from paribus.explain_core.neighbours.proximity import ProximityFinder
from paribus.explain_core.neighbours.ranking import Found, in_steps, smallest
from paribus.explain_core.utils.arrays import Mask, Positions
from paribus.explain_core.utils.caching import lazy
from paribus.explain_core.utils.errors import ParibusError


class NeighbourSearch:
    """Searches the `eligible` reference rows."""

    def __init__(self, predictor: Predictor, eligible: Mask | None = None) -> None:
        self.predictor = predictor
        self.table = predictor.table
        self._place_of = {name: place for place, name in enumerate(self.table.names)}
        shuffled = self.table.shuffled
        #: In tie-breaking order.
        self.candidates: Positions = shuffled if eligible is None else shuffled[eligible[shuffled]]
        self._eligible = np.ones(len(self.table), dtype=bool) if eligible is None else eligible

    def available(self, observations: Observations) -> Positions:
        """How many neighbours each observation can have: a reference row is not its own."""
        own = observations.positions
        return len(self.candidates) - ((own >= 0) & self._eligible[own])

    def nearest(self, observations: Observations, k: int, metric: Metric) -> Found:
        """Positions and distances, a row per observation, nearest first. Fewer than k if rows run out."""
        k = int(self.available(observations).min(initial=min(k, len(self.candidates))))
        if not (k and len(observations)):
            return np.empty((len(observations), k), dtype=np.intp), np.empty((len(observations), k))
        if callable(metric.kind):
            return self._by_function(observations, k, metric.kind, list(metric.variables))
        if metric.kind == "proximity":
            return self._by_leaves.nearest(observations.rows, observations.positions, k)
        places = np.array([self._place_of[name] for name in metric.variables])
        weights = np.ones(len(places)) if metric.weights is None else np.array(metric.weights)
        queries = self._by_values.space.queries(observations.codes, places, weights)
        return self._by_values.nearest(queries, observations.positions, k)

    @lazy
    def _by_values(self) -> GowerFinder:
        return GowerFinder(Space.of_columns(list(self.table.columns.values())), self.candidates)

    @lazy
    def _by_leaves(self) -> ProximityFinder:
        return ProximityFinder(self.predictor, self.candidates)

    def _by_function(
        self, observations: Observations, k: int, metric: Callable[..., Any], names: list[Any]
    ) -> Found:
        own, rows = observations.rows[names], self.table.data[names]

        def find(one: slice) -> Found:
            try:
                answer = metric(own.iloc[one], rows)
            except Exception as error:
                raise ParibusError(f"The metric raised {type(error).__name__}: {error}") from error
            distances = as_matrix(np.ravel(answer), len(rows), "The metric").T
            return smallest(distances, sort_key(distances), self.candidates, observations.positions[one], k)

        return in_steps(find, len(own), step=1)
