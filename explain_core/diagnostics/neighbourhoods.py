"""Observations together with their neighbourhoods: what every check starts from."""

from dataclasses import dataclass, field, replace

import numpy as np

from paribus.explain_core.context import Context, once_per_context
from paribus.explain_core.data.observations import Observations
from paribus.explain_core.diagnostics.group_search import GroupSearch
from paribus.explain_core.neighbours import Metric
from paribus.explain_core.statistics.mean_test import MIN_OFF_MODE, WIDEST
from paribus.explain_core.statistics.poisson_binomial import EventCounts
from paribus.explain_core.utils.arrays import Floats, Positions
from paribus.explain_core.utils.caching import Cache, lazy

#: A search for one observation finds at least this many, so that trying another k takes no new search.
REACH = 200
#: The fewest residuals whose extremes make a 90% range.
MIN_FOR_INTERVAL = 19


@dataclass(frozen=True, eq=False)
class Neighbourhoods:
    """Arrays have a row per observation, so one diagnosis and a scored table share their code."""

    context: Context
    observations: Observations
    k: int
    metric: Metric
    _counts: Cache[EventCounts] = field(default_factory=lambda: Cache(2), init=False, repr=False)

    def __len__(self) -> int:
        return len(self.observations)

    def take(self, which: Positions) -> "Neighbourhoods":
        return replace(self, observations=self.observations.take(which))

    @lazy
    def predictions(self) -> Floats:
        return self.context.predict(self.observations)

    @property
    def independent(self) -> "Neighbourhoods":
        """Neighbours to count as evidence: one row per group, and none from the observation's own group.

        Without groups, these are the neighbours themselves. Finding groups may refit the model.
        """
        return self if self.context.sampling.groups is None else self._one_per_group

    @lazy
    def _one_per_group(self) -> "Neighbourhoods":
        return GroupNeighbourhoods(self.context, self.observations, self.k, self.metric)

    @property
    def available_to_each(self) -> Positions:
        return self.context.outcome_search.available(self.observations)

    @lazy
    def available(self) -> int:
        """How many neighbours every observation can have."""
        return int(self.available_to_each.min())

    @property
    def size(self) -> int:
        """How many neighbours each one has: k, unless the rows run out."""
        return min(self.k, self.available)

    @lazy
    def _found(self) -> tuple[Positions, Floats]:
        depth = max(self.k, REACH if len(self) == 1 else self._likely_need())
        return self._search(self.observations, depth)

    def _search(self, observations: Observations, size: int) -> tuple[Positions, Floats]:
        return self.context.outcome_search.nearest(observations, size, self.metric)

    def _likely_need(self) -> int:
        """Where most outcomes are the same, the bias check will widen most neighbourhoods."""
        context, size = self.context, self.k
        if not context.target.is_probability and not context.why_no_evidence:
            share = context.residuals.share_off_mode
            while size * share < MIN_OFF_MODE and size < WIDEST:
                size = min(2 * size, WIDEST)
        return max(size, MIN_FOR_INTERVAL)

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
        return self._search(some, size)[0]

    def event_counts(self, size: int) -> EventCounts:
        """How many of that many neighbours were in the target class, against how many could have been."""

        def count() -> EventCounts:
            rows = self.nearest(size)
            return EventCounts(
                self.context.residuals.probabilities[rows], self.context.residuals.observed[rows].sum(axis=1)
            )

        return self._counts.get(min(size, self.available), count)


class GroupNeighbourhoods(Neighbourhoods):
    """Each neighbour is the nearest row of another group. Their distances are not kept."""

    @property
    def independent(self) -> Neighbourhoods:
        return self

    @property
    def available_to_each(self) -> Positions:
        return _group_search(self.context).available(self.observations)

    def _search(self, observations: Observations, size: int) -> tuple[Positions, Floats]:
        rows = _group_search(self.context).nearest(observations, min(size, self.available), self.metric)
        return rows, np.broadcast_to(np.nan, rows.shape)


@once_per_context
def _group_search(context: Context) -> GroupSearch:
    groups = context.sampling.groups
    assert groups is not None
    return GroupSearch(context, groups)
