"""Where tables enter: pandas, polars, Arrow, numpy and sparse matrices all become a DataFrame."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from paribus.explain_core.utils.errors import ParibusError, listing

#: Before pandas 3, a write to a shallow copy reaches the original.
COPY_ON_WRITE = int(pd.__version__.partition(".")[0]) >= 3
#: A sparse matrix is held dense, which takes 800 MB at this size.
MAX_SPARSE_CELLS = 100_000_000


def as_frame(table: Any, *names: Sequence[Hashable] | None) -> pd.DataFrame:
    """`table` as a DataFrame. The columns of a bare array get whichever list of `names` is as long."""
    if hasattr(table, "to_pandas"):
        table = table.to_pandas()
    if is_sparse(table):
        table = _dense(table)
    if isinstance(table, np.ndarray):
        table = _from_array(table, [some for some in names if some is not None])
    elif isinstance(table, Mapping):
        try:
            table = pd.DataFrame(dict(table))
        except ValueError as error:
            raise ParibusError(f"A dict must hold a list for each column, all as long: {error}") from error
    if not isinstance(table, pd.DataFrame):
        raise ParibusError(f"Expected a pandas, polars, Arrow or numpy table, not {type(table).__name__}.")
    if table.columns.has_duplicates:
        repeated = table.columns[table.columns.duplicated()].unique()
        raise ParibusError(f"Each column needs its own name, but {listing(repeated)} appears more than once.")
    return table


def is_sparse(table: Any) -> bool:
    """Whether this is one of SciPy's sparse matrices or arrays. Asking this imports nothing."""
    return type(table).__module__.startswith("scipy.sparse.")


def _dense(matrix: Any) -> Any:
    if np.prod(matrix.shape, dtype=float) > MAX_SPARSE_CELLS:
        raise ParibusError(
            f"A sparse matrix may have at most {MAX_SPARSE_CELLS:,} cells, zeros included, but its shape is "
            f"{matrix.shape}. Pass fewer rows, or a pipeline with the table that the matrix was made from."
        )
    return matrix.toarray()


def _from_array(array: Any, choices: list[Sequence[Hashable]]) -> pd.DataFrame:
    if array.dtype.names:
        return pd.DataFrame(array)
    fitting = [names for names in choices if array.shape[-1:] == (len(names),)]
    names = next(iter(fitting or choices), None)
    if array.ndim == 1 and names is not None:
        array = array[:, None] if len(names) == 1 else array[None, :]
    if array.ndim != 2 or (names is not None and array.shape[1] != len(names)):
        wanted = "rows and columns" if names is None else f"{len(names)} columns ({listing(names)})"
        raise ParibusError(f"Expected an array with {wanted}, but its shape is {array.shape}.")
    return pd.DataFrame(array, columns=None if names is None else name_index(names))


def select(table: pd.DataFrame, names: Sequence[Hashable], what: str) -> pd.DataFrame:
    """These columns in this order, or an error that names the ones that `what` lacks."""
    if table.columns.tolist() == list(names):
        return table
    if absent := [name for name in names if name not in table.columns]:
        raise ParibusError(
            f"The model needs {listing(absent)}, which is not in {what}. It has {listing(table.columns)}."
        )
    return table.take(table.columns.get_indexer(name_index(names)), axis=1)


def assemble(columns: Sequence[Any], like: pd.DataFrame, index: pd.Index | None = None) -> pd.DataFrame:
    """A table of these arrays under the column names of `like`, with no dtype inferred anew."""
    series = {
        place: pd.Series(values, dtype=object, copy=False) if values.dtype == object else values
        for place, values in enumerate(columns)
    }
    table = pd.DataFrame(series, copy=False)
    table.columns = like.columns
    if index is not None:
        table.index = index
    return table


def with_columns(rows: pd.DataFrame, arrays: Mapping[Hashable, Any]) -> pd.DataFrame:
    """The rows with some columns replaced, and the others shared."""
    if not arrays:
        return rows
    changed = rows.copy(deep=False)
    for name, values in arrays.items():
        place: Any = rows.columns.get_loc(name)
        column: Any = pd.Series(values, rows.index, values.dtype, copy=False)  # so that objects stay objects
        changed.isetitem(place, column)
    return changed


def is_one_loose_row(rows: pd.DataFrame) -> bool:
    """Whether this is what a dict or a Series becomes: one row of objects, with no dtypes to go by."""
    return len(rows) == 1 and all(dtype == np.dtype(object) for dtype in rows.dtypes.to_numpy())


def array_of(values: pd.Series) -> Any:
    """The array behind a Series: numpy's if it has one, else pandas' own."""
    return values.to_numpy() if isinstance(values.dtype, np.dtype) else values.array


def name_index(names: Iterable[Hashable]) -> pd.Index:
    """Column names as an Index, with tuples left whole."""
    index: pd.Index = pd.Index(list(names), tupleize_cols=False)
    return index


def row_labels(rows: pd.DataFrame) -> pd.Index:
    """What each row is called in a result: its index label, or its position if labels repeat."""
    return rows.index.to_flat_index() if rows.index.is_unique else pd.RangeIndex(len(rows))


def pool(own: pd.Series, grid: pd.Series) -> Any:
    """One array of a column's values followed by its grid, so that one `take` can pick from both."""
    if own.dtype == grid.dtype:
        parts = [array_of(own), array_of(grid)]
        # Part of pandas' documented interface for its arrays, and far quicker than `concat`.
        return np.concatenate(parts) if isinstance(own.dtype, np.dtype) else parts[0]._concat_same_type(parts)
    if isinstance(own.dtype, pd.CategoricalDtype) and isinstance(grid.dtype, pd.CategoricalDtype):
        levels = own.dtype.categories.union(grid.dtype.categories, sort=False)
        own, grid = own.cat.set_categories(levels), grid.cat.set_categories(levels)
    return array_of(pd.concat([own, grid], ignore_index=True))
