"""The sections at the top of the page."""

import pandas as pd

from paribus.callbacks.page_results import PageResults
from paribus.components import answer
from paribus.components.widgets import Node
from paribus.explain_core.models.amounts import observed
from paribus.explain_core.utils.errors import ParibusError
from paribus.explain_core.utils.formatting import count, exact_text

_MAX_CLASSES = 8


def context(scene: PageResults) -> str:
    table = scene.explainer.context.table
    parts = (scene.review.title, count(len(table), "row"), count(len(table.names), "variable"))
    return " · ".join(part for part in parts if part)


def other_classes(scene: PageResults) -> list[str]:
    """The classes shown beside the one that is explained: the likeliest, if there are many."""
    if not scene.view.all_classes:
        return []
    labels = [exact_text(label) for label in scene.target.choices if label != scene.target.target_class]
    if len(labels) < _MAX_CLASSES:
        return labels
    return sorted(labels, key=lambda label: -_chance(scene, label))[: _MAX_CLASSES - 1]


def _chance(scene: PageResults, label: object) -> float:
    return float(scene.explainer.for_class(label).predict(scene.observation)[0])


def prediction(scene: PageResults) -> Node:
    subject, explainer = scene.subject, scene.explainer
    before = float(explainer.predict(scene.original)[0]) if subject.edits else None
    heading = f"{subject.name}{', edited' if subject.edits else ''} · {explainer.label}"
    return answer.prediction(scene.target, heading, scene.diagnosis.prediction, before)


def others(scene: PageResults) -> Node:
    predictions = {f'"{label}"': _chance(scene, label) for label in other_classes(scene)}
    if len(scene.target.choices) > 2 and not scene.view.all_classes:
        likeliest = max(scene.target.choices, key=lambda label: _chance(scene, label))
        if likeliest != scene.target.target_class:
            predictions[f'Likeliest is "{exact_text(likeliest)}"'] = _chance(scene, likeliest)
    for rival in scene.rivals:
        if rival.label in scene.view.overlays:
            predictions[rival.label] = float(rival.predict(scene.subject.edited(rival))[0])
    return answer.others(scene.target, predictions)


def outcome(scene: PageResults) -> str:
    y, position = scene.explainer.context.y, scene.subject.position
    if scene.subject.edits:
        return "Edited, so no observed outcome"
    if y is None or position is None or pd.isna(y.iloc[position]):
        return "No observed outcome"
    return f"Observed: {observed(scene.target, y.iloc[position])}"


def interval(scene: PageResults) -> Node:
    return answer.interval(scene.diagnosis, outcome(scene))


def checks(scene: PageResults) -> Node:
    return answer.checks(scene.diagnosis, scene.undeclared)


def remarks(scene: PageResults) -> list[str]:
    """What a reader should know about the data and the residuals."""
    explainer = scene.explainer
    return [
        *scene.review.remarks,
        explainer.context.why_no_residuals or explainer.context.residuals.description,
    ]


def notes(scene: PageResults) -> Node:
    try:
        lines = remarks(scene)
    except ParibusError:  # a refit failed, which is when the answer most needs changing
        lines = scene.review.remarks
    return answer.notes(lines, scene.view.reference is not None)
