"""The sections that hold the controls."""

from dataclasses import replace

import numpy as np
from dash import html

from paribus.callbacks.page_results import FEW_VARIABLES, MODEL, PageResults
from paribus.components import observation as picking
from paribus.components import settings as choosing
from paribus.components.view import MAX_PINS, Case, Pin
from paribus.components.widgets import Control, Node
from paribus.explain_core.models.amounts import amount
from paribus.explain_core.utils.errors import ParibusError

_STEPS_AHEAD = 20


def observation(scene: PageResults) -> Node:
    subject, view, review = scene.subject, scene.view, scene.review
    error = subject.errors.get("find")
    shown = subject.name if subject.position is None else review.id_of(subject.position)
    typed = view.case.find or view.case.row or view.case.example or ""
    hint = "id or position" if review.has_ids else f"0 to {len(review.ids) - 1}"
    return [
        html.H2("Observation"),
        *picking.picker(typed if error else shown, hint, error, _steps(scene), view.order, scene.orders),
        picking.examples(list(review.examples), subject.name if subject.position is None else None),
        picking.values(_fields(scene)),
        picking.actions(bool(view.case.edits), _pinnable(scene)),
        picking.pinned(
            [_named(scene, pin) for pin in view.pins], [_pinned_prediction(scene, pin) for pin in view.pins]
        ),
    ]


def _steps(scene: PageResults) -> picking.Steps:
    """An example stands before the first row."""
    position, rows = scene.subject.position, len(scene.review.ids)
    order = np.arange(rows) if scene.view.order == "file" else scene.book.order(f"-{scene.view.order}")
    place = -1 if position is None else int(np.argmax(order == position))
    before = order[max(place - _STEPS_AHEAD, 0) : max(place, 0)][::-1]
    return picking.Steps(before.tolist(), order[place + 1 : place + 1 + _STEPS_AHEAD].tolist())


def _ranked(scene: PageResults) -> tuple[list[str], list[str]]:
    """All variables and the charted ones. The controls must work even if the model does not."""
    try:
        return [str(name) for name in scene.ranked], [str(name) for name in scene.variables]
    except ParibusError:
        return list(scene.names), list(scene.view.variables)


def _fields(scene: PageResults) -> list[Control]:
    """A wide table's fields go by importance, as only the first few are in sight."""
    subject, typed, table = scene.subject, dict(scene.view.case.edits), scene.explainer.context.table
    original = dict(zip(scene.names, scene.original.cells, strict=True))
    return [
        picking.field(
            table.columns[scene.names[name]],
            original[name],
            typed.get(name),
            name in subject.edits,
            subject.errors.get(f"set.{name}"),
        )
        for name in (scene.names if len(scene.names) <= FEW_VARIABLES else _ranked(scene)[0])
    ]


def _pinnable(scene: PageResults) -> Case | None:
    return None if scene.subject.errors or len(scene.view.pins) >= MAX_PINS else scene.view.case


def _named(scene: PageResults, pin: Pin) -> Pin:
    return replace(pin, name=pin.name or scene.find(pin.case).description)


def _pinned_prediction(scene: PageResults, pin: Pin) -> str:
    def predicted() -> str:
        subject = scene.find(pin.case)
        try:
            value = scene.explainer.predict(subject.edited(scene.explainer))[0]
        except ParibusError as error:
            return str(error)
        return next(iter(subject.errors.values()), amount(scene.target, float(value)))

    return scene.kept(("pin", pin.case), MODEL, predicted)


def settings(scene: PageResults) -> Node:
    view, table = scene.view, scene.explainer.context.table
    metrics = ["gower", "weighted", *(["proximity"] if view.model in scene.workspace.with_trees else [])]
    return [
        *choosing.neighbours(view, len(table), len(table.names)),
        *choosing.variables(*_ranked(scene), view),
        *choosing.models(view, scene.review.labels, [rival.label for rival in scene.rivals], scene.target),
        choosing.rare_settings(view, list(scene.names), metrics),
    ]


def share(scene: PageResults) -> Node:
    return choosing.share(scene.view)
