"""Filters as people type them over a column of the table of rows."""

import json
import operator
import re
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from functools import reduce

import numpy as np
import pandas as pd

from paribus.callbacks.typed_values import plain_number
from paribus.explain_core.data.columns import CategoryColumn, Column, describe
from paribus.explain_core.utils.arrays import Mask
from paribus.explain_core.utils.caching import lazy
from paribus.explain_core.utils.errors import ParibusError
from paribus.explain_core.utils.formatting import MISSING, exact_text

MAX_TERMS = 200

_QUOTED = r'"(?:[^"\\]|\\.)*"'
_COMPARISON = re.compile(r"(<>|!=|≠|<=|=<|≤|>=|=>|≥|==|[<>=]|)\s*(.*)", re.DOTALL)
_SIGNS = {"!=": "<>", "≠": "<>", "=<": "<=", "≤": "<=", "=>": ">=", "≥": ">=", "==": "", "=": ""}
_PERIOD = re.compile(r"\d{4}([-/.]\d\d?){0,2}")
_PERCENT = re.compile(r"\s*(%|pts?)$")
_EXAMPLES = {
    "number": "30, >30, <>30 or 20..30",
    "date": "2024, 2024-03, >2024-03-05 or 2023..2024",
    "duration": "3 days, >12 hours or 1 day..2 days",
    "category": "a level or part of one, a | b, or <>a",
}


@dataclass(frozen=True, eq=False)
class ColumnFilter:
    """Terms are joined by `|` (or) and `&` (and), and a level in double quotes is taken exactly."""

    column: Column
    #: Whether the table shows the column's values times 100, as it does probabilities.
    in_percent: bool = False
    decimal_comma: bool = False

    def matching(self, text: str) -> Mask:
        """The rows that the filter keeps."""
        text = text.strip()
        # A level may itself hold signs, as "<=50K" and "R&D" do.
        if self.column.is_category and text != MISSING and (found := self._levels_like(text)).any():
            return found
        alternatives = [_split(part, "&") for part in _split(text, "|")]
        if sum(map(len, alternatives)) > MAX_TERMS:
            raise ParibusError(f"A filter can have at most {MAX_TERMS} terms.")
        try:
            masks = (reduce(operator.and_, map(self._term, terms)) for terms in alternatives)
            return reduce(operator.or_, masks)
        except (ValueError, ArithmeticError):
            valid = f"{_EXAMPLES[self.column.kind]}{', in percent' if self.in_percent else ''}"
            raise ParibusError(
                f"{self.column.label!r} can't be filtered by {text[:60]!r}. Type {valid}, or {MISSING}."
            ) from None

    def _term(self, text: str) -> Mask:
        codes = self.column.codes
        if text == MISSING:
            return np.isnan(codes)
        sign, value = _COMPARISON.findall(text)[0]
        sign = _SIGNS.get(sign, sign)
        if not value:
            raise ValueError(text)
        if self.column.is_category and (found := self._levels_like(text)).any():
            return found
        if sign == "<>":
            return ~self._term(value) & ~np.isnan(codes)
        if self.column.is_category:
            return self._as_numbers._term(text) if sign or ".." in value else self._levels_like(value)
        if not sign:
            return self._between(*value.split("..", 1)) if ".." in value else self._equal(value)
        first, last = self._span(value)
        return {">": codes > last, ">=": codes >= first, "<": codes < first, "<=": codes <= last}[sign]

    @lazy
    def _as_numbers(self) -> "ColumnFilter":
        """Levels can be compared only if all are numbers."""
        return ColumnFilter(describe(self.column.name, self.column.values.astype(float)))

    @lazy
    def _spellings(self) -> pd.Series:
        assert isinstance(self.column, CategoryColumn)
        return pd.Series([exact_text(level) for level in self.column.levels], dtype=object)

    @lazy
    def _loose_spellings(self) -> pd.Series:
        return self._spellings.str.strip().str.casefold()

    def _levels_like(self, text: str) -> Mask:
        # A whole level wins over a part of one, or "male" would keep "female" too.
        found = self._loose_spellings == text.casefold()
        if re.fullmatch(_QUOTED, text):
            with suppress(ValueError):
                found = self._spellings == json.loads(text)
        if not found.any():
            found = self._loose_spellings.str.contains(text.casefold(), regex=False)
        return np.isin(self.column.codes, np.flatnonzero(found))

    def _between(self, low: str, high: str) -> Mask:
        first = self._span(low)[0] if low.strip() else -np.inf
        last = self._span(high)[1] if high.strip() else np.inf
        if first > last or not (low + high).strip() or high.startswith("."):
            raise ValueError(low, high)
        return (self.column.codes >= first) & (self.column.codes <= last)

    def _equal(self, text: str) -> Mask:
        first, last = self._span(text)
        inside = (self.column.codes >= first) & (self.column.codes <= last)
        if inside.any() or self.column.kind != "number":
            return inside
        # The table shows rounded numbers, and people type what they see.
        number = self._number(text)
        step = 10.0 ** min(int(number.as_tuple().exponent), 0)
        return np.isclose(self.column.codes, float(number), rtol=0, atol=step / 2)

    def _number(self, text: str) -> Decimal:
        bare = _PERCENT.sub("", text.strip()) if self.in_percent else text
        number = Decimal(plain_number(self.column, bare, self.decimal_comma))
        return number.scaleb(-2) if self.in_percent else number

    def _span(self, text: str) -> tuple[float, float]:
        """The first and last code that a value stands for. A year, month or day means all of it."""
        column, text = self.column, text.strip()
        if column.kind == "date" and _PERIOD.fullmatch(text):
            return _days_of(text)
        value = column.parse(str(self._number(text)) if column.kind == "number" else text)
        code = column.code_of(value)
        if np.isnan(code):
            raise ValueError(text)
        return code, code


def _split(text: str, mark: str) -> list[str]:
    """The parts between the marks that are not in quotes."""
    cuts = [found.start() for found in re.finditer(rf"{_QUOTED}|\{mark}", text) if found[0] == mark]
    return [text[start + 1 : end].strip() for start, end in zip([-1, *cuts], [*cuts, len(text)], strict=True)]


def _days_of(period: str) -> tuple[float, float]:
    year, *rest = re.split(r"\D", period)
    if not int(year):
        raise ValueError(period)
    start = np.datetime64("-".join([year, *(part.zfill(2) for part in rest)]))
    first, after = np.array([start, start + 1]).astype("datetime64[D]").astype(float)
    return first, after - 1e-9
