"""How each variable may be changed in flips and recourse: not at all, one way, or among some values."""

import math
import re
from collections.abc import Collection, Hashable, Mapping, Set
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype, is_list_like

from paribus.explain_core.data.columns import CategoryColumn, Column
from paribus.explain_core.data.table import ReferenceTable
from paribus.explain_core.utils.arrays import Floats, Mask, same
from paribus.explain_core.utils.errors import ParibusError, listing
from paribus.explain_core.utils.formatting import exact_text, ungrouped, without_unit

#: A word, a pair of bounds, or the allowed values. Each can also be written as text: see `read_limit`.
Rule: TypeAlias = str | Collection[Any]

_DIRECTIONS = {"up": 1, "down": -1}
_RULES = '"fixed", "free", "up", "down", a range such as "500..2000", or values such as "a|b"'
#: Words in the names of traits that a person doesn't choose, or can't be asked to change.
_TRAITS = frozenset(
    {"sex", "gender", "male", "female", "race", "ethnicity", "religion", "nationality", "native"}
    | {"birth", "birthdate", "birthyear", "born", "dob"}
)


@dataclass(frozen=True)
class Limit:
    """Which new values a variable may take, in codes. Keeping its own value is always allowed."""

    #: The rule as it would be typed.
    text: str = "free"
    direction: int = 0
    low: float = -math.inf
    high: float = math.inf
    #: The allowed values, if they were listed. A fixed variable has an empty tuple.
    codes: tuple[float, ...] | None = None
    #: Whether it was guessed from the variable's name.
    assumed: bool = False

    @property
    def is_fixed(self) -> bool:
        return self.codes == ()

    def allows(self, codes: Floats, own: float) -> Mask:
        """No value is above or below a missing one, so a one-way variable stays missing."""
        allowed = (codes >= self.low) & (codes <= self.high)
        if self.direction:
            allowed &= self.direction * (codes - own) > 0
        if self.codes is not None:
            allowed &= np.isin(codes, self.codes)
        return allowed | same(codes, own)


FREE = Limit()
FIXED = Limit("fixed", codes=())


def read_limits(
    table: ReferenceTable, given: Any, unread: Collection[Hashable], derived: Mapping[Hashable, Column]
) -> dict[Hashable, Limit]:
    """The user's `limits`, checked. One about an `unread` column is left out: it is never changed."""
    if given is None:
        return {}
    if not isinstance(given, Mapping):
        raise ParibusError(f'limits must be a dict such as {{"age": "fixed"}}, not {given!r}.')
    columns = {**table.columns, **derived}
    if unknown := [name for name in given if name not in columns and name not in unread]:
        raise ParibusError(f"limits names {listing(unknown)}. Choose from {listing(columns)}.")
    return {name: read_limit(columns[name], given[name]) for name in given if name in columns}


def read_limit(column: Column, rule: Any) -> Limit:
    """A pair of values is a range, in which None is an open end. For levels, only a tuple is a range.

    As text, a range is "500..2000", "500.." or "up ..2000", and values are "a|b".
    """
    try:
        if isinstance(rule, str):
            return _from_text(column, rule)
        if not is_list_like(rule) or isinstance(rule, Mapping):
            raise ParibusError(f"Use {_RULES}.")
        is_pair = len(values := list(rule)) == 2 and not isinstance(rule, Set)
        if is_pair and (not column.is_category or (isinstance(rule, tuple) and _is_ordered(column))):
            return _between(column, *values)
        return _among(column, values)
    except ParibusError as error:
        raise ParibusError(f"The limit on {column.name!r} can't be {rule!r}. {error}") from None


def assumed_limit(column: Column) -> Limit:
    """The default limit, from the name: age only goes up, and traits such as sex or birthplace are fixed."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", f"{column.name} {column.label}")
    words = set(re.findall(r"[^\W\d_]+", spaced.casefold()))
    if "age" in words and not column.is_category and column.bounds != (0, 1):
        return Limit("up", direction=1, assumed=True)
    return replace(FIXED, assumed=True) if "age" in words or words & _TRAITS else FREE


def _from_text(column: Column, text: str) -> Limit:
    word, _, rest = text.strip().partition(" ")
    word, rest = word.casefold(), rest.strip()
    if word in ("fixed", "free") and not rest:
        return FIXED if word == "fixed" else FREE
    if word in _DIRECTIONS and (not rest or ".." in rest):
        _require_order(column)
        bounds = _between(column, *rest.split("..", 1)) if rest else Limit("")
        return replace(bounds, text=f"{word} {bounds.text}".strip(), direction=_DIRECTIONS[word])
    if ".." in text and _is_ordered(column):
        return _between(column, *text.split("..", 1))
    try:
        return _among(column, [part for part in text.split("|") if part.strip()])
    except ParibusError as error:
        raise ParibusError(str(error) if "|" in text else f"Use {_RULES}. {error}") from None


def _between(column: Column, *ends: Any) -> Limit:
    low, high = (
        side * math.inf if _is_open(end) else _code(column, end)
        for side, end in zip((-1, 1), ends, strict=True)
    )
    if low > high:
        raise ParibusError("The lower end must come first.")
    text = "..".join("" if math.isinf(code) else _written(column, code) for code in (low, high))
    return Limit(text, low=low, high=high)


def _is_open(end: Any) -> bool:
    return end is None or (isinstance(end, float) and math.isinf(end)) or not str(end).strip()


def _among(column: Column, values: list[Any]) -> Limit:
    if not values:
        raise ParibusError('It lists no value. To allow no change, use "fixed".')
    codes = tuple(sorted({_code(column, value) for value in values}))
    text = "|".join(_written(column, code) for code in codes)
    # The bar keeps a level that is called "fixed" from being read as the rule.
    return Limit(text + "|" * (text.casefold() in ("fixed", "free", *_DIRECTIONS)), codes=codes)


def _code(column: Column, value: Any) -> float:
    if is_list_like(value):
        raise ParibusError(f"{value!r} is not a single value.")
    if isinstance(value, str):
        value = column.parse(value if column.is_category else ungrouped(without_unit(value, column.unit)))
    code = column.code_of(value)
    if isinstance(column, CategoryColumn) and not code >= 0:
        raise ParibusError(f"It has no level {value!r}. Choose from {listing(column.levels)}.")
    if math.isnan(code):
        raise ParibusError("A missing value is never proposed.")
    return code


def _written(column: Column, code: float) -> str:
    return exact_text(column.value_of(code))


def _is_ordered(column: Column) -> bool:
    if not isinstance(column, CategoryColumn):
        return True
    if isinstance(column.dtype, pd.CategoricalDtype):
        return bool(column.dtype.ordered)
    return infer_dtype(column.levels) in ("boolean", "integer", "floating", "mixed-integer-float")


def _require_order(column: Column) -> None:
    if isinstance(column, CategoryColumn) and not _is_ordered(column):
        raise ParibusError(f"Its levels have no order, so list the allowed ones: {listing(column.levels)}.")
