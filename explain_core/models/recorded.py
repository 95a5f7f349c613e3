"""What a model recorded about one column, and how a table that was read otherwise is made to agree."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from datetime import date
from typing import Any, Literal, Self
from unicodedata import normalize

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype, is_number, is_numeric_dtype

from paribus.explain_core.data.columns.spelling import MISSING_WORDS, meaning
from paribus.explain_core.utils.caching import lazy
from paribus.explain_core.utils.errors import ParibusError, listing
from paribus.explain_core.utils.formatting import exact_text

_AMBIGUOUS = object()


@dataclass(frozen=True, eq=False)
class Recorded:
    """A value that the model knows is never changed, and neither is a level that is merely new to it."""

    #: "category" is levels that the model takes only as a pandas Categorical.
    kind: Literal["number", "text", "levels", "category"]
    levels: tuple[Any, ...] = ()
    #: The spellings of a missing value that it takes.
    missing_values: tuple[Any, ...] = ()
    #: Whether it is known to have seen one.
    saw_missing: bool = False
    #: The level that an imputer makes of a missing value.
    fill: Any = None
    #: Whether the user chose that level, rather than the imputer finding it in the data.
    fill_is_chosen: bool = False
    ordered: bool = False
    #: Whether the table's text differs from the levels throughout, in the spaces around it.
    padded: bool = False
    #: The level that the model saw for blank cells, if the table has missing values in their place.
    blank: str | None = None

    @classmethod
    def of_levels(cls, values: Iterable[Any], kind: Literal["levels", "category"] = "levels") -> Self:
        """From all values that the model saw, missing ones too. Native categories always take those."""
        seen = (
            np.asarray(values, dtype=object) if isinstance(values, list) else pd.Index(values).astype(object)
        )
        missing = pd.isna(seen)
        missing_values = (np.nan,) if kind == "category" else tuple(np.asarray(values, dtype=object)[missing])
        return cls(kind, tuple(seen[~missing].tolist()), missing_values, bool(missing.any()))

    @lazy
    def is_text(self) -> bool:
        return self.kind == "text" or infer_dtype(self.levels) == "string"

    @lazy
    def dtype(self) -> pd.CategoricalDtype:
        return pd.CategoricalDtype(list(self.levels), self.ordered)

    def against(self, values: pd.Series) -> Self:
        """This record, having seen how the reference rows spell the column."""
        if not (self.is_text and self.levels):
            return self
        sample = values.array[:1000].unique().tolist()
        words = [value for value in sample if isinstance(value, str) and value not in MISSING_WORDS]
        padded = self._level.keys().isdisjoint(words) and any(meaning(word) in self._meant for word in words)
        blanks = self._levels_read_as_missing(values)
        if len(blanks) != 1 or self.saw_missing or values.isin(blanks).any():
            return replace(self, padded=True) if padded else self
        return replace(self, padded=padded, blank=blanks[0])

    def align(self, values: pd.Series) -> pd.Series:
        """The column as the model saw it: `values` itself, if it is that already."""
        if self.kind == "number":
            return _as_numbers(values)
        fits = self.kind == "category" and self.has_codes_of(values.dtype) and self.blank is None
        if fits or not (self.levels or self.is_text):
            return values
        if len(values) == 1 and self.kind != "category" and values.array[0] in self._level:
            return values
        which, uniques = values.factorize()
        given = uniques.tolist()
        known = [self.respell(value, values.name) for value in given]
        known += self._missing_as(values) if (which < 0).any() else []
        if self.kind == "category":
            return self._as_category(known, which, values)
        if len(known) == len(given) and all(new is old for new, old in zip(known, given, strict=True)):
            return values
        cells = values.to_numpy(dtype=object, copy=True)
        changed = (which >= 0) | (len(known) > len(given))
        cells[changed] = np.fromiter(known, dtype=object, count=len(known))[which[changed]]
        aligned = pd.Series(cells, values.index, dtype=object)
        return aligned if any(cell is None for cell in self.missing_values) else aligned.infer_objects()

    def respell(self, value: Any, name: Hashable) -> Any:
        """One value as the model saw it."""
        if not isinstance(value, str) and pd.isna(value):
            return value if self.blank is None else self.blank
        if value in self._level:
            return value
        if isinstance(value, str):
            if value in MISSING_WORDS:
                return self.missing_values[0] if self._read_words_as_missing else value
            if self.is_text and not self.padded:
                return self._composed.get(normalize("NFC", value), value)
        level = self._meant.get(meant := meaning(value))
        if level is _AMBIGUOUS or (isinstance(value, date) and self._has_other_dates):
            raise self._lost_spelling(name, f"such as {self.levels[0]!r}, but got {value!r}")
        if level is not None:
            return level
        if self.is_text:
            return value if isinstance(value, str) else exact_text(value)
        return meant if self.levels and isinstance(value, str) and is_number(meant) else value

    def has_codes_of(self, dtype: Any) -> bool:
        """Whether a dtype has these categories in this order, and no others."""
        return isinstance(dtype, pd.CategoricalDtype) and dtype.categories.equals(self.dtype.categories)

    @lazy
    def _level(self) -> dict[Any, int]:
        return {level: code for code, level in enumerate(self.levels)}

    @lazy
    def _composed(self) -> dict[str, str]:
        """macOS writes an accent as a character of its own, which looks the same."""
        return {normalize("NFC", level): level for level in self.levels if isinstance(level, str)}

    @lazy
    def _meant(self) -> dict[Any, Any]:
        found: dict[Any, Any] = {}
        for level in self.levels:
            if (key := meaning(level)) is not None:
                found[key] = _AMBIGUOUS if key in found else level
        return found

    @lazy
    def _has_other_dates(self) -> bool:
        """01/02/2024 can't be matched with a date that has been parsed."""
        return self.is_text and bool(self.levels) and not any(isinstance(key, date) for key in self._meant)

    @lazy
    def _read_words_as_missing(self) -> bool:
        """One word such as "NA" among the levels shows that the user's reader kept them all."""
        words = MISSING_WORDS & self._level.keys()
        return bool(self.missing_values) and words <= ({self.fill} if self.fill_is_chosen else set())

    def _lost_spelling(self, name: Hashable, detail: str) -> ParibusError:
        return ParibusError(
            f"The model was fitted on column {name!r} as text, {detail}. "
            f"Keep the file's own spelling with read_table(path, text=[{name!r}])."
        )

    def _levels_read_as_missing(self, values: pd.Series) -> list[str]:
        """Blank cells are missing in any column, and so is a word such as "NA" among numbers."""
        words = MISSING_WORDS if is_numeric_dtype(values.dtype) else {""}
        return [level for level in self.levels if level.strip() in words]

    def _missing_as(self, values: pd.Series) -> list[Any]:
        """What missing values must become, if they can't stay as they are."""
        if self.is_text and is_numeric_dtype(values.dtype):
            words = self._levels_read_as_missing(values)
            if len(words) + bool(self.missing_values and self.fill not in words) > 1:
                raise self._lost_spelling(values.name, f"and tells {listing(words)} from a missing value")
            return words or [np.nan]
        if self.blank is not None:
            return [self.blank]
        if self.kind == "category":
            return [np.nan]
        if len(self.missing_values) != 1:
            return []
        # Imputers and encoders tell None from NaN.
        spelt = values[values.isna()].astype(object).tolist()
        return (
            []
            if all((cell is None) == (self.missing_values[0] is None) for cell in spelt)
            else [self.missing_values[0]]
        )

    def _as_category(self, known: list[Any], which: Any, values: pd.Series) -> pd.Series:
        # New levels go last, so that the table can still name them and the others keep their codes.
        new = list(dict.fromkeys(v for v in known if v not in self._level and not pd.isna(v)))
        code_of = self._level | {level: len(self.levels) + at for at, level in enumerate(new)}
        codes = np.array([code_of.get(value, -1) for value in known], dtype=int)[which]
        dtype = pd.CategoricalDtype(list(code_of), self.ordered) if new else self.dtype
        return pd.Series(pd.Categorical.from_codes(codes, dtype=dtype), values.index)


NUMBER = Recorded("number")


def _as_numbers(values: pd.Series) -> pd.Series:
    """Text that is all numbers, or all True and False, as `pandas.read_csv` gives it."""
    if isinstance(values.dtype, pd.CategoricalDtype) or infer_dtype(values) != "string":
        return values
    which, uniques = values.factorize()
    numbers = [meaning(text) for text in uniques.tolist()]
    if not all(number is None or is_number(number) for number in numbers):
        return values
    has_missing = None in numbers or (which < 0).any()
    return pd.Series(
        np.array([*numbers, None], dtype=float)[which] if has_missing else np.array(numbers)[which],
        values.index,
    )
