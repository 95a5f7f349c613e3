"""Gower distance. Its arithmetic takes arrays or single numbers, so the compiled search shares it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from paribus.explain_core.data.columns import Column
from paribus.explain_core.utils.arrays import Floats, Mask, Positions

#: Distances are ranked in whole steps, so that those which differ by floating-point error alone tie.
STEPS = 1e12


def difference(code: Any, own: Any, width: Any) -> Any:
    """From 0 to 1, or NaN if missing. Levels have whole codes and a width of 1, so unequal ones give 1."""
    return np.minimum(np.abs(code - own) / width, 1.0)


def mean_difference(total: Any, shared: Any, known: Any) -> Any:
    """The distance: `total` / `shared`, or 1 if the two rows have no known variable in common.

    `shared` is the weight of the variables that both rows have, and `known` of those that the query has.
    """
    nothing = shared == 0
    return (total + (nothing & (known > 0))) / (shared + nothing)


def sort_key(distance: Any, shared: Any = 1.0, known: Any = 1.0) -> Any:
    """Rows that share under half of the query's known variables come after all others."""
    return np.rint(distance * STEPS) + 2 * STEPS * (2 * shared < known * (1 - 1e-12))


class Queries(NamedTuple):
    """The matrices have a row per query and a column per variable that the distance goes by."""

    #: Where those variables are in the space.
    places: Positions
    codes: Floats
    widths: Floats
    #: 0 where the query's value is missing, or the column is constant with the query included.
    weights: Floats

    def take(self, which: slice | Positions) -> "Queries":
        return Queries(self.places, self.codes[which], self.widths[which], self.weights[which])


@dataclass(frozen=True, eq=False)
class Space:
    """The reference rows' codes, with an entry per variable."""

    codes: Sequence[Floats]
    low: Floats
    high: Floats
    is_category: Mask
    has_missing: Mask

    @classmethod
    def of_columns(cls, columns: Sequence[Column]) -> Self:
        low, high = np.array([column.bounds for column in columns]).T.copy()
        flags = np.array([(column.is_category, column.has_missing) for column in columns]).T.copy()
        return cls([column.codes for column in columns], low, high, *flags)

    def queries(self, codes: Floats, places: Positions, weights: Floats) -> Queries:
        """Rows of codes, to be compared on the variables at `places`."""
        codes = codes.take(places, axis=1)
        widths = np.maximum(self.high[places], codes) - np.minimum(self.low[places], codes)
        counted = widths > 0
        widths[~counted | self.is_category[places]] = 1
        return Queries(places, np.where(counted, codes, 0.0), widths, np.where(counted, weights, 0.0))

    def measure(self, queries: Queries) -> tuple[Floats, Floats]:
        """The distance from each query to every reference row, and its sort key."""
        total = np.zeros((len(queries.codes), len(self.codes[0])))
        known = np.zeros((len(total), 1))
        shared: Floats = known
        own, widths, weights = (matrix.T[:, :, None] for matrix in queries[1:])
        for at, place in enumerate(queries.places):
            part = difference(self.codes[place], own[at], widths[at])
            part *= weights[at]
            if self.has_missing[place]:
                np.fmax(part, 0.0, out=part)
                shared = shared + weights[at] * ~np.isnan(self.codes[place])
            else:
                shared = shared + weights[at]
            total += part
            known = known + weights[at]
        distances = mean_difference(total, shared, known)
        return distances, sort_key(distances, shared, known)
