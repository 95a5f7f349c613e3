"""Observations together with their neighbourhoods: what every check starts from."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np

from paribus.explain_core.arrays import Floats, Positions
from paribus.explain_core.caching import Cache, lazy
from paribus.explain_core.neighbours import Metric
from paribus.explain_core.observations import Observations
from paribus.explain_core.statistics.mean_test import FEWEST_OFF_MODE, WIDEST
from paribus.explain_core.statistics.poisson_binomial import EventCounts

if TYPE_CHECKING:
    from paribus.explain_core.explainer import Explainer

#: The most neighbours that a search finds ahead of need, so that trying another k costs no new one.
REACH = 200
#: The fewest residuals whose extremes make a 90% range.
FEWEST_FOR_INTERVAL = 19
_ROUNDING = 1e-15


@dataclass(frozen=True, eq=False)
class Localities:
    """Arrays have a row per observation, so one diagnosis and a scored table share their code."""

    explainer: "Explainer"
    observations: Observations
    k: int
    metric: Metric
    _counts: Cache[EventCounts] = field(default_factory=lambda: Cache(2), init=False, repr=False)

    def __len__(self) -> int:
        return len(self.observations)

    def take(self, which: Positions) -> "Localities":
        return replace(self, observations=self.observations.take(which))

    @lazy
    def predictions(self) -> Floats:
        return self.explainer.predict(self.observations)

    @lazy
    def available(self) -> int:
        """How many neighbours every observation can have."""
        return int(self.explainer.outcome_search.available(self.observations).min())

    @property
    def size(self) -> int:
        """How many neighbours each one has: k, unless the rows run out."""
        return min(self.k, self.available)

    @lazy
    def _found(self) -> tuple[Positions, Floats]:
        depth = max(self.k, REACH if len(self) == 1 else self._likely_need())
        return self.explainer.outcome_search.nearest(self.observations, depth, self.metric)

    def _likely_need(self) -> int:
        """Where most outcomes are the same, the bias check will widen most neighbourhoods."""
        explainer, y, size = self.explainer, self.explainer.y, self.k
        if y is not None and not explainer.target.is_probability and not explainer.why_no_evidence:
            share = explainer.cache.get("off the mode", lambda: 1 - y.value_counts(normalize=True).iloc[0])
            while size * share < FEWEST_OFF_MODE and size < WIDEST:
                size = min(2 * size, WIDEST)
        return max(size, FEWEST_FOR_INTERVAL)

    @property
    def rows(self) -> Positions:
        """The neighbours' positions, nearest first. All of them have an outcome, if any row does."""
        return self._found[0][:, : self.k]

    @property
    def distances(self) -> Floats:
        return self._found[1][:, : self.k]

    def nearest(self, size: int, which: Positions | None = None) -> Positions:
        """As `rows`, for another number of neighbours, and for some observations or all."""
        found = self._found[0]
        if min(size, self.available) <= found.shape[1]:
            return found[slice(None) if which is None else which, :size]
        some = self.observations if which is None else self.observations.take(which)
        return self.explainer.outcome_search.nearest(some, size, self.metric)[0]

    def event_counts(self, size: int) -> EventCounts:
        """How many of that many neighbours were in the target class, against how many could have been."""

        def count() -> EventCounts:
            rows = self.nearest(size)
            return EventCounts(self.chances[rows], self.explainer.residuals.observed[rows].sum(axis=1))

        return self._counts.get(min(size, self.available), count)

    @property
    def chances(self) -> Floats:
        """The probabilities behind the reference rows' residuals, none of them 0 or 1."""
        explainer = self.explainer
        chances: Floats = explainer.cache.get("chances", lambda: self.unsure(explainer.residuals.predicted))
        return chances

    def unsure(self, chances: Floats) -> Floats:
        """A forest's 0 only says that no tree voted for the class, so it is read as half a vote."""

        def half_a_step() -> float:
            predicted = self.explainer.residuals.predicted
            doubt = np.minimum(predicted, 1 - predicted)
            return float(doubt.min(where=doubt > _ROUNDING, initial=0.01)) / 2

        margin = self.explainer.cache.get("half a step", half_a_step)
        certain = np.minimum(chances, 1 - chances) <= _ROUNDING
        return np.clip(np.where(certain, np.clip(chances, margin, 1 - margin), chances), 1e-9, 1 - 1e-9)
