"""The values at which a variable is tried."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import pandas as pd

from paribus.explain_core.data.columns import CategoryColumn, Column
from paribus.explain_core.data.frames import pool
from paribus.explain_core.data.table import ReferenceTable
from paribus.explain_core.utils.arrays import Floats, Mask, same
from paribus.explain_core.utils.caching import lazy
from paribus.explain_core.utils.errors import ParibusError
from paribus.explain_core.utils.limits import MAX_GRID_POINTS, whole_number

MAX_LEVELS = 30


@dataclass(frozen=True, eq=False)
class Grid:
    """Values in the column's dtype, with their codes. Numbers and dates ascend, and missing is last."""

    column: Column
    values: pd.Series
    codes: Floats

    @classmethod
    def of_codes(cls, column: Column, codes: Floats) -> "Grid":
        """Levels keep their order, so each must come once, and a missing value last."""
        codes = codes if column.is_category else np.unique(codes)
        values = column.decode(codes)
        # A dtype may round codes, and so merge some.
        unchanged = np.array_equal(column.encode(values), codes, equal_nan=True)
        return cls(column, values, codes) if unchanged else cls.of_values(column, values)

    @classmethod
    def of_values(cls, column: Column, values: pd.Series) -> "Grid":
        values = column.conform(values).drop_duplicates()
        codes = column.encode(values)
        order = np.argsort(np.isnan(codes) if column.is_category else codes, kind="stable")
        return cls(column, values.take(order).reset_index(drop=True), codes[order])

    def __len__(self) -> int:
        return len(self.codes)

    @property
    def hidden_levels(self) -> int:
        """How many levels that occur in the reference rows are left out."""
        if not isinstance(self.column, CategoryColumn):
            return 0
        shown = self.codes[self.codes >= 0].astype(int)
        return int(np.count_nonzero(self.column.counts) - np.count_nonzero(self.column.counts[shown]))

    @property
    def level_counts(self) -> Floats:
        """How many reference rows have each value of a grid of levels."""
        assert isinstance(self.column, CategoryColumn)
        of_levels = self.column.counts
        counts: Floats = np.append(of_levels, 0.0)[np.nan_to_num(self.codes, nan=-1).astype(int)]
        counts[np.isnan(self.codes)] = len(self.column.values) - of_levels.sum()
        return counts

    def has(self, codes: Floats) -> Mask:
        """Which of these codes are on the grid."""
        # Sorting and searching both put NaN last.
        closest = self._sorted_codes.take(self._sorted_codes.searchsorted(codes), mode="clip")
        return same(closest, codes)

    @lazy
    def _sorted_codes(self) -> Floats:
        """With an infinity, which is no value's code, so that there is always one."""
        return np.sort(np.append(self.codes, -np.inf))

    def including(self, values: pd.Series) -> "Grid":
        """This grid with those values on it too."""
        codes = self.column.encode(values)
        if self.has(codes).all() and not (self.column.is_category and (codes < 0).any()):
            return self
        if values.dtype == self.values.dtype != np.dtype(object):
            return Grid.of_values(self.column, pd.Series(pool(self.values, values)))
        return Grid.of_values(self.column, pd.Series([*self.values, *values], dtype=object))


@dataclass(frozen=True, eq=False)
class GridSpec:
    """What the user asked of the grids."""

    kind: str = "uniform"
    points: int = 101
    #: The quantiles between which numeric grids run.
    span: tuple[float, float] = (0.0, 1.0)
    given: Mapping[Hashable, Grid] = field(default_factory=dict)

    @classmethod
    def checked(cls, table: ReferenceTable, grid: Any, points: Any, span: Any = (0.0, 1.0)) -> Self:
        points = whole_number("grid_points", points, 2, MAX_GRID_POINTS)
        if np.shape(span) != (2,) or not 0 <= span[0] < span[1] <= 1:
            raise ParibusError(f"grid_range must be two quantiles, such as (0.01, 0.99), not {span!r}.")
        if isinstance(grid, Mapping):
            names = table.pick(list(grid)) if grid else []
            given = {name: _given(table.columns[name], grid[name]) for name in names}
            return cls("uniform", points, tuple(span), given)
        if not isinstance(grid, str) or grid not in ("uniform", "quantile"):
            raise ParibusError(f'grid must be "uniform", "quantile" or {{variable: values}}, not {grid!r}.')
        return cls(grid, points, tuple(span))


def _given(column: Column, values: Any) -> Grid:
    if not pd.api.types.is_list_like(values) or not 0 < len(values) <= MAX_GRID_POINTS:
        raise ParibusError(f"The grid for {column.name!r} must be a list of 1 to {MAX_GRID_POINTS:,} values.")
    return Grid.of_values(column, pd.Series(list(values), dtype=object))


def default_grid(table: ReferenceTable, name: Hashable, spec: GridSpec) -> Grid:
    """The observed range or the frequent levels, and a missing value if the column has any."""
    column = table.columns[name]
    if isinstance(column, CategoryColumn):
        codes = np.sort(column.commonest(MAX_LEVELS)).astype(float)
    else:
        codes = _numeric_codes(table, column, spec)
    has_missing = column.has_missing and column.values.hasnans
    if not len(codes) and not has_missing:
        return Grid.of_values(column, column.values.iloc[:1])  # every value is infinite
    return Grid.of_codes(column, np.append(codes, np.nan) if has_missing else codes)


def _numeric_codes(table: ReferenceTable, column: Column, spec: GridSpec) -> Floats:
    if np.isnan(column.bounds[0]):
        return np.empty(0)
    shares = np.linspace(*spec.span, spec.points if spec.kind == "quantile" else 2)
    codes = np.where(shares < 0.5, *column.bounds)
    inner = (shares > 0) & (shares < 1)
    if inner.any() and len(known := table.sample_known(column.name)):
        codes[inner] = np.quantile(known, shares[inner])
    if spec.kind == "uniform":
        codes = np.linspace(codes[0], codes[1], spec.points)
    return np.round(codes) if column.whole else codes


def weighted_grid(table: ReferenceTable, name: Hashable, points: int) -> tuple[Grid, Floats]:
    """At most `points` observed values that stand for the whole column, and each one's share of it."""
    column, known = table.columns[name], np.sort(table.sample_known(name))
    codes, counts = np.unique(known if len(known) else [np.nan], return_counts=True)
    if len(codes) > points:
        middles = ((np.arange(points) + 0.5) * len(known) / points).astype(int)
        codes, counts = np.unique(known[middles], return_counts=True)
    return Grid(column, column.decode(codes), codes), counts / counts.sum()
