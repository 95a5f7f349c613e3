"""The rows that have certain values in one column: a condition of a rule, or a group."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from paribus.explain_core.data.columns import CategoryColumn, Column
from paribus.explain_core.utils.formatting import exact_text

ALL_ROWS = "all rows"
_MAX_LISTED = 6


@dataclass(frozen=True, eq=False)
class Subset:
    """Either some `codes`, or `bounds`."""

    column: Column
    #: NaN stands for a missing value.
    codes: tuple[float, ...] = ()
    #: Whether it holds all rows but those with the `codes`.
    negated: bool = False
    #: From the first code up to, and without, the second. An open end is infinite.
    bounds: tuple[float, float] | None = None

    @property
    def text(self) -> str:
        if self.bounds is not None:
            return self._span_text(*self.bounds)
        column, verb, codes = self.column, "is not" if self.negated else "is", np.array(self.codes)
        if len(codes) == 1 and np.isnan(codes[0]):
            return f"{column.name} {verb} missing"
        if len(codes) > _MAX_LISTED:
            return f"{column.name} {verb} one of {len(codes)} levels"
        if isinstance(column, CategoryColumn) and self.negated and not column.has_missing:
            others = np.setdiff1d(np.flatnonzero(column.counts), codes)
            verb, codes = ("is", others.astype(float)) if len(others) == 1 else (verb, codes)
        levels = ["missing" if np.isnan(code) else f'"{code_text(column, code)}"' for code in codes]
        return f"{column.name} {verb} {levels[0] if len(levels) == 1 else 'one of ' + ', '.join(levels)}"

    def _span_text(self, low: float, high: float) -> str:
        column, name = self.column, self.column.name
        inside = column.codes[(column.codes >= low) & (column.codes < high)]
        if inside.min() == inside.max():
            return f"{name} = {code_text(column, inside[0])}"
        if np.isinf(low):
            return f"{name} is not missing" if np.isinf(high) else f"{name} < {code_text(column, high)}"
        if np.isinf(high):
            return f"{name} ≥ {code_text(column, low)}"
        return f"{code_text(column, low)} ≤ {name} < {code_text(column, high)}"


def rule_text(conditions: Sequence[Subset]) -> str:
    return " and ".join(condition.text for condition in conditions) or ALL_ROWS


def code_text(column: Column, code: float) -> str:
    """The value that a code stands for, as it would be typed."""
    return exact_text(code if column.kind == "number" else column.value_of(code))
