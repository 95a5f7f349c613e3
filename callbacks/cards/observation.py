"""The sidebar's form that picks an observation, edits its values and pins it."""

from dataclasses import replace

import numpy as np

from paribus.callbacks.card import Card, Priority
from paribus.callbacks.cards.settings import variable_lists
from paribus.callbacks.dependencies import EVERYTHING, MODEL, cached_by
from paribus.callbacks.page_results import FEW_VARIABLES, PageResults
from paribus.components import observation
from paribus.components.controls import Control
from paribus.components.view import MAX_PINS, Case, Pin
from paribus.components.widgets import Node
from paribus.explain_core.models.amounts import amount
from paribus.explain_core.utils.errors import ParibusError

_STEPS_AHEAD = 20


def _render(results: PageResults) -> Node:
    selection, view, review = results.selection, results.view, results.review
    error = selection.errors.get("find")
    shown = selection.name if selection.position is None else review.id_of(selection.position)
    typed = view.case.find or view.case.row or view.case.example or ""
    hint = "id or position" if review.has_ids else f"0 to {len(review.ids) - 1}"
    return [
        *observation.picker(
            typed if error else shown, hint, error, _steps(results), view.order, results.orders
        ),
        observation.examples(list(review.examples), selection.name if selection.position is None else None),
        observation.values(_fields(results)),
        observation.actions(bool(view.case.edits), _pinnable(results)),
        observation.pinned(
            [_named(results, pin) for pin in view.pins],
            [_pinned_prediction(results, pin.case) for pin in view.pins],
        ),
    ]


def _steps(results: PageResults) -> observation.Steps:
    """A case that is not in the chosen order counts as coming before its first row."""
    order = results.stepping_order
    found = np.flatnonzero(order == results.selection.position)
    place = int(found[0]) if len(found) else -1
    start = max(place - _STEPS_AHEAD, 0)
    return observation.Steps(order[start : place + 1 + _STEPS_AHEAD].tolist(), start, place, len(order))


def _fields(results: PageResults) -> list[Control]:
    """A wide table's fields go by importance, as only the first few are in sight."""
    selection, typed, table = (
        results.selection,
        dict(results.view.case.edits),
        results.explainer.context.table,
    )
    original = dict(zip(results.names, results.original.cells, strict=True))
    return [
        observation.field(
            table.columns[results.names[name]],
            original[name],
            typed.get(name),
            name in selection.edits,
            selection.errors.get(f"set.{name}"),
        )
        for name in (results.names if len(results.names) <= FEW_VARIABLES else variable_lists(results)[0])
    ]


def _pinnable(results: PageResults) -> Case | None:
    return None if results.selection.errors or len(results.view.pins) >= MAX_PINS else results.view.case


def _named(results: PageResults, pin: Pin) -> Pin:
    return replace(pin, name=pin.name or results.find(pin.case).description)


@cached_by(*MODEL)
def _pinned_prediction(results: PageResults, case: Case) -> str:
    selection = results.find(case)
    try:
        value = results.explainer.predict(selection.edited(results.explainer))[0]
    except ParibusError as error:
        return str(error)
    return next(iter(selection.errors.values()), amount(results.target, float(value)))


CARD = Card(
    name="observation",
    title="Observation",
    place="sidebar",
    depends_on=EVERYTHING,
    render=_render,
    priority=Priority.FIRST,
    can_be_slow=False,
)
