"""Typical neighbourhoods: those of a seeded sample of reference rows, against which others are ranked."""

from collections.abc import Callable, Hashable
from typing import TypeVar

import numpy as np

from paribus.explain_core.arrays import Floats
from paribus.explain_core.caching import lazy
from paribus.explain_core.localities import REACH, Localities
from paribus.explain_core.observations import Observations

T = TypeVar("T")

#: A rank above this is unusual.
UNUSUAL = 0.95
FEWEST_ROWS = 20
_SAMPLE = (100, 500)
_CELLS_TO_SEARCH = 1_000_000_000
_NEIGHBOURS_TO_KEEP = 2_000_000


class Typical:
    """Keeps running sums over each sampled row's neighbours, so that one search serves every k."""

    def __init__(self, like: Localities, depth: int) -> None:
        self._explainer = explainer = like.explainer
        search = explainer.outcome_search
        cells = len(search.candidates) * len(like.metric.variables)
        affordable = min(_CELLS_TO_SEARCH // cells, _NEIGHBOURS_TO_KEEP // depth)
        # A user's function and the trees' leaves are compared one row at a time, which is slow.
        size = int(
            np.clip(affordable if like.metric.kind in ("gower", "weighted") else affordable // 100, *_SAMPLE)
        )
        self._sample = search.candidates[: min(size, 200) if callable(like.metric.kind) else size]
        observations = Observations.at(explainer.table, self._sample)
        self.rows, distances = search.nearest(observations, depth, like.metric)
        self._distances = distances.cumsum(axis=1)

    def mean_of(self, values: Floats, k: int) -> Floats:
        """Each neighbourhood's mean of something that every reference row has."""
        mean: Floats = values[self.rows[:, :k]].mean(axis=1)
        return mean

    def distance(self, k: int) -> Floats:
        return _mean(self._distances, k)

    def spread(self, k: int) -> Floats:
        return _mean(self._departures, k)

    @lazy
    def _departures(self) -> Floats:
        predictions = self._explainer.reference_predictions
        return np.abs(predictions[self.rows] - predictions[self._sample, None]).cumsum(axis=1)


def typical(here: Localities) -> Typical:
    """Computed once per explainer and metric, and again only for a k beyond all that came before."""
    depth = REACH << ((here.size - 1) // REACH).bit_length()
    return per_metric(here, ("typical", depth), lambda: Typical(here, depth))


def per_metric(here: Localities, what: Hashable, compute: Callable[[], T]) -> T:
    """Computes something once per explainer and metric."""
    kind = here.metric.kind
    key = (what, kind if isinstance(kind, Hashable) else id(kind), here.metric.variables)
    # Keeping the metric alive keeps its id from being reused.
    found: T = here.explainer.cache.get(key, lambda: (compute(), kind))[0]
    return found


def why_no_rank(here: Localities) -> str | None:
    rows = len(here.explainer.outcome_search.candidates)
    if rows >= FEWEST_ROWS:
        return None
    return f"Too few reference rows to tell what is usual: there are {rows}, and it takes {FEWEST_ROWS}."


def rank(values: Floats, usual: Floats) -> Floats:
    """The share of `usual` that each value exceeds. Ties don't count, even if rounding parts them.

    >>> rank(np.array([0.0, 2.0, 9.0]), np.array([0.0, 1.0, 2.0, 3.0])).tolist()
    [0.0, 0.5, 1.0]
    """
    return np.sort(usual).searchsorted(values - 1e-9 * np.abs(values)) / len(usual)


def _mean(sums: Floats, k: int) -> Floats:
    k = min(k, sums.shape[1])
    return sums[:, k - 1] / k
