"""Computes ceteris-paribus curves for one model."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from paribus.explain_core.data.columns import CategoryColumn
from paribus.explain_core.models.predictor import Predictor
from paribus.explain_core.models.target import Target
from paribus.explain_core.profiles.grids import Grid, GridSpec, default_grid, weighted_grid
from paribus.explain_core.utils.arrays import Floats
from paribus.explain_core.utils.caching import Cache
from paribus.explain_core.utils.errors import ModelError, ParibusError
from paribus.explain_core.utils.limits import MAX_PROFILE_POINTS


class Profiler:
    def __init__(self, predictor: Predictor) -> None:
        self.predictor = predictor
        self.table = predictor.table
        self._grids: Cache[Any] = Cache(4 * len(self.table.names))

    def grid(self, name: Hashable, spec: GridSpec) -> Grid:
        """The grid that `spec` asks for, before any observation's own value is added."""
        if name in spec.given:
            return spec.given[name]
        key = (name, spec.kind, spec.points, spec.span)
        grid: Grid = self._grids.get(key, lambda: self._default_grid(name, spec))
        return grid

    def grids(self, names: Sequence[Hashable], spec: GridSpec, own: pd.DataFrame) -> dict[Hashable, Grid]:
        """The grids for these rows' curves. Their own levels are always among those shown."""
        grids = {name: self.grid(name, spec) for name in names}
        return {name: g.including(own[name]) if g.column.is_category else g for name, g in grids.items()}

    def weighted_grid(self, name: Hashable, points: int) -> tuple[Grid, Floats]:
        def make() -> tuple[Grid, Floats]:
            grid, shares = weighted_grid(self.predictor.usable_table, name, points)
            return self._over_all_rows(grid), shares

        found: tuple[Grid, Floats] = self._grids.get((name, points), make)
        return found

    def evaluate(
        self, target: Target, rows: pd.DataFrame, grids: Mapping[Hashable, Grid]
    ) -> tuple[Floats, dict[Hashable, Floats]]:
        """The rows' predictions, and a rows × grid matrix per variable."""
        points = len(rows) * sum(map(len, grids.values()))
        if not 0 < points <= MAX_PROFILE_POINTS:
            raise ParibusError(
                f"Profiles can have 1 to {MAX_PROFILE_POINTS:,} points, but {len(rows):,} observations on "
                f"these grids make {points:,}. Change the observations, the variables or grid_points."
            )
        values = {name: grid.values for name, grid in grids.items()}
        own, curves = self.predictor.profiles(rows, values, target.column)
        return target.orient(own), {name: target.orient(curve) for name, curve in curves.items()}

    def _default_grid(self, name: Hashable, spec: GridSpec) -> Grid:
        return self._over_all_rows(self._accepted(default_grid(self.predictor.usable_table, name, spec)))

    def _over_all_rows(self, grid: Grid) -> Grid:
        """A grid made without the rows that are set aside, in the codes of the whole table."""
        column = self.table.columns[grid.column.name]
        return grid if column is grid.column else Grid(column, grid.values, column.encode(grid.values))

    def _accepted(self, grid: Grid) -> Grid:
        """Levels that a dtype declares but no row has stay on the grid only if the model takes them."""
        column = grid.column
        if not isinstance(column, CategoryColumn) or column.counts.all():
            return grid
        try:
            self.predictor.profiles(self.predictor.usable_table.data.iloc[:1], {column.name: grid.values}, 0)
        except ModelError:
            return Grid.of_codes(column, grid.codes[~np.isin(grid.codes, np.flatnonzero(column.counts == 0))])
        return grid
