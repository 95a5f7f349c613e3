"""All reference rows with their predictions and errors, to sort, filter and step through."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from paribus.callbacks.filters import ColumnFilter
from paribus.explain_core.data.columns import Column, describe
from paribus.explain_core.explainer import Explainer
from paribus.explain_core.models.amounts import digits_for
from paribus.explain_core.models.target import Target
from paribus.explain_core.utils.arrays import Floats, Mask, Positions
from paribus.explain_core.utils.caching import Cache, lazy
from paribus.explain_core.utils.errors import ParibusError
from paribus.explain_core.whole_model.unread import unread_columns

#: The columns that are in the prediction's unit.
_AMOUNTS = ("prediction", "out-of-fold", "residual", "error", "disagreement")


def is_in_percent(target: Target, key: str) -> bool:
    """Whether the table shows the column with this key times 100."""
    return target.is_probability and key in _AMOUNTS


class Listing(NamedTuple):
    positions: Positions
    #: Why a filter was passed over, by its column's key. A sort that can't be used is under "sort".
    errors: Mapping[str, str]


class RowTable:
    """The reference rows, with the first explainer's predictions and errors.

    A column's key is its name in the data after a dot, such as ".age", or one of the words in `computed`.
    """

    def __init__(self, explainers: Sequence[Explainer], decimal_comma: bool = False) -> None:
        self._decimal_comma = decimal_comma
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
        self._listings: Cache[Listing] = Cache(4)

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

    @lazy
    def unread(self) -> dict[str, Column]:
        """The columns that the model doesn't read, by key. Ids and free text stay off the page."""
        return {f".{name}": one for name, one in unread_columns(self._explainer.context).usable.items()}

    def column(self, key: str) -> Column:
        if key in self.computed:
            return self._columns.get(key, lambda: self._described(key))
        if (found := self._variables.get(key) or self.unread.get(key)) is None:
            raise ParibusError(f"The rows have no column {key.removeprefix('.')!r}.")
        return found

    def _described(self, key: str) -> Column:
        column, target = describe(key, pd.Series(self.computed[key]())), self._explainer.context.target
        if key == "outcome":
            column.label = target.label or key
        if not target.is_probability and (key in _AMOUNTS or (key == "outcome" and not target.classes)):
            column.unit = target.unit
        return column

    def values(self, key: str, positions: Positions) -> tuple[list[Any], bool, int]:
        """Some rows' values in a column, whether they are numbers, and the digits that those need."""
        if key == "id":  # describing the column would sort every id
            return self._explainer.context.table.data.index[positions].tolist(), False, 0
        column = self.column(key)
        return list(column.values.array.take(positions)), column.kind == "number", digits_for(column)

    def matching(self, key: str, text: str) -> Mask:
        """The rows that a filter typed over a column keeps."""
        in_percent = is_in_percent(self._explainer.context.target, key)
        return ColumnFilter(self.column(key), in_percent, self._decimal_comma).matching(text)

    def listing(self, sort: str, filters: Sequence[tuple[str, str]] = ()) -> Listing:
        """The rows that pass the filters. A minus before the `sort` key reverses it."""
        return self._listings.get((sort, tuple(filters)), lambda: self._listed(sort, filters))

    def _listed(self, sort: str, filters: Sequence[tuple[str, str]]) -> Listing:
        errors = {}
        kept = np.ones(len(self._explainer.context.table), dtype=bool)
        for key, text in filters:
            try:
                kept &= self.matching(key, text)
            except ParibusError as error:
                errors[key] = str(error)
        try:
            codes = self.column(sort.removeprefix("-")).codes[kept]
        except ParibusError as error:
            return Listing(np.flatnonzero(kept), errors | {"sort": str(error)})
        order = np.argsort(-codes if sort.startswith("-") else codes, kind="stable")
        return Listing(np.flatnonzero(kept)[order], errors)
