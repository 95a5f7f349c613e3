"""Tables of reference rows."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from dash import html

from paribus.components.evidence import TITLES
from paribus.components.view import View
from paribus.components.widgets import Node, Table, button, card
from paribus.explain_core.models.amounts import amount, difference, observed, size
from paribus.explain_core.models.target import Target
from paribus.explain_core.plots.style import Spec
from paribus.explain_core.utils.formatting import count, exact_text, value_text

PAGE_ROWS = 25


@dataclass(frozen=True)
class Field:
    """One column of a table. `key` is its key in the row book, which also says how to spell its values."""

    key: str
    label: str
    values: Sequence[Any]
    numeric: bool
    digits: int = 5


def _cell(target: Target, field: Field, value: Any) -> Any:
    key = field.key
    if key in ("residual", "error", "disagreement", "out-of-fold") and math.isnan(value):
        return ""
    match key:
        case "prediction" | "out-of-fold":
            return amount(target, value)
        case "residual":
            return {
                "text": difference(target, value),
                "style": "positive" if value > 0 else "negative" if value < 0 else "",
            }
        case "error" | "disagreement":
            return size(target, value)
        case "distance":
            return f"{value:.3f}"
        case "outcome":
            return observed(target, value)
        case "id":
            return exact_text(value)
    return value_text(value, field.digits)


def _rows(
    target: Target, fields: Sequence[Field], positions: Sequence[int], current: int | None
) -> list[Spec]:
    columns = [[_cell(target, field, value) for value in field.values] for field in fields]
    return [
        {"position": position, "cells": cells, "current": position == current}
        for position, *cells in zip(positions, *columns, strict=True)
    ]


def neighbours(
    target: Target, fields: Sequence[Field], positions: Sequence[int], own: Mapping[str, Any]
) -> Node:
    """`own` holds the observation's values by key; they head the table, and the others' differences show."""
    rows = _rows(target, fields, positions, None)
    first = [_cell(target, field, own[field.key]) if field.key in own else "" for field in fields]
    for row in rows:
        for place, field in enumerate(fields):
            if field.key.startswith(".") and row["cells"][place] == first[place]:
                row["cells"][place] = {"text": first[place], "style": "same"}
    header = [{"label": field.label, "numeric": field.numeric} for field in fields]
    observation = {"position": None, "cells": ["This one", *first[1:]], "current": True}
    reading = "The rows that the checks rest on, nearest first. Values that match this observation are faded."
    return card(TITLES["neighbours"], reading, Table(TITLES["neighbours"], header, [observation, *rows]))


def all_rows(
    target: Target,
    fields: Sequence[Field],
    positions: Sequence[int],
    view: View,
    found: int,
    current: int | None,
    errors: Mapping[str, str],
) -> Node:
    """One page of the rows. `view.page` must exist; `errors` holds the filters that could not be read."""
    typed = dict(view.filters)
    header = [
        {"key": field.key, "label": field.label, "numeric": field.numeric}
        | {"filter": typed.get(field.key, ""), "error": errors.get(field.key)}
        for field in fields
    ]
    pages = max(1, math.ceil(found / PAGE_ROWS))
    paging = [
        html.Span(f"{count(found, 'row')}, page {view.page:,} of {pages:,}" if found else "No row matches."),
        button("Clear filters", {"where:*": False, "page": None} if view.filters else None, "link"),
        button("‹", {"page": view.page - 1} if view.page > 1 else None, "step", "Previous page"),
        button("›", {"page": view.page + 1} if view.page < pages else None, "step", "Next page"),
    ]
    reading = "Click a heading to sort, and a row to open it. Filter by a word, or by 30, >30 or 20..30."
    return card(
        TITLES["rows"],
        reading,
        html.Div(paging, className="paging", disable_n_clicks=True),
        Table(TITLES["rows"], header, _rows(target, fields, positions, current), view.sort),
        *(html.P(error, className="error") for error in errors.values()),
    )
