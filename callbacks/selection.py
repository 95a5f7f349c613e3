"""From an observation as a link names it to the rows that the models are given."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd
from pandas.api.types import is_bool_dtype, is_integer_dtype

from paribus.callbacks.review import Review
from paribus.components.view import Case
from paribus.explain_core.data.columns import Column
from paribus.explain_core.data.observations import Observations
from paribus.explain_core.explainer import Explainer
from paribus.explain_core.utils.errors import ParibusError, listing
from paribus.explain_core.utils.formatting import exact_text, value_text


@dataclass(frozen=True, eq=False)
class SelectedObservation:
    """A reference row or a given observation, and the edits to it. Variables go by their names as text."""

    name: str
    position: int | None = None
    given: Any = None
    edits: Mapping[str, Any] = field(default_factory=dict)
    #: What could not be understood, by the key of its field.
    errors: Mapping[str, str] = field(default_factory=dict)

    def original(self, explainer: Explainer) -> Observations:
        return explainer.context.observe_one(self._values(explainer))

    def edited(self, explainer: Explainer) -> Observations:
        values = self._values(explainer)
        edits = {
            name: self.edits[str(name)] for name in explainer.context.table.names if str(name) in self.edits
        }
        if edits:
            values = values.copy()
            for name, value in edits.items():
                values[name] = value
        return explainer.context.observe_one(values)

    def _values(self, explainer: Explainer) -> Any:
        return self.given if self.position is None else explainer.row(self.position)

    @property
    def description(self) -> str:
        """Its name and first edits: "Henry, age 30"."""
        edits = [f"{name} {value_text(value)}" for name, value in self.edits.items()]
        return ", ".join([self.name, *edits[:2], *(["…"] if len(edits) > 2 else [])])


def selection_of(review: Review, given: Any) -> SelectedObservation:
    """An observation given in Python. A reference row is recognised, and so are the edits to it."""
    explainer = review.explainers[0]
    observation = explainer.context.observe_one(given)
    position = int(observation.positions[0])
    if position < 0:
        return SelectedObservation("a new observation", given=given)
    values, original = observation.cells, explainer.row(position)
    edits = {
        str(name): value
        for (name, value), before in zip(values.items(), original, strict=True)
        if exact_text(value) != exact_text(before)
    }
    return SelectedObservation(review.name_of(position), position, edits=edits)


def find_selection(review: Review, case: Case) -> SelectedObservation:
    """What can't be found or read is left out, and listed in the selection's errors."""
    errors = {}
    try:
        selection = _unedited(review, case)
    except ParibusError as error:
        errors["find"] = str(error)
        selection = SelectedObservation(review.name_of(0), 0)
    edits = {}
    for name, text in case.edits:
        try:
            explainer, column = _owner(review, name)
            value = read_value(column, text)
        except ParibusError as error:
            errors[f"set.{name}"] = str(error)
            continue
        if exact_text(value) != exact_text(selection.original(explainer).rows[column.name].iloc[0]):
            edits[name] = value
    return SelectedObservation(selection.name, selection.position, selection.given, edits, errors)


def _unedited(review: Review, case: Case) -> SelectedObservation:
    if case.example is not None:
        if case.example not in review.examples:
            raise ParibusError(f"There is no example called {case.example!r}.")
        return SelectedObservation(case.example, given=dict(review.examples[case.example]))
    typed = case.find or case.row or "0"
    for name in review.examples:
        if name.casefold() == typed.strip().casefold():
            return _unedited(review, Case(example=name))
    position = review.position(typed) if case.find is None else None
    if position is None:
        position = review.find(typed)
    return SelectedObservation(review.name_of(position), position)


def _owner(review: Review, name: str) -> tuple[Explainer, Column]:
    for explainer in review.explainers:
        for column in explainer.context.table.columns.values():
            if str(column.name) == name:
                return explainer, column
    raise ParibusError(
        f"There is no variable {name!r}. Choose from {listing(review.explainers[0].context.table.names)}."
    )


def read_value(column: Column, text: str) -> Any:
    """What was typed, if the dtype that the model was fitted on can hold it."""
    value = column.parse(text)
    exact = is_integer_dtype(column.dtype) or is_bool_dtype(column.dtype)
    if exact and column.conform(pd.Series([value], dtype=object)).dtype != column.dtype:
        if pd.isna(value):
            raise ParibusError(f"{column.name} can't be left empty: it is never missing in the data.")
        raise ParibusError(f"{column.name} must be a whole number of the usual size, not {text!r}.")
    return value
