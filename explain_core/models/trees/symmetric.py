"""Ensembles of symmetric trees, as CatBoost grows them. A split may ask about several features at once."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from paribus.explain_core.models.trees.anatomy import UnsupportedError
from paribus.explain_core.models.trees.ensemble import WALKS_PER_THREAD, Ensemble, Sweep, on_cores
from paribus.explain_core.models.trees.symmetric_arrays import Symmetric
from paribus.explain_core.utils.arrays import Floats, Mask, Positions

#: Stands for a missing number, beyond every border but short of the infinite ones between quantities.
_BEYOND = 1e300


@dataclass(frozen=True)
class SymmetricEnsemble(Ensemble):
    """Its `nodes` hold the leaves, and the trees written out as ordinary ones where that can be done."""

    arrays: Symmetric
    #: Each tree's first leaf. All trees have room for as many.
    first_leaves: Positions
    #: By feature: whether it holds the codes of levels, and whether a missing number counts as large.
    is_level: Mask
    missing_is_large: Mask

    def margin(self, sweep: Sweep, output: int) -> Floats:
        from paribus.explain_core.models.trees.symmetric_kernel import sweep as kernel

        variables, moving = len(sweep.starts) - 1, np.flatnonzero(sweep.variable >= 0)
        of_values = np.repeat(moving, np.diff(sweep.starts)[sweep.variable[moving]])
        rows, values = self._filled(sweep.rows, slice(None)), self._filled(sweep.values, of_values)
        lookups, features = self._readers
        lists = (
            _by_variable(sweep.variable[moving], moving, variables, 0),
            _by_variable(sweep.variable[features], lookups, variables, len(self.arrays.lookups)),
        )
        _, leaves, step = self.trees_of(output)
        sums = np.empty((len(rows), sweep.starts[-1] + 1), np.int64)
        trees, grids = (*self.arrays, leaves, self.first_leaves), (sweep.shift, sweep.starts, values, *lists)
        threads = len(rows) * len(self.first_leaves) // WALKS_PER_THREAD
        on_cores(lambda some: kernel(*trees, rows[some], *grids, sums[some]), len(rows), threads)
        return np.asarray(sums * step + self.base[output])

    def _filled(self, numbers: Floats, features: Positions | slice) -> Floats:
        if not (missing := np.isnan(numbers)).any():
            return numbers
        if (missing & self.is_level[features]).any():
            raise UnsupportedError("a level that the reference rows don't have")
        return np.where(missing, np.where(self.missing_is_large[features], _BEYOND, -_BEYOND), numbers)

    @cached_property
    def _readers(self) -> tuple[Positions, Positions]:
        """Pairs of a lookup and a feature that it reads."""
        lookups = self.arrays.lookups
        direct = np.flatnonzero(lookups["feature"] >= 0)
        keyed = np.repeat(np.arange(len(lookups)), lookups["end_element"] - lookups["first_element"])
        return np.append(direct, keyed), np.append(
            lookups["feature"][direct], self.arrays.elements["feature"]
        )


def _by_variable(variable: Positions, items: Positions, variables: int, everything: int) -> Positions:
    """A row of items for each variable, padded with -1, and a last row that counts up to `everything`."""
    order = np.argsort(variable, kind="stable")[np.count_nonzero(variable < 0) :]
    variable, items = variable[order], items[order]
    places = np.arange(len(variable)) - variable.searchsorted(variable)
    table = np.full((variables + 1, max(everything, places.max(initial=0) + 1)), -1)
    table[variable, places], table[-1, :everything] = items, np.arange(everything)
    return table
