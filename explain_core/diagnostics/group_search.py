"""The nearest row of each of the nearest groups. Such rows are independent of each other."""

import numpy as np
import pandas as pd

from paribus.explain_core.context import Context
from paribus.explain_core.data.observations import Observations
from paribus.explain_core.neighbours import Metric, NeighbourSearch
from paribus.explain_core.utils.arrays import Positions
from paribus.explain_core.utils.caching import lazy

#: A group with no row among this many nearest is represented by the nearest of a sample of its rows.
_MAX_DEPTH = 1000
_SAMPLE_PER_GROUP = 8
_CELLS_PER_STEP = 1_000_000


class GroupSearch:
    """Searches the rows with an outcome. A reference row gets no neighbour from its own group."""

    def __init__(self, context: Context, groups: Positions) -> None:
        self._search = context.outcome_search
        self._groups = groups
        self._has_outcome = np.bincount(groups[self._search.candidates], minlength=groups.max() + 1) > 0
        self._count = int(self._has_outcome.sum())

    def available(self, observations: Observations) -> Positions:
        """How many other groups each observation has."""
        own = self._own_groups(observations)
        others: Positions = self._count - ((own >= 0) & self._has_outcome[own])
        return others

    def nearest(self, observations: Observations, size: int, metric: Metric) -> Positions:
        """A row of positions per observation, nearest first. `size` must be available to all of them."""
        step = max(1, _CELLS_PER_STEP // max(_MAX_DEPTH, _SAMPLE_PER_GROUP * size))
        parts = np.split(np.arange(len(observations)), range(step, len(observations), step))
        return np.concatenate([self._nearest(observations.take(part), size, metric) for part in parts])

    def _nearest(self, observations: Observations, size: int, metric: Metric) -> Positions:
        found = np.empty((len(observations), size), dtype=np.intp)
        short, depth = np.arange(len(observations) if size else 0), 4 * size
        while len(short):
            some, depth = observations.take(short), min(depth, _MAX_DEPTH)
            rows = self._search.nearest(some, depth, metric)[0]
            if depth == _MAX_DEPTH:
                as_new = Observations(some.table, some.rows, np.full(len(some), -1))
                sampled = self._sample_search.nearest(as_new, _SAMPLE_PER_GROUP * (size + 1), metric)[0]
                rows = np.hstack([rows, sampled])
            places = first_of_each(self._groups[rows], self._own_groups(some))[:, :size]
            counts = (places < rows.shape[1]).sum(axis=1)
            done = counts == size
            found[short[done], : places.shape[1]] = np.take_along_axis(rows[done], places[done], axis=1)
            short = short[~done]
            # Twice as deep as the rate so far calls for. The rows that are found don't depend on the steps.
            depth = 2 * depth * size // max(int(np.median(counts[~done])), 1) if len(short) else 0
        return found

    def _own_groups(self, observations: Observations) -> Positions:
        return np.where(observations.positions >= 0, self._groups[observations.positions], -1)

    @lazy
    def _sample_search(self) -> NeighbourSearch:
        rows = self._search.candidates
        earlier = pd.Series(rows).groupby(self._groups[rows]).cumcount().to_numpy()
        sampled = np.zeros(len(self._groups), dtype=bool)
        sampled[rows[earlier < _SAMPLE_PER_GROUP]] = True
        return NeighbourSearch(self._search.predictor, sampled)


def first_of_each(groups: Positions, left_out: Positions) -> Positions:
    """For each row, the places at which a group first appears, padded with the row's length.

    >>> first_of_each(np.array([[7, 7, 2, 5, 2]]), left_out=np.array([5])).tolist()
    [[0, 2, 5, 5, 5]]
    """
    length = groups.shape[1]
    ordered, places = np.divmod(np.sort(groups * length + np.arange(length), axis=1), length)
    is_first = (np.diff(ordered, axis=1, prepend=-1) != 0) & (ordered != left_out[:, None])
    return np.sort(np.where(is_first, places, length), axis=1)
