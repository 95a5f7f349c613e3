"""The sections that list rows."""

import math
from collections.abc import Hashable
from dataclasses import replace
from typing import Any

from paribus.callbacks.page_results import FEW_VARIABLES, PageResults
from paribus.components import tables
from paribus.components.tables import PAGE_ROWS, Field
from paribus.components.widgets import Node
from paribus.explain_core.utils.arrays import Positions
from paribus.explain_core.utils.errors import ParibusError

_MAX_COLUMNS = 24


def _variables(scene: PageResults, needed: list[str]) -> list[Hashable]:
    """All variables in the table's order; of a wide table, the `needed` and the most important."""
    if len(scene.names) <= FEW_VARIABLES:
        return list(scene.names.values())
    first = [scene.names[key[1:]] for key in needed if key.startswith(".") and key[1:] in scene.names]
    return list(dict.fromkeys([*first, *scene.variables, *scene.ranked]))[:_MAX_COLUMNS]


def _fields(scene: PageResults, figures: list[str], positions: Positions, needed: list[str]) -> list[Field]:
    review, book = scene.review, scene.book
    labels = {"id": str(review.ids.name or "id"), "outcome": scene.target.name or "outcome"}
    keys = ["row", *(["id"] if review.has_ids else []), *(key for key in figures if key in book.figures)]
    keys += [f".{name}" for name in _variables(scene, needed)]
    return [Field(key, labels.get(key, key.removeprefix(".")), *book.values(key, positions)) for key in keys]


def neighbours(scene: PageResults) -> Node:
    found = scene.diagnosis.neighbours
    fields = _fields(scene, ["prediction", "out-of-fold", "outcome", "residual"], found.rows, [])
    fields.insert(1 + scene.review.has_ids, Field("distance", "distance", found.distances.tolist(), True))
    row = scene.observation.cells
    own: dict[str, Any] = {f".{name}": value for name, value in row.items()}
    own["prediction"] = scene.diagnosis.prediction
    if (
        scene.explainer.context.y is not None
        and scene.subject.position is not None
        and not scene.subject.edits
    ):
        own["outcome"] = scene.explainer.context.y.iloc[scene.subject.position]
    return tables.neighbours(scene.target, fields, found.rows.tolist(), own)


def rows(scene: PageResults) -> Node:
    view, book = scene.view, scene.book
    filters, errors = dict(view.filters), {}
    for key, text in view.filters:
        try:
            book.matching(key, text)
        except ParibusError as error:
            errors[key] = str(error)
            del filters[key]
    try:
        order = book.order(view.sort, filters)
    except ParibusError as error:
        errors["sort"], order = str(error), book.order("row", filters)
    page = min(view.page, max(1, math.ceil(len(order) / PAGE_ROWS)))
    shown = order[(page - 1) * PAGE_ROWS : page * PAGE_ROWS]
    figures = ["prediction", "out-of-fold", "outcome", "residual", "error", "disagreement"]
    fields = _fields(scene, figures, shown, [view.sort.removeprefix("-"), *dict(view.filters)])
    current = scene.subject.position
    return tables.all_rows(
        scene.target, fields, shown.tolist(), replace(view, page=page), len(order), current, errors
    )
