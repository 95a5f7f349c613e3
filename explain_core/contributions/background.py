"""The rows that a prediction is compared with."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from paribus.explain_core.context import Context, once_per_context
from paribus.explain_core.data.observations import Observations
from paribus.explain_core.statistics.association import bins_of
from paribus.explain_core.utils.arrays import Floats, Positions, magnitude
from paribus.explain_core.utils.caching import Cache, lazy
from paribus.explain_core.utils.errors import ParibusError

MAX_BACKGROUND_ROWS = 100
#: The mean of so many predictions is within 1.4% of their standard deviation, 19 times in 20.
_SAMPLE_ROWS = 20_000
_SAMPLE_CELLS, _MIN_SAMPLE_ROWS = 10_000_000, 2_000
_CANDIDATES = 100
_MAX_BALANCED_VARIABLES, _MAX_BALANCED_LEVELS = 100, 8
#: How much a standard deviation of the prediction counts, against 1 for a flag.
_PREDICTION_WEIGHT = 10


@dataclass(frozen=True, eq=False)
class Background:
    observations: Observations
    #: Positive, and adding up to 1.
    weights: Floats
    predictions: Floats
    #: Keeps the rows in the form that a method reads them in.
    encoded: Cache[Any] = field(default_factory=lambda: Cache(4), init=False)

    @classmethod
    def of(
        cls, observations: Observations, predictions: Floats, weights: Floats | None = None
    ) -> "Background":
        """Without the rows that the model refuses or that count for nothing."""
        weights = np.ones(len(predictions)) if weights is None else weights
        kept = np.flatnonzero((weights > 0) & ~np.isnan(predictions))
        if not len(kept):
            raise ParibusError("There is no row to compare with: none was given, or all have a weight of 0.")
        if len(kept) < len(predictions):
            observations = observations.part(kept)
        return cls(observations, weights[kept] / weights[kept].sum(), predictions[kept])

    def __len__(self) -> int:
        return len(self.weights)

    @property
    def rows(self) -> pd.DataFrame:
        return self.observations.rows

    @property
    def baseline(self) -> float:
        return float(self.weights @ self.predictions)

    @lazy
    def thinned(self) -> "Background":
        return self.thinned_to(MAX_BACKGROUND_ROWS)

    def thinned_to(self, size: int) -> "Background":
        """At most `size` rows that represent these: one from each equal share of the sorted predictions.

        Each is chosen so that the mean prediction so far, and each variable's distribution, stay nearest
        to the true ones.
        """
        if len(self) <= size:
            return self
        order = np.argsort(self.predictions, kind="stable")
        middles = np.cumsum(self.weights[order]) - self.weights[order] / 2
        strata = np.split(order, np.flatnonzero(np.diff((middles * size).astype(int))) + 1)
        traits = self._traits()
        miss, chosen, shares = np.zeros(traits.shape[1]), [], []
        # The outer strata are the widest, so they go first and the others can make up for them.
        for stratum in sorted(strata, key=lambda rows: -np.ptp(self.predictions[rows])):
            share, candidates = self.weights[stratum].sum(), stratum[:: 1 + len(stratum) // _CANDIDATES]
            misses = miss + share * traits[candidates] - self.weights[stratum] @ traits[stratum]
            best = np.square(misses).sum(axis=1).argmin()
            miss = misses[best]
            chosen.append(candidates[best])
            shares.append(share)
        return Background.of(self.observations.part(chosen), self.predictions[chosen], np.array(shares))

    def _traits(self) -> Floats:
        """The prediction, and flags for common levels and for lying below each eighth of a variable.

        Balancing a variable's mean instead would favour rows near it, and so narrow its spread.
        """
        scaled = self.predictions / magnitude(self.predictions)
        traits: list[Any] = [_PREDICTION_WEIGHT * (scaled - scaled.mean()) / (scaled.std() or 1)]
        columns = self.observations.table.columns.values()
        if len(columns) <= _MAX_BALANCED_VARIABLES:
            for column, codes in zip(columns, self.observations.codes.T, strict=True):
                bins = bins_of(codes, column.is_category)
                if column.is_category:
                    common = np.argsort(-np.bincount(bins), kind="stable")[:_MAX_BALANCED_LEVELS]
                    traits += [bins == level for level in common]
                else:
                    traits += [bins <= edge for edge in np.flatnonzero(np.bincount(bins))[:-1]]
        return np.ascontiguousarray(np.array(traits, dtype=np.float32).T)


@once_per_context
def reference_background(context: Context) -> Background:
    """All reference rows, or a fair sample of very many."""
    table, weights = context.table, _weights(context)
    counted = table.shuffled if weights is None else table.shuffled[weights[table.shuffled] > 0]
    size = int(np.clip(_SAMPLE_CELLS // len(table.names), _MIN_SAMPLE_ROWS, _SAMPLE_ROWS))
    return background_at(context, counted[:size])


def background_at(context: Context, positions: Positions) -> Background:
    """These reference rows, with their weights."""
    if len(context.table) <= _SAMPLE_ROWS or not len(positions):
        predictions = context.reference_predictions[positions]
    else:
        predictions = context.target.pick(context.predictor.at_positions(positions))
    weights = _weights(context)
    rows = Observations.at(context.table, positions)
    return Background.of(rows, predictions, None if weights is None else weights[positions])


def _weights(context: Context) -> Floats | None:
    weights = context.given_sampling.weights
    return weights if weights is not None and weights.any() else None
