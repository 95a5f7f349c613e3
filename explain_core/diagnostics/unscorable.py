"""Which rows of a batch can't be scored, and why, in few calls of the model."""

import re
from collections.abc import Hashable
from functools import partial
from textwrap import shorten
from typing import Any

import numpy as np
import pandas as pd

from paribus.explain_core.context import Context
from paribus.explain_core.data.columns import Column
from paribus.explain_core.models.refusals import NOT_FINITE
from paribus.explain_core.utils.arrays import Objects, Positions
from paribus.explain_core.utils.caching import Cache
from paribus.explain_core.utils.errors import ModelError, ParibusError
from paribus.explain_core.utils.formatting import exact_text

#: A value counts as refused if the model raises on each of this many reference rows once they have it.
_PROBE_ROWS = 8
#: While single rows keep failing, the model is tested after this many, in case it has gone down.
_ROWS_BETWEEN_CHECKS = 8


class UnscorableRows:
    """Finds the rows on which a model raises, by first testing values that no reference row has."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._trials: Cache[str | None] = Cache(10_000)
        self._refused_alone = 0

    def problems(self, rows: pd.DataFrame) -> Objects:
        """A reason for each row, or None."""
        problems = np.full(len(rows), None)
        for name, column in self._context.table.columns.items():
            problems = np.where(pd.isna(problems), _unreadable(column, rows[name]), problems)
        left = np.flatnonzero(pd.isna(problems))
        while len(left) and (error := self._attempt(rows, left, problems)):
            self._require_working_model()
            problems[left] = self._find_rejected_values(rows.take(left), error)
            if pd.isna(problems[left]).all():
                self._halve(rows, left, problems, error)
                break
            left = np.flatnonzero(pd.isna(problems))
        self._require_working_model()
        return problems

    def _require_working_model(self) -> None:
        """Raises if the model also fails on rows that it has answered before."""
        try:
            self._context.predictor.watch.check()
        except ModelError as error:
            raise type(error)(f"Scoring stopped: the model fails on rows it took before. {error}") from error

    def _attempt(self, rows: pd.DataFrame, which: Positions, problems: Objects) -> str | None:
        """What the model raised on these rows. If it answers, the rows without an answer are noted."""
        try:
            conformed = self._context.observe(rows.take(which)).rows
            matrix = self._context.predictor.caller.ask(conformed)
            finite = np.isfinite(matrix).all(axis=1)
            if finite.any():
                self._context.target.pick(matrix[finite])  # refuses what is no probability
        except ParibusError as error:
            if len(which) == 1 and isinstance(error.__cause__, ConnectionError | TimeoutError):
                raise  # no value in the row can be the cause of that
            return str(error)
        problems[which[~finite]] = NOT_FINITE
        return None

    def _halve(self, rows: pd.DataFrame, which: Positions, problems: Objects, error: str) -> None:
        """Bisects the rows that fail, when no single value explains it."""
        if len(which) == 1:
            problems[which] = _brief(error)
            self._refused_alone += 1
            if self._refused_alone % _ROWS_BETWEEN_CHECKS == 1:
                self._require_working_model()
            return
        for half in np.array_split(which, 2):
            if half_error := self._attempt(rows, half, problems):
                self._halve(rows, half, problems, half_error)

    def _find_rejected_values(self, rows: pd.DataFrame, error: str) -> Objects:
        """A reason for each row that holds a value which the model is shown to refuse."""
        problems, quoted = np.full(len(rows), None), _quoted(error)
        for name, column in self._context.table.columns.items():
            which, distinct = _distinct(rows[name])
            values, reasons = distinct.to_numpy(dtype=object), np.full(len(distinct), None)
            common = np.bincount(which) > _PROBE_ROWS
            named = distinct.isin(quoted) if column.is_category else np.zeros(len(values), dtype=bool)
            suspects = np.flatnonzero(common | named)
            suspects = suspects[_are_new(column, distinct[suspects])]
            trusted = self._lists_refused_levels(name, values[suspects[named[suspects]]])
            for at in suspects:
                if trusted and named[at]:
                    reasons[at] = f"The model does not know {name} = {values[at]!r}."
                elif common[at] and (refusal := self._trial(name, values[at])):
                    what = f"a missing value in {name}" if pd.isna(values[at]) else f"{name} = {values[at]!r}"
                    reasons[at] = _brief(f"The model can't take {what}. {refusal}")
            problems = np.where(pd.isna(problems), reasons[which], problems)
        return problems

    def _lists_refused_levels(self, name: Hashable, levels: Objects) -> bool:
        """Encoders list the levels that they refuse. One trial tells that from a list of valid ones."""
        return len(levels) > 0 and _quoted(self._trial(name, levels[0]) or "") & set(levels) == {levels[0]}

    def _trial(self, name: Hashable, value: Any) -> str | None:
        """What the model raises on reference rows that are given this value, unless one gets through."""
        return self._trials.get((name, exact_text(value)), partial(self._probe_value, name, value))

    def _probe_value(self, name: Hashable, value: Any) -> str | None:
        table, error = self._context.table, None
        rows = table.data.take(self._context.outcome_search.candidates[:_PROBE_ROWS])
        rows[name] = pd.Series([value] * len(rows), dtype=object, index=rows.index)
        for place in range(len(rows)):
            if not (error := self._attempt(rows, np.array([place]), np.full(len(rows), None))):
                break
        return error


def _unreadable(column: Column, values: pd.Series) -> Objects:
    """A reason for each value that can't be brought into the column's dtype, or None."""
    if not _refusal(column, values):
        return np.full(len(values), None)
    which, distinct = _distinct(values.astype(object))
    reasons = np.full(len(distinct), None)
    if column.kind == "number":
        for at in np.flatnonzero(pd.to_numeric(distinct, errors="coerce").isna() & distinct.notna()):
            reasons[at] = _brief(f"Column {column.name!r} holds numbers, but got {distinct[at]!r}.")
    else:
        reasons[:] = [_refusal(column, pd.Series([value], dtype=object)) for value in distinct]
    return np.asarray(reasons[which])


def _distinct(values: pd.Series) -> tuple[Any, Any]:
    """Each value's place among the distinct ones, and those as an Index. Missing is one of them."""
    return values.factorize(use_na_sentinel=False)


def _refusal(column: Column, values: pd.Series) -> str | None:
    try:
        column.conform(values)
    except ParibusError as error:
        return _brief(str(error))
    return None


def _are_new(column: Column, values: pd.Index) -> Any:
    """Whether no reference row has each value."""
    if not len(values):
        return np.zeros(0, dtype=bool)
    codes = column.encode(column.conform(pd.Series(values)))
    return ~np.isin(codes, column.codes) & ~(np.asarray(values.isna()) & bool(column.values.hasnans))


def _quoted(message: str) -> set[str]:
    return set(re.findall(r"(?<!\w)'([^']*)'", message))


def _brief(message: str) -> str:
    return shorten(message[:1000], 240, placeholder=" ...")
