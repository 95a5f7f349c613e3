"""Columns that are computed from others, such as a total from its parts."""

from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from paribus.explain_core.data.relations import Relation
from paribus.explain_core.utils.errors import ParibusError, listing
from paribus.explain_core.utils.formatting import count, value_text

#: An expression for `DataFrame.eval`, or a function of the rows.
Derivation: TypeAlias = str | Callable[[pd.DataFrame], Any]

_TRIAL_ROWS = 500
_MAX_DECIMALS = 6


@dataclass(frozen=True)
class Formula:
    """How one column is computed."""

    name: Hashable
    rule: Derivation
    #: The columns that the rule reads.
    parts: tuple[Hashable, ...]
    #: How to write the formula, if the rule is a function.
    wording: str | None = None
    #: The decimals to which the table rounds the column. The model was fitted on those values.
    decimals: int | None = None
    #: The column's dtype in the table, if it is one that a computed column would lose.
    dtype: pd.CategoricalDtype | None = None

    @classmethod
    def of_relation(cls, relation: Relation, data: pd.DataFrame) -> "Formula":
        """The relation's first column, in terms of the others."""
        total, *parts = relation.names
        return _matched_to(cls(total, relation.total, tuple(parts), relation.text), data, data[total])

    @property
    def text(self) -> str:
        """Such as "net = income - debt"."""
        how = self.rule if isinstance(self.rule, str) else f"a function of {', '.join(map(str, self.parts))}"
        return self.wording or f"{self.name} = {how}"

    def compute(self, rows: pd.DataFrame) -> pd.Series:
        parts = rows[list(self.parts)].reset_index(drop=True)
        # Arithmetic on small or unsigned integers would wrap around.
        wide = {np.dtype(kind): np.int64 for kind in ("i1", "i2", "i4", "u1", "u2", "u4", "u8")}
        parts = parts.astype({name: wide[kind] for name, kind in parts.dtypes.items() if kind in wide})
        try:
            with np.errstate(all="ignore"):
                if isinstance(self.rule, str):
                    found = parts.eval(self.rule, engine="python", local_dict={}, global_dict={})
                else:
                    found = self.rule(parts)
            values = pd.Series(found, index=parts.index).set_axis(rows.index)
        except Exception as error:
            raise ParibusError(
                f"The derived column {self.name!r} can't be computed: {error}. The columns are "
                f"{listing(self.parts)}. In an expression, put `backticks` around a name with spaces."
            ) from error
        if self.decimals is not None:
            values = values.round(self.decimals)
        return values if self.dtype is None else values.astype(self.dtype)


def with_derived(rows: pd.DataFrame, formulas: Sequence[Formula]) -> pd.DataFrame:
    """The rows, with each derived column computed afresh."""
    rows = rows.copy(deep=False)
    for formula in formulas:
        rows[formula.name] = formula.compute(rows).array
    return rows


def checked_formulas(rules: Mapping[Any, Derivation], data: pd.DataFrame) -> list[Formula]:
    """Formulas in an order in which they can be computed. Each must give what the table holds.

    >>> rows = pd.DataFrame({"pay": [5, 7], "tax": [1, 3], "age": [30, 40]})
    >>> [one.parts for one in checked_formulas({"half": "net / 2", "net": "pay - tax"}, rows)]
    [('pay', 'tax'), ('net',)]
    """
    if not isinstance(rules, Mapping) or not all(isinstance(r, str) or callable(r) for r in rules.values()):
        raise ParibusError(f'derived must be a dict such as {{"total": "a + b"}}, not {rules!r}.')
    known, waiting = data.drop(columns=list(rules), errors="ignore"), dict(rules)
    formulas: list[Formula] = []
    while waiting:
        formula = _first_computable(waiting, known.iloc[:: 1 + len(known) // _TRIAL_ROWS])
        del waiting[formula.name]
        if formula.name in data:
            formula = _matched_to(formula, known, data[formula.name])
        known = with_derived(known, [formula])
        formulas.append(formula)
    return formulas


def needed_for(columns: Collection[Hashable], formulas: Sequence[Formula]) -> list[Formula]:
    """The formulas that those columns depend on, directly or through another formula."""
    wanted, needed = set(columns), []
    for formula in reversed(formulas):
        if formula.name in wanted:
            wanted.update(formula.parts)
            needed.append(formula)
    return needed[::-1]


def _first_computable(rules: Mapping[Any, Derivation], trial: pd.DataFrame) -> Formula:
    errors = []
    for name, rule in rules.items():
        try:
            return _with_fewest_parts(Formula(name, rule, tuple(trial.columns)), trial)
        except ParibusError as error:
            errors.append(error)
    raise errors[0]


def _with_fewest_parts(formula: Formula, trial: pd.DataFrame) -> Formula:
    """A function doesn't say what it reads, so columns are left out, by halves, while its answer stays."""
    answer, candidates = formula.compute(trial), [formula.parts]
    while candidates:
        names = candidates.pop()
        without = replace(formula, parts=tuple(name for name in formula.parts if name not in names))
        try:
            is_same = without.compute(trial).equals(answer)
        except ParibusError:
            is_same = False
        if is_same:
            formula = without
        elif half := len(names) // 2:
            candidates += [names[:half], names[half:]]
    return formula


def _matched_to(formula: Formula, rows: pd.DataFrame, stored: pd.Series) -> Formula:
    """The formula with the rounding and dtype of the table's own column."""
    computed = formula.compute(rows)
    if is_numeric_dtype(stored) and is_numeric_dtype(computed):
        theirs, ours = (one.to_numpy(float, na_value=np.nan) for one in (stored, computed))
        finite = theirs[np.isfinite(theirs)]
        decimals = next((d for d in range(_MAX_DECIMALS + 1) if (finite.round(d) == finite).all()), None)
        if np.isclose(theirs, ours, rtol=1e-6, atol=1e-12, equal_nan=True).all():
            # Rounding takes off only the error of the arithmetic, which could cross a tree's split.
            return replace(formula, decimals=None if decimals is None else _MAX_DECIMALS + 3)
        slack = 1e-12 if decimals is None else 0.500001 * 10.0**-decimals
        agree = np.isclose(theirs, ours, rtol=1e-6, atol=slack, equal_nan=True)
        formula = replace(formula, decimals=decimals)
    else:
        agree = (stored.astype(str) == computed.astype(str)).to_numpy(bool, na_value=False)
        agree = agree | (stored.isna() & computed.isna()).to_numpy()
    if not agree.all():
        row = int(np.argmin(agree))
        raise ParibusError(
            f"{formula.text} does not hold in {count(int((~agree).sum()), 'row')}. In row {row} the table "
            f"has {value_text(stored.iloc[row])}, but that gives {value_text(computed.iloc[row])}."
        )
    return replace(formula, dtype=stored.dtype) if isinstance(stored.dtype, pd.CategoricalDtype) else formula
