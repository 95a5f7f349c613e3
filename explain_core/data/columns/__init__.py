"""What Paribus knows about one column: its kind, its values, and how to bring others into its dtype."""

from collections.abc import Hashable

import pandas as pd
from pandas.api.types import infer_dtype, is_bool_dtype, is_numeric_dtype

from paribus.explain_core.data.columns.base import Column
from paribus.explain_core.data.columns.categories import CategoryColumn
from paribus.explain_core.data.columns.dates import DateColumn, DurationColumn
from paribus.explain_core.data.columns.numbers import NumberColumn

__all__ = ["CategoryColumn", "Column", "DateColumn", "DurationColumn", "NumberColumn", "describe"]


def describe(name: Hashable, values: pd.Series, categorical: bool = False) -> Column:
    """The column for these reference values. `categorical` treats numbers as levels."""
    if categorical or is_bool_dtype(values.dtype):
        return CategoryColumn(name, values)
    if is_numeric_dtype(values.dtype):
        return NumberColumn(name, values)
    match infer_dtype(values):
        case "integer" | "floating" | "mixed-integer-float" | "decimal":
            return NumberColumn(name, values)
        case "datetime64" | "datetime" | "date":
            return DateColumn(name, values)
        case "timedelta64" | "timedelta":
            return DurationColumn(name, values)
    return CategoryColumn(name, values)
