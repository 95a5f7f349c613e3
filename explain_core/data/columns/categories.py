"""Columns of levels: text, booleans, categories and mixed objects."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype, is_bool_dtype, is_number, is_numeric_dtype, is_object_dtype

from paribus.explain_core.data.columns.base import Column
from paribus.explain_core.data.columns.numbers import NumberColumn
from paribus.explain_core.data.columns.spelling import meaning, natural_order
from paribus.explain_core.utils.arrays import Floats, Objects, Positions
from paribus.explain_core.utils.caching import lazy
from paribus.explain_core.utils.errors import ParibusError
from paribus.explain_core.utils.formatting import exact_text
from paribus.explain_core.utils.names import folded

UNSEEN = -1.0
# Up to this many values, looking each one up is quicker than having pandas find the distinct ones.
_FEW = 200


class CategoryColumn(Column):
    kind = "category"

    def __init__(self, name: Hashable, values: pd.Series) -> None:
        super().__init__(name, values)
        self._cells: dict[Any, Any] = {}
        if not isinstance(self.dtype, pd.CategoricalDtype | pd.StringDtype):
            self._distinct(values.iloc[:100])  # refuses nested values early

    def _distinct(self, values: pd.Series) -> list[Any]:
        try:
            distinct = values.unique()
            return list(distinct[~pd.isna(distinct)].tolist())
        except (TypeError, NotImplementedError) as error:
            raise ParibusError(
                f"Column {self.name!r} holds lists or other nested values. Cells must be single values."
            ) from error

    @lazy
    def levels(self) -> Objects:
        if isinstance(self.dtype, pd.CategoricalDtype):
            levels = self.dtype.categories.tolist()
        else:
            levels = self._distinct(self.values)
            levels.sort(key=None if infer_dtype(levels) == "string" else natural_order)
        return np.fromiter(levels, dtype=object, count=len(levels))

    @lazy
    def _level_codes(self) -> dict[Any, int]:
        return {level: code for code, level in enumerate(self.levels)}

    @lazy
    def counts(self) -> Positions:
        """How many reference rows have each level."""
        return np.bincount(self.codes[~np.isnan(self.codes)].astype(int), minlength=len(self.levels))

    @property
    def is_flag(self) -> bool:
        """Whether its levels are 0 and 1, or False and True, so that its codes are its values."""
        return len(self.levels) == 2 and self.levels.tolist() == [0, 1]

    def commonest(self, most: int) -> Positions:
        """The codes of at most this many levels, the most frequent first."""
        return np.argsort(-self.counts, kind="stable")[:most]

    @lazy
    def _level_spelt(self) -> dict[str, Any]:
        return {exact_text(level): level for level in self.levels}

    def encode(self, values: pd.Series) -> Floats:
        """Levels that the reference rows don't know get the code `UNSEEN`."""
        if len(values) <= _FEW:
            levels = values.to_numpy(object)
            pairs = zip(levels, pd.isna(levels).tolist(), strict=True)
            return np.array(
                [np.nan if missing else self._level_codes.get(level, UNSEEN) for level, missing in pairs],
                float,
            )
        which, distinct = values.factorize()
        codes = [self._level_codes.get(level, UNSEEN) for level in distinct.tolist()]
        return np.take(np.array([*codes, np.nan], dtype=float), which)

    def decode(self, codes: Floats) -> pd.Series:
        levels = np.append(self.levels, np.array([None]))[np.nan_to_num(codes, nan=-1).astype(int)]
        return self._convert(pd.Series(levels, dtype=object))

    def cell(self, value: Any) -> Any:
        if not isinstance(value, str) or value not in self._level_codes:
            return super().cell(value)
        if value not in self._cells:
            self._cells[value] = super().cell(value)
        return self._cells[value].copy()

    def holds(self, dtype: Any) -> bool:
        # Unordered categories compare equal in any order, but a model may go by their codes.
        if isinstance(dtype, pd.CategoricalDtype) and isinstance(self.dtype, pd.CategoricalDtype):
            return dtype.ordered == self.dtype.ordered and dtype.categories.equals(self.dtype.categories)
        return super().holds(dtype)

    @lazy
    def _levels_alike(self) -> dict[str, list[Any]]:
        alike: dict[str, list[Any]] = {}
        for spelling, level in self._level_spelt.items():
            alike.setdefault(folded(spelling), []).append(level)
        return alike

    def level_meant(self, text: str) -> Any:
        """The only level that is this text but for letter case, outer spaces or Unicode form.

        Without one, blank text is a missing value, and other text stays as it is.
        """
        if text in self._level_spelt:
            return self._level_spelt[text]
        alike = self._levels_alike.get(folded(text), []) if text.strip() else [self.missing_value]
        return alike[0] if len(alike) == 1 else text

    def parse(self, text: str) -> Any:
        return self.conform(pd.Series([self.level_meant(text)], dtype=object)).iloc[0]

    def _convert(self, values: pd.Series) -> pd.Series:
        which, distinct = values.factorize()
        known = [self._level_for(value) for value in distinct.tolist()]
        objects = np.fromiter([*known, self.missing_value], dtype=object, count=len(known) + 1)[which]
        levels = pd.Series(objects, index=values.index, dtype=object)
        unseen = list(dict.fromkeys(level for level in known if level not in self._level_codes))
        if isinstance(self.dtype, pd.CategoricalDtype):
            # New levels go last, so that the known ones keep their codes.
            widened = (
                pd.CategoricalDtype([*self.levels, *unseen], self.dtype.ordered) if unseen else self.dtype
            )
            return levels.astype(widened)
        if is_bool_dtype(self.dtype):
            for level in unseen:
                if level not in (False, True):
                    raise self._refuse(level, "True or False")
            return levels if self.dtype == np.dtype(bool) and (which < 0).any() else levels.astype(self.dtype)
        if is_numeric_dtype(self.dtype):
            return NumberColumn(self.name, self.values).conform(levels)
        return levels if is_object_dtype(self.dtype) else levels.astype(self.dtype)

    def _level_for(self, value: Any) -> Any:
        """The reference rows' own object for a value, so that 7, 7.0 and "7" all find their level."""
        if value in self._level_codes:
            return self.levels[self._level_codes[value]]
        if isinstance(value, str) and self.dtype.kind in "biuf":
            return self._level_for(meant) if is_number(meant := meaning(value)) else value
        return self._level_spelt.get(exact_text(value), value)
