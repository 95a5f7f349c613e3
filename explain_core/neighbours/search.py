"""The nearest reference rows under any metric, for one observation or many."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from paribus.explain_core.arrays import Floats, Mask, Positions
from paribus.explain_core.errors import ParibusError
from paribus.explain_core.models.answers import as_matrix
from paribus.explain_core.models.predictor import Predictor
from paribus.explain_core.neighbours.gower import gower
from paribus.explain_core.observations import Observations
from paribus.explain_core.table import ReferenceTable

_PAIRS_AT_ONCE = 1_000_000


@dataclass(frozen=True)
class Metric:
    """How distance is measured, and over which variables."""

    kind: str | Callable[[pd.DataFrame, pd.DataFrame], Any]
    variables: tuple[Hashable, ...]

    @classmethod
    def checked(cls, table: ReferenceTable, kind: Any, variables: Any) -> Self:
        if not callable(kind) and kind not in ("gower", "weighted", "proximity"):
            raise ParibusError(
                f'metric must be "gower", "weighted", "proximity" or a function, not {kind!r}.'
            )
        if kind == "proximity" and variables is not None:
            raise ParibusError("Proximity goes by the model's own trees, so it takes no choice of variables.")
        return cls(kind, tuple(table.pick(variables)))


class NeighbourSearch:
    """Searches the `eligible` reference rows. `usage` gives the weights of the weighted metric."""

    def __init__(self, predictor: Predictor, eligible: Mask | None, usage: Callable[[], Floats]) -> None:
        self.predictor = predictor
        self.table = predictor.table
        self._usage = usage
        shuffled = self.table.shuffled
        #: In tie-breaking order.
        self.candidates: Positions = shuffled if eligible is None else shuffled[eligible[shuffled]]
        self._eligible = np.ones(len(self.table), dtype=bool) if eligible is None else eligible

    def available(self, observations: Observations) -> Positions:
        """How many neighbours each observation can have: a reference row is not its own."""
        own = observations.positions
        return len(self.candidates) - ((own >= 0) & self._eligible[own])

    def nearest(self, observations: Observations, k: int, metric: Metric) -> tuple[Positions, Floats]:
        """Positions and distances, a row per observation, nearest first. Fewer than k if rows run out."""
        k = min(k, int(self.available(observations).min()))
        rows, distances = np.empty((len(observations), k), dtype=np.intp), np.empty((len(observations), k))
        step = max(1, _PAIRS_AT_ONCE // max(1, len(self.candidates)))
        for start in range(0, len(observations) if k else 0, step):
            which = np.arange(start, min(start + step, len(observations)))
            some = observations if len(which) == len(observations) else observations.take(which)
            measured, last = self._measure(some, metric)
            for place, distance, behind, own in zip(which, measured, last, some.positions, strict=True):
                # Rounding lets distances that differ only by floating-point error tie.
                key = np.where(self.candidates == own, np.inf, np.round(distance, 12) + 2 * behind)
                close = np.flatnonzero(key <= np.partition(key, k - 1)[k - 1])
                chosen = close[np.argsort(key[close], kind="stable")[:k]]
                rows[place], distances[place] = self.candidates[chosen], distance[chosen]
        return rows, distances

    def _measure(self, observations: Observations, metric: Metric) -> tuple[Floats, Mask]:
        """Distances to all candidates, and which pairs rank last whatever their distance."""
        if callable(metric.kind):
            distances = self._by_function(observations, metric.kind, list(metric.variables))
        elif metric.kind == "proximity":
            leaves, own = self.predictor.reference_leaves, self.predictor.adapter.leaves(observations.rows)
            distances = np.array([(leaves != row).mean(axis=1)[self.candidates] for row in own])
        else:
            place = {name: at for at, name in enumerate(self.table.names)}
            places = [place[name] for name in metric.variables]
            weights = self._usage()[places] if metric.kind == "weighted" else np.ones(len(places))
            columns = [self.table.columns[name] for name in metric.variables]
            return gower(columns, weights, observations.codes[:, places], self.candidates)
        return distances, np.zeros(distances.shape, dtype=bool)

    def _by_function(
        self, observations: Observations, metric: Callable[..., Any], names: list[Any]
    ) -> Floats:
        own, rows = observations.rows[names], self.table.data[names]
        try:
            answers = [metric(own.iloc[[place]], rows) for place in range(len(own))]
        except Exception as error:
            raise ParibusError(f"The metric raised {type(error).__name__}: {error}") from error
        return np.array(
            [as_matrix(np.ravel(a), len(rows), "The metric")[self.candidates, 0] for a in answers]
        )
