"""Where tables enter: pandas, polars, Arrow and numpy all become a DataFrame."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from paribus.explain_core.errors import ParibusError, listing


def as_frame(table: Any, names: Sequence[Hashable] | None = None) -> pd.DataFrame:
    """`table` as a DataFrame. The columns of a bare array get `names`."""
    if hasattr(table, "to_pandas"):
        table = table.to_pandas()
    if isinstance(table, np.ndarray):
        table = _from_array(table, names)
    elif isinstance(table, Mapping):
        table = pd.DataFrame(dict(table))
    if not isinstance(table, pd.DataFrame):
        raise ParibusError(f"Expected a pandas, polars, Arrow or numpy table, not {type(table).__name__}.")
    if table.columns.has_duplicates:
        repeated = table.columns[table.columns.duplicated()].unique()
        raise ParibusError(f"Each column needs its own name, but {listing(repeated)} appears more than once.")
    return table


def _from_array(array: Any, names: Sequence[Hashable] | None) -> pd.DataFrame:
    if array.dtype.names:
        return pd.DataFrame(array)
    if array.ndim == 1 and names is not None:
        array = array[:, None] if len(names) == 1 else array[None, :]
    if array.ndim != 2 or (names is not None and array.shape[1] != len(names)):
        wanted = "rows and columns" if names is None else f"{len(names)} columns ({listing(names)})"
        raise ParibusError(f"Expected an array with {wanted}, but its shape is {array.shape}.")
    return pd.DataFrame(array, columns=None if names is None else list(names))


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


def array_of(values: pd.Series) -> Any:
    """The array behind a Series: numpy's if it has one, else pandas' own."""
    return values.to_numpy() if isinstance(values.dtype, np.dtype) else values.array


def name_index(names: Iterable[Hashable]) -> pd.Index:
    """Column names as an Index, with tuples left whole."""
    index: pd.Index = pd.Index(list(names), tupleize_cols=False)
    return index
