"""Arguments with a value per reference row, such as `weights`: a column's name, or the values themselves."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_list_like

from paribus.explain_core.data.columns import Column, describe
from paribus.explain_core.utils.arrays import Floats, Mask
from paribus.explain_core.utils.errors import ParibusError, listing


def align(values: Any, index: pd.Index, what: str) -> Any:
    """Outcomes, predictions or weights in the order of the data's rows."""
    if hasattr(values, "to_pandas"):
        values = values.to_pandas()
        values = values.set_axis(index) if len(values) == len(index) else values
    if not is_list_like(values) or not hasattr(values, "__len__"):
        raise ParibusError(f"{what} must hold one value for each row of the data, not be {values!r}.")
    if len(values) != len(index):
        raise ParibusError(f"{what} has {len(values):,} values, but the data has {len(index):,} rows.")
    if not isinstance(values, pd.Series | pd.DataFrame) or values.index.equals(index):
        return values
    if values.index.is_unique and index.is_unique and values.index.isin(index).all():
        return values.reindex(index)
    raise ParibusError(
        f"The index of {what} differs from the data's, so rows can't be matched. "
        f"If they are in the same order, pass {what}.to_numpy()."
    )


def column_name(given: Any) -> Hashable | None:
    """The name, if a column was named instead of giving values."""
    return None if given is None or isinstance(given, bool) or is_list_like(given) else given


def row_values(given: Any, data: pd.DataFrame, what: str) -> pd.Series:
    """The named column or index level of `data`, or else the given values in the order of its rows."""
    if (name := column_name(given)) is None:
        values = align(given, data.index, what)
        if np.ndim(values) != 1:
            raise ParibusError(f"{what} must hold one value per row, but its shape is {np.shape(values)}.")
        return pd.Series(values).reset_index(drop=True)
    if name in data.columns:
        return data[name].reset_index(drop=True)
    if name in data.index.names:
        return pd.Series(data.index.get_level_values(data.index.names.index(name)), name=name)
    raise ParibusError(f"{what} names {name!r}, but the data's columns are {listing(data.columns)}.")


def as_amounts(values: pd.Series, needed: Mask, what: str) -> Floats:
    """Weights or exposures: finite and not negative. They may be missing where they are not `needed`."""
    numbers = pd.to_numeric(values, errors="coerce").to_numpy(dtype=float, na_value=np.nan)
    if values.dtype.kind in "mM":
        raise ParibusError(f"{what} must be numbers, not dates or durations. Convert them, say to years.")
    valid = np.isfinite(numbers) & (numbers >= 0)
    if (bad := needed & ~valid).any():
        row = int(bad.argmax())
        raise ParibusError(
            f"{what} must be numbers of at least 0, but row {row} has {listing([values[row]])}."
        )
    numbers = np.where(valid, numbers, 0.0)
    if needed.any() and not numbers[needed].any():
        raise ParibusError(f"{what} is 0 in every row that has an outcome.")
    return numbers


def as_times(values: pd.Series, needed: Mask) -> Column:
    """Its codes are dates in days, numbers as they are, and periods or ordered categories by their order."""
    if isinstance(values.dtype, pd.PeriodDtype):
        values = values.dt.start_time
    column = describe("time", values)
    if column.is_category and not getattr(values.dtype, "ordered", False):
        dates = pd.to_datetime(values.astype("string"), format="ISO8601", errors="coerce", utc=True)
        if (bad := dates.isna() & values.notna()).any():
            raise ParibusError(
                f"time must be numbers or dates such as 2024-01-31, not {values[bad].iloc[0]!r}."
            )
        column = describe("time", dates)
    if (missing := needed & np.isnan(column.codes)).any():
        raise ParibusError(f"time is missing in row {missing.argmax()}, which has an outcome.")
    if not column.bounds[0] < column.bounds[1]:
        raise ParibusError("time is the same in every row, so no row is earlier than another.")
    return column
