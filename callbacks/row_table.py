"""All reference rows with their predictions and errors, to sort, filter and step through."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from paribus.callbacks.filters import matching
from paribus.explain_core.data.columns import Column, describe
from paribus.explain_core.explainer import Explainer
from paribus.explain_core.models.amounts import digits_for
from paribus.explain_core.utils.arrays import Floats, Mask, Positions
from paribus.explain_core.utils.caching import Cache
from paribus.explain_core.utils.errors import ParibusError


class RowTable:
    """The reference rows, with the first explainer's predictions and errors.

    A column's key is a variable's name after a dot, such as ".age", or one of the words in `computed`.
    """

    def __init__(self, explainers: Sequence[Explainer]) -> None:
        self._explainer = first = explainers[0]
        self._rivals = explainers[1:]
        index = first.context.table.data.index
        self.computed: dict[str, Callable[[], Any]] = {
            "row": lambda: np.arange(len(index)),
            "id": index.to_flat_index,
            "prediction": lambda: first.context.reference_predictions,
        }
        if first.context.y is not None:
            self.computed["outcome"] = lambda: first.context.y
        if not first.context.why_no_residuals:
            self.computed["residual"] = lambda: first.context.residuals.values
            self.computed["error"] = self._errors
            if first.context.residual_source.source(first.context.target, first.reference) == "out-of-fold":
                self.computed["out-of-fold"] = lambda: first.context.residuals.predicted
        if self._rivals:
            self.computed["disagreement"] = self._disagreement
        self._variables = {f".{name}": column for name, column in first.context.table.columns.items()}
        self._columns: Cache[Column] = Cache(len(self.computed))
        self._orders: Cache[Positions] = Cache(4)

    def _errors(self) -> Floats:
        """With many classes, a row's error is 1 minus the probability of its true class."""
        explainer = self._explainer
        errors = np.abs(explainer.context.residuals.values)
        for label in explainer.context.target.choices if len(explainer.context.target.choices) > 2 else ():
            residuals = explainer.for_class(label).context.residuals
            errors = np.where(residuals.observed == 1, residuals.differences, errors)
        return errors

    def _disagreement(self) -> Floats:
        spread: Floats = np.ptp(
            [one.context.reference_predictions for one in (self._explainer, *self._rivals)], axis=0
        )
        return spread

    def column(self, key: str) -> Column:
        if key in self._variables:
            return self._variables[key]
        if key not in self.computed:
            raise ParibusError(f"The rows have no column {key.removeprefix('.')!r}.")
        return self._columns.get(key, lambda: describe(key, pd.Series(self.computed[key]())))

    def values(self, key: str, positions: Positions) -> tuple[list[Any], bool, int]:
        """Some rows' values in a column, whether they are numbers, and the digits that those need."""
        if key == "id":  # describing the column would sort every id
            return self._explainer.context.table.data.index[positions].tolist(), False, 0
        column = self.column(key)
        return list(column.values.array.take(positions)), column.kind == "number", digits_for(column)

    def matching(self, key: str, text: str) -> Mask:
        """The rows that a filter typed over a column keeps."""
        in_percent = self._explainer.context.target.is_probability and key not in ("row", "id", "outcome")
        return matching(self.column(key), text, in_percent and key in self.computed)

    def order(self, sort: str, filters: Mapping[str, str] | None = None) -> Positions:
        """The positions of the rows that pass the filters. A minus before the `sort` key reverses it."""
        chosen = tuple(sorted((filters or {}).items()))
        return self._orders.get((sort, chosen), lambda: self._ordered(sort, chosen))

    def _ordered(self, sort: str, filters: Sequence[tuple[str, str]]) -> Positions:
        codes = self.column(sort.removeprefix("-")).codes
        kept = np.ones(len(codes), dtype=bool)
        for key, text in filters:
            kept &= self.matching(key, text)
        positions = np.flatnonzero(kept)
        return positions[np.argsort(-codes[kept] if sort.startswith("-") else codes[kept], kind="stable")]
