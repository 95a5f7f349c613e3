"""What all kinds of column have in common."""

from abc import ABC, abstractmethod
from collections.abc import Hashable
from typing import Any, ClassVar, Literal

import numpy as np
import pandas as pd

from paribus.explain_core.data.frames import array_of
from paribus.explain_core.utils.arrays import Floats
from paribus.explain_core.utils.caching import lazy
from paribus.explain_core.utils.errors import ParibusError


class Column(ABC):
    """One variable of the reference rows.

    Distances, grids and statistics work on *codes*: floats, with NaN for a missing value. A number is its
    own code, a date is its day, and a level is its position among the levels.
    """

    kind: ClassVar[Literal["number", "date", "duration", "category"]]

    def __init__(self, name: Hashable, values: pd.Series) -> None:
        self.name = name
        #: What the user calls it, and what it is measured in.
        self.label, self.unit = str(name), ""
        self.values = values
        self.dtype = values.dtype

    @property
    def is_category(self) -> bool:
        return self.kind == "category"

    @lazy
    def codes(self) -> Floats:
        """The codes of the reference rows."""
        return self.encode(self.values)

    @lazy
    def has_missing(self) -> bool:
        return bool(np.isnan(self.codes).any())

    @lazy
    def bounds(self) -> tuple[float, float]:
        """The lowest and highest code; NaN if every value is missing."""
        return float(np.fmin.reduce(self.codes)), float(np.fmax.reduce(self.codes))

    @lazy
    def whole(self) -> bool:
        """Whether only whole codes make sense."""
        return bool(((np.floor(self.codes) == self.codes) | np.isnan(self.codes)).all())

    @lazy
    def missing_value(self) -> Any:
        """How this column spells a missing value. Imputers tell None from NaN."""
        missing = self.values[self.values.isna()]
        return missing.iloc[0] if len(missing) else np.nan

    @abstractmethod
    def encode(self, values: pd.Series) -> Floats:
        """The codes of conformed values."""

    @abstractmethod
    def decode(self, codes: Floats) -> pd.Series:
        """The values, in the column's dtype, that these codes stand for."""

    def conform(self, values: pd.Series) -> pd.Series:
        """Bring values into the column's dtype, or into a wider one where that would change them."""
        return values if self.holds(values.dtype) else self._convert(values)

    def cell(self, value: Any) -> Any:
        """One value, conformed, as an array."""
        return array_of(self.conform(pd.Series([value], dtype=object)))

    def code_of(self, value: Any) -> float:
        """The code of one value, which need not be conformed."""
        return float(self.encode(self.conform(pd.Series([value], dtype=object)))[0])

    def value_of(self, code: float) -> Any:
        """The value that one code stands for."""
        return self.decode(np.array([code])).iloc[0]

    def holds(self, dtype: Any) -> bool:
        """Whether values of this dtype can go to the model as they are."""
        return bool(dtype == self.dtype and dtype != np.dtype(object))

    @abstractmethod
    def _convert(self, values: pd.Series) -> pd.Series: ...

    def parse(self, text: str) -> Any:
        """The value that a person means by typing `text`. Nothing typed is a missing value."""
        return self.conform(pd.Series([text if text.strip() else None], dtype=object)).iloc[0]

    def _refuse(self, value: object, valid: str) -> ParibusError:
        return ParibusError(f"Column {self.name!r} holds {valid}, but got {value!r}.")

    def _as_objects(self, values: pd.Series) -> pd.Series:
        objects = values.to_numpy(dtype=object, copy=True)
        objects[pd.isna(objects)] = self.missing_value
        return pd.Series(objects, index=values.index, dtype=object)
