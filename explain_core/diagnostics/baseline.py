"""Baseline neighbourhoods: those of a seeded sample of reference rows, against which others are ranked."""

import numpy as np

from paribus.explain_core.context import Context, once_per_context
from paribus.explain_core.data.observations import Observations
from paribus.explain_core.diagnostics.neighbourhoods import REACH, Neighbourhoods
from paribus.explain_core.neighbours import Metric
from paribus.explain_core.utils.arrays import Floats, Mask, Positions
from paribus.explain_core.utils.caching import lazy

#: A rank above this is unusual.
UNUSUAL = 0.95
#: A figure over this many times the usual one is unusual, however common that is.
LARGE_RATIO = 2.0
#: A figure under this many times the usual one is ordinary, whatever its rank.
NOTABLE_RATIO = 1.25
MIN_ROWS = 20
_SAMPLE = (100, 500)
_CELLS_TO_SEARCH = 1_000_000_000
_NEIGHBOURS_TO_KEEP = 2_000_000


class BaselineNeighbourhoods:
    """Keeps running sums over each sampled row's neighbours, so that one search serves every k."""

    def __init__(self, context: Context, metric: Metric, depth: int) -> None:
        self._context, self._metric = context, metric
        search = context.outcome_search
        cells = len(search.candidates) * len(metric.variables)
        affordable = min(_CELLS_TO_SEARCH // cells, _NEIGHBOURS_TO_KEEP // depth)
        # A user's function and the trees' leaves are compared one row at a time, which is slow.
        size = int(
            np.clip(affordable if metric.kind in ("gower", "weighted") else affordable // 100, *_SAMPLE)
        )
        self.sample = search.candidates[: min(size, 200) if callable(metric.kind) else size]
        self._observations = Observations.at(context.table, self.sample)
        self.rows, distances = search.nearest(self._observations, depth, metric)
        self._distances = distances.cumsum(axis=1)

    def independent_rows(self, k: int) -> Positions:
        """The neighbours that count as evidence, as `Neighbourhoods.independent` has them."""
        if self._context.sampling.groups is None:
            return self.rows[:, :k]
        return Neighbourhoods(self._context, self._observations, k, self._metric).independent.rows

    def distance(self, k: int) -> Floats:
        return _mean(self._distances, k)

    def spread(self, k: int) -> Floats:
        return _mean(self._departures, k)

    @lazy
    def _departures(self) -> Floats:
        predictions = self._context.reference_predictions
        return np.abs(predictions[self.rows] - predictions[self.sample, None]).cumsum(axis=1)


def baseline(context: Context, metric: Metric, size: int) -> BaselineNeighbourhoods:
    """Searched once per metric, and again only for a size beyond all that came before."""
    return _searched(context, metric, REACH << ((size - 1) // REACH).bit_length())


@once_per_context
def _searched(context: Context, metric: Metric, depth: int) -> BaselineNeighbourhoods:
    return BaselineNeighbourhoods(context, metric, depth)


def why_no_rank(neighbourhoods: Neighbourhoods) -> str | None:
    rows = len(neighbourhoods.context.outcome_search.candidates)
    if rows >= MIN_ROWS:
        return None
    return f"Too few reference rows to tell what is usual: there are {rows}, and it takes {MIN_ROWS}."


def rank(values: Floats, usual: Floats) -> Floats:
    """The share of `usual` that each size exceeds. Ties don't count, even if rounding errors differ.

    >>> rank(np.array([0.0, 2.0, 9.0]), np.array([0.0, 1.0, 2.0, 3.0])).tolist()
    [0.0, 0.5, 1.0]
    """
    return np.sort(usual).searchsorted(values * (1 - 1e-9)) / len(usual)


def is_unusual(values: Floats, usual: Floats, ranks: Floats) -> Mask:
    """Whether each value is far above the usual one, or among the highest and notably above it."""
    return (values > LARGE_RATIO * usual) | ((ranks > UNUSUAL) & (values > NOTABLE_RATIO * usual))


def _mean(sums: Floats, k: int) -> Floats:
    k = min(k, sums.shape[1])
    return sums[:, k - 1] / k
