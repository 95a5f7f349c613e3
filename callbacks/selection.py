"""From an observation as a link names it to the rows that the models are given."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from paribus.callbacks.review import Review
from paribus.callbacks.typed_values import read_value
from paribus.components.link_reader import Pairs
from paribus.components.view import Case
from paribus.explain_core.data.frames import name_index
from paribus.explain_core.data.observations import Observations
from paribus.explain_core.explainer import Explainer
from paribus.explain_core.utils.errors import ParibusError, listing
from paribus.explain_core.utils.formatting import exact_text, value_text
from paribus.explain_core.what_if.new_case import TYPICAL, new_case

NEW_CASE = "New case"


@dataclass(frozen=True, eq=False)
class SelectedObservation:
    """A reference row or a given observation, and the edits to it. Variables go by their names as text."""

    name: str
    position: int | None = None
    given: Any = None
    edits: Mapping[str, Any] = field(default_factory=dict)
    #: What could not be understood, by the key of its field.
    errors: Mapping[str, str] = field(default_factory=dict)
    #: Why it may not be the observation that was meant.
    doubt: str | None = None
    #: A new case's own values.
    entered: Mapping[str, Any] = field(default_factory=dict)
    #: What the user calls the variables, where that is not their name.
    labels: Mapping[str, str] = field(default_factory=dict)

    @property
    def typical(self) -> set[str]:
        """The variables of a new case that were filled in with typical values, and not changed since."""
        if not isinstance(self.given, pd.Series):
            return set()
        filled = self.given.attrs.get(TYPICAL, {})
        kept = {str(name) for name, value in self.given.items() if filled.get(str(name)) == exact_text(value)}
        return kept - self.edits.keys()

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
        values = {**self.edits, **self.entered, **self.edits}
        edits = [f"{self.labels.get(name, name)} {value_text(value)}" for name, value in values.items()]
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
    return SelectedObservation(review.name_of(position), position, edits=edits, labels=_labels(review))


def find_selection(review: Review, case: Case) -> SelectedObservation:
    """What can't be found or read is left out, and listed in the selection's errors."""
    try:
        selection = _unedited(review, case)
    except ParibusError as error:
        selection = SelectedObservation(review.name_of(0), 0, errors={"find": str(error)})
    values, errors = _read(review, "set.", case.edits)
    before: dict[str, Any] = {}
    for explainer in review.explainers:
        if values.keys() - before.keys():
            before = {str(name): one for name, one in selection.original(explainer).cells.items()} | before
    edits = {name: value for name, value in values.items() if exact_text(value) != exact_text(before[name])}
    return replace(selection, edits=edits, errors={**selection.errors, **errors}, labels=_labels(review))


def new_observation(review: Review, entered: Mapping[str, Any]) -> pd.Series:
    """A new case with a value for every model's variables. `entered` goes by names as text."""
    values: dict[Any, Any] = {}
    typical: dict[str, str] = {}
    for explainer in review.explainers:
        known = {str(name): value for name, value in values.items()} | dict(entered)
        names = explainer.context.table.names
        case = new_case(explainer.context, {name: known[str(name)] for name in names if str(name) in known})
        values |= dict(case.items())
        typical |= case.attrs[TYPICAL]
    whole = pd.Series(list(values.values()), index=name_index(values), dtype=object)
    whole.attrs[TYPICAL] = typical
    return whole


def _unedited(review: Review, case: Case) -> SelectedObservation:
    if case.new is not None:
        entered, errors = _read(review, "new.", case.entered)
        given = new_observation(review, entered)
        return SelectedObservation(NEW_CASE, given=given, errors=errors, entered=entered)
    if case.example is not None:
        if case.example not in review.examples:
            raise ParibusError(f"There is no example called {case.example!r}.")
        return SelectedObservation(case.example, given=dict(review.examples[case.example]))
    typed = case.find or case.row or "0"
    if (example := review.example(typed)) is not None:
        return _unedited(review, Case(example=example))
    position, doubt = review.position(typed) if case.find is None else None, None
    if position is None:
        position, doubt = review.find_or_position(typed)
    return SelectedObservation(review.name_of(position), position, doubt=doubt)


def _read(review: Review, prefix: str, typed: Pairs) -> tuple[dict[str, Any], dict[str, str]]:
    """The values by name, and what is wrong with the others by the key of their field."""
    values, errors = {}, {}
    for name, text in typed:
        try:
            if name not in review.variables:
                raise ParibusError(f"There is no variable {name!r}. Choose from {listing(review.variables)}.")
            values[name] = read_value(review.variables[name], text, review.decimal_comma)
        except ParibusError as error:
            errors[prefix + name] = str(error)
    return values, errors


def _labels(review: Review) -> dict[str, str]:
    return {name: column.label for name, column in review.variables.items() if column.label != name}
