"""All reference rows with their predictions and errors, to sort, filter and step through."""

import operator
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from paribus.explain_core.arrays import Floats, Mask, Positions
from paribus.explain_core.caching import Cache
from paribus.explain_core.columns import CategoryColumn, Column, describe
from paribus.explain_core.errors import ParibusError
from paribus.explain_core.explainer import Explainer
from paribus.explain_core.wording import MISSING, exact_text

_COMPARISONS: dict[str, Callable[[Any, Any], Mask]] = {
    ">=": operator.ge,
    "<=": operator.le,
    ">": operator.gt,
    "<": operator.lt,
    "=": operator.eq,
}


class RowBook:
    """The rows as the first explainer sees them.

    A column's key is a variable's name after a dot, such as ".age", or one of the words in `figures`.
    """

    def __init__(self, explainers: Sequence[Explainer]) -> None:
        self._explainer = first = explainers[0]
        self._rivals = explainers[1:]
        index = first.table.data.index
        self.figures: dict[str, Callable[[], Any]] = {
            "row": lambda: np.arange(len(index)),
            "id": index.to_flat_index,
            "prediction": lambda: first.reference_predictions,
        }
        if first.y is not None:
            self.figures["outcome"] = lambda: first.y
        if not first.why_no_residuals:
            self.figures["residual"] = lambda: first.residuals.values
            self.figures["error"] = lambda: np.abs(first.residuals.values)
            if first.evidence.source(first.target, first.reference) == "out-of-fold":
                self.figures["out-of-fold"] = lambda: first.residuals.predicted
        if self._rivals:
            self.figures["disagreement"] = self._disagreement
        self._variables = {f".{name}": column for name, column in first.table.columns.items()}
        self._columns: Cache[Column] = Cache(len(self.figures))
        self._orders: Cache[Positions] = Cache(4)

    def _disagreement(self) -> Floats:
        spread: Floats = np.ptp(
            [one.reference_predictions for one in (self._explainer, *self._rivals)], axis=0
        )
        return spread

    def column(self, key: str) -> Column:
        if key in self._variables:
            return self._variables[key]
        if key not in self.figures:
            raise ParibusError(f"The rows have no column {key.removeprefix('.')!r}.")
        return self._columns.get(key, lambda: describe(key, pd.Series(self.figures[key]())))

    def values(self, key: str, positions: Positions) -> tuple[list[Any], bool]:
        """Some rows' values in a column, and whether they are numbers."""
        if key == "id":  # describing the column would sort every id
            return self._explainer.table.data.index[positions].tolist(), False
        column = self.column(key)
        return list(column.values.array.take(positions)), column.kind == "number"

    def order(self, sort: str, filters: Mapping[str, str] | None = None) -> Positions:
        """The positions of the rows that pass the filters. A minus before the `sort` key reverses it."""
        chosen = tuple(sorted((filters or {}).items()))
        return self._orders.get((sort, chosen), lambda: self._ordered(sort, chosen))

    def _ordered(self, sort: str, filters: Sequence[tuple[str, str]]) -> Positions:
        codes = self.column(sort.removeprefix("-")).codes
        kept = np.ones(len(codes), dtype=bool)
        for key, text in filters:
            kept &= matching(self.column(key), text)
        positions = np.flatnonzero(kept)
        return positions[np.argsort(-codes[kept] if sort.startswith("-") else codes[kept], kind="stable")]


def matching(column: Column, text: str) -> Mask:
    """The rows that a typed filter keeps: a level or part of one, `30`, `>30`, `20..30`, or `(missing)`."""
    text = text.strip()
    if text == MISSING:
        return np.isnan(column.codes)
    if isinstance(column, CategoryColumn):
        spellings = pd.Series([exact_text(level).strip().casefold() for level in column.levels], dtype=object)
        # A whole level wins over a part of one, or "male" would keep "female" too.
        exact = spellings == text.casefold()
        found = exact if exact.any() else spellings.str.contains(text.casefold(), regex=False)
        return np.isin(column.codes, np.flatnonzero(found))
    if ".." in text:
        low, high = text.split("..", 1)
        return (column.codes >= _code(column, low, -np.inf)) & (column.codes <= _code(column, high, np.inf))
    sign = re.match("[<>]=?|=|", text)[0]  # type: ignore[index]
    return _COMPARISONS[sign or "="](column.codes, _code(column, text.removeprefix(sign), np.nan))


def _code(column: Column, text: str, if_empty: float) -> float:
    text = text.strip()
    if not text:
        return if_empty
    value = column.parse(text.removesuffix("%"))
    code = float(column.encode(column.conform(pd.Series([value], dtype=object)))[0])
    return code / 100 if text.endswith("%") else code
