"""How an estimator reads its input: precision, missing values and category codes."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from paribus.explain_core.models.trees.anatomy import UnsupportedError
from paribus.explain_core.utils.arrays import Floats, Mask

# A sparse matrix is made dense to be walked. Past this size, predicting on it as it is takes less memory.
_MAX_CELLS = 30_000_000


@dataclass(frozen=True)
class InputFormat:
    single_precision: bool = False
    takes_missing: bool = True
    missing_marker: float = np.nan
    """A number that also means missing, except at categorical splits if `marker_is_a_level`."""
    marker_is_a_level: bool = False
    zero_below: float = 0.0
    sparse_filler: float = 0.0
    """What the cells that a sparse matrix leaves out stand for."""
    by_dtype: bool = False
    """Whether a frame's columns must be numeric, except for those in `levels`, which must be categorical."""
    levels: dict[int, pd.Index] = field(default_factory=dict)
    """By feature, the levels in the order of their codes. Any other value is missing."""
    declared: dict[int, pd.Index] = field(default_factory=dict)
    """By feature, the categories that its dtype must have."""

    def table(self, table: Any) -> Floats:
        """A frame, an array or a sparse matrix as numbers."""
        if hasattr(table, "tocoo"):
            return self._sparse(table.tocoo())
        if isinstance(table, pd.DataFrame):
            if not self.levels and all(map(is_plain_number, table.dtypes.to_numpy())):
                return table.to_numpy(np.float64)
            columns: list[Any] = [column for _, column in table.items()]
        elif not isinstance(table, np.ndarray):
            raise UnsupportedError("an unknown kind of table")
        elif not self.levels:
            return table.astype(np.float64)
        else:
            columns = [pd.Series(column) for column in table.T]
        return np.column_stack([self.column(column, feature) for feature, column in enumerate(columns)])

    def column(self, column: pd.Series, feature: int) -> Floats:
        dtype = column.dtype
        if feature in self.levels:
            return self._codes(column, feature)
        if is_plain_number(dtype):
            return np.asarray(column.to_numpy(), np.float64)
        if dtype.kind in "biuf":
            return column.to_numpy(np.float64, na_value=np.nan)
        if self.by_dtype or dtype.kind != "O":
            raise UnsupportedError(f"a column of type {dtype}")
        return np.asarray(column, np.float64)

    def settle(self, numbers: Floats, categorical: Mask) -> Floats:
        """The values that the splits see. `categorical` marks those that go to categorical splits."""
        if self.single_precision:
            with np.errstate(over="ignore"):
                numbers = numbers.astype(np.float32)
        if not np.isfinite(numbers).all() and (not self.takes_missing or np.isinf(numbers).any()):
            raise UnsupportedError("an infinite value, or a missing one that the model refuses")
        if self.zero_below:
            numbers = np.where(np.abs(numbers) <= self.zero_below, 0, numbers)
        if not np.isnan(self.missing_marker):
            is_missing = (numbers == self.missing_marker) & ~(categorical & self.marker_is_a_level)
            numbers = np.where(is_missing, np.nan, numbers)
        if categorical.any() and (numbers[..., categorical] % 1 > 0).any():
            raise UnsupportedError("a category code that is not whole")
        return np.ascontiguousarray(numbers, np.float64)

    def _sparse(self, cells: Any) -> Floats:
        refused = not self.by_dtype and np.isnan(cells.data).any()
        if refused or cells.shape[0] * cells.shape[1] > _MAX_CELLS:
            raise UnsupportedError("a sparse matrix with NaN, or a very large one")
        numbers = np.full(cells.shape, self.sparse_filler)
        numbers[cells.row, cells.col] = cells.data
        return numbers

    def _codes(self, column: pd.Series, feature: int) -> Floats:
        levels, values = self.levels[feature], column.array
        if isinstance(values, pd.Categorical):
            if not values.categories.equals(self.declared.get(feature, values.categories)):
                raise UnsupportedError("other categories than the reference rows have")
            return np.append(_look_up(levels, values.categories), np.nan).take(values.codes)
        if self.by_dtype or any(value is pd.NA or value in (np.inf, -np.inf) for value in column.unique()):
            raise UnsupportedError("levels that the model may refuse")
        return _look_up(levels, pd.Index(column).infer_objects())


def is_plain_number(dtype: object) -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind in "biuf"


def _look_up(levels: pd.Index, values: pd.Index) -> Floats:
    if values.equals(levels):
        return np.arange(len(levels), dtype=np.float64)
    # Libraries differ on whether 1, True and "1" are the same level, or an error.
    kinds = {index.dropna().inferred_type.replace("floating", "integer") for index in (levels, values)}
    if len(kinds) > 1 or "mixed" in kinds.pop():
        raise UnsupportedError("levels of another type than the model's")
    codes = levels.get_indexer(values)
    return np.where(codes < 0, np.nan, codes)
