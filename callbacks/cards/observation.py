"""The sidebar's form that picks an observation, edits its values and pins it."""

from dataclasses import replace

from paribus.callbacks.card import Card, Priority
from paribus.callbacks.cards.settings import variable_lists
from paribus.callbacks.dependencies import EVERYTHING, MODEL, cached_by
from paribus.callbacks.page_results import FEW_VARIABLES, PageResults
from paribus.components import observation
from paribus.components.controls import Control
from paribus.components.view import Case
from paribus.components.widgets import Node
from paribus.explain_core.models.amounts import amount
from paribus.explain_core.plots.style import titled
from paribus.explain_core.utils.errors import ParibusError
from paribus.explain_core.utils.formatting import exact_text

_STEPS_AHEAD = 20


def _render(results: PageResults) -> Node:
    selection, view, review = results.selection, results.view, results.review
    error, is_new = selection.errors.get("find"), view.case.new is not None
    if error:
        shown = view.case.find or view.case.row or view.case.example or ""
    elif selection.position is None:
        shown = "" if is_new else selection.name
    else:
        shown = review.id_of(selection.position)
    hint = "id or #0" if review.has_ids else f"0 to {len(review.ids) - 1}"
    return [
        *observation.picker(shown, hint, error, _steps(results), view.order, results.orders),
        observation.examples(list(review.examples), shown if selection.position is None else None, is_new),
        observation.actions(view.case),
        observation.paste_box(len(selection.typical & results.names.keys())) if is_new else None,
        observation.values([*_fields(results), *_derived_fields(results)]),
        observation.pinned(
            [replace(pin, name=results.name_of_pin(pin)) for pin in view.pins],
            [_pinned_prediction(results, pin.case) for pin in view.pins],
        ),
    ]


def _steps(results: PageResults) -> observation.NearbyRows:
    order, place = results.stepping_order, results.stepping_place
    start = max(place - _STEPS_AHEAD, 0)
    return observation.NearbyRows(order[start : place + 1 + _STEPS_AHEAD].tolist(), start, place, len(order))


def _fields(results: PageResults) -> list[Control]:
    selection, case, columns = results.selection, results.view.case, results.explainer.context.table.columns
    original, typical = dict(zip(results.names, results.original.cells, strict=True)), selection.typical
    typed = {f"set.{name}": text for name, text in case.edits} | {
        f"new.{n}": text for n, text in case.entered
    }

    def field(name: str) -> Control:
        is_edit = case.new is None or name in selection.edits or f"set.{name}" in selection.errors
        key = f"{'set' if is_edit else 'new'}.{name}"
        error, column = selection.errors.get(key), columns[results.names[name]]
        # The value as it was understood, so that a misread 1,234 can't go unnoticed.
        value = typed[key] if error else exact_text(selection.edits.get(name, original[name]))
        if is_edit:
            return observation.edit_field(column, original[name], value, name in selection.edits, error)
        item = observation.new_field(column, original[name], value, name in typical and not error, error)
        item["also"] = {f"set.{name}": None}
        return item

    return [field(name) for name in _field_order(results)]


def _field_order(results: PageResults) -> list[str]:
    """A wide table's fields go by importance, as only the first few are in sight."""
    if len(results.names) <= FEW_VARIABLES:
        return list(results.names)
    if results.view.case.new is None:
        return variable_lists(results)[0]
    # The case's own ranking would move the fields with each value that is entered.
    try:
        importance = dict(zip(results.names, results.explainer.context.global_importance, strict=True))
    except ParibusError:
        return list(results.names)
    return sorted(importance, key=lambda name: -importance[name])


def _derived_fields(results: PageResults) -> list[Control]:
    context = results.explainer.context
    try:
        values = context.predictor.derived_values(results.observation.rows)
    except ParibusError:  # the notice says why
        return []
    return [
        observation.derived_field(
            str(name),
            titled(context.labels.get(name, str(name)), context.units.get(name, "")),
            values[name].iloc[0],
            formula,
        )
        for name, formula in context.table.derived.items()
    ]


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
