"""Columns of numbers."""

from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_float_dtype, is_integer_dtype, is_numeric_dtype, is_object_dtype

from paribus.explain_core.data.columns.base import Column
from paribus.explain_core.utils.arrays import Floats
from paribus.explain_core.utils.caching import lazy

#: Databases and `numpy.nan_to_num` write the largest float for infinity. Sums of such numbers overflow.
_MAX_FINITE = 1e300


def as_codes(numbers: Floats) -> Floats:
    """An infinite value has no distance from any other, so it counts as missing."""
    infinite = np.abs(numbers) > _MAX_FINITE
    return np.where(infinite, np.nan, numbers) if infinite.any() else numbers


class NumberColumn(Column):
    kind = "number"

    @lazy
    def whole(self) -> bool:
        # pandas reads whole numbers with missing values as floats.
        if is_float_dtype(self.dtype) and not self.has_missing:
            return False
        return is_integer_dtype(self.dtype) or not (self.codes % 1 > 0).any()

    def encode(self, values: pd.Series) -> Floats:
        if isinstance(values.dtype, np.dtype) and values.dtype.kind in "iuf":
            return as_codes(values.to_numpy(dtype=float))
        return as_codes(values.to_numpy(dtype=float, na_value=np.nan))

    def decode(self, codes: Floats) -> pd.Series:
        if self.dtype == np.int64 and ((np.floor(codes) == codes) & (np.abs(codes) < 2**53)).all():
            return pd.Series(codes.astype(np.int64))
        return self.conform(pd.Series(codes))

    def cell(self, value: Any) -> Any:
        # A row may have a thousand of these, so the plain cases skip pandas.
        if isinstance(self.dtype, np.dtype) and isinstance(value, int | float | np.number):
            if self.dtype.kind == "f":
                return np.array([value], dtype=self.dtype)
            if self.dtype == np.int64 and -(2**53) < value < 2**53 and value == int(value):
                return np.array([value], dtype=self.dtype)
        return super().cell(value)

    def parse(self, text: str) -> Any:
        value = super().parse(text.replace("−", "-"))
        if not pd.isna(value) and abs(float(value)) > _MAX_FINITE:
            raise self._refuse(text, "finite numbers")
        return value

    def _convert(self, values: pd.Series) -> pd.Series:
        numbers = values if is_numeric_dtype(values.dtype) else self._read(values)
        if is_object_dtype(self.dtype):
            return self._as_objects(numbers)
        if is_integer_dtype(self.dtype) and not self._fits(numbers):
            return numbers.astype("float64" if isinstance(self.dtype, np.dtype) else "Float64")
        return numbers.astype(self.dtype)

    def _read(self, values: pd.Series) -> pd.Series:
        objects = values.astype(object).where(values.notna(), np.nan)
        numbers: pd.Series = pd.to_numeric(objects, errors="coerce")
        unreadable = numbers.isna() & values.notna()
        if unreadable.any():
            raise self._refuse(values[unreadable].iloc[0], "numbers")
        # to_numeric may round text in its last digit, which could cross a tree's threshold.
        return objects.astype(float) if is_float_dtype(numbers.dtype) else numbers

    def _fits(self, numbers: pd.Series) -> bool:
        """Whether the integer dtype holds these numbers exactly."""
        known = numbers.dropna().to_numpy(dtype=float)
        if len(known) < len(numbers) and isinstance(self.dtype, np.dtype):
            return False
        storage: Any = getattr(self.dtype, "numpy_dtype", self.dtype)
        limits = np.iinfo(storage)
        return bool(((np.floor(known) == known) & (known >= limits.min) & (known < limits.max + 1.0)).all())
