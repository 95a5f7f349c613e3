"""Tables of reference rows."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NotRequired, TypedDict

from dash import html

from paribus.components.view import View
from paribus.components.widgets import Node, Widget, button, reading, small
from paribus.explain_core.models.amounts import amount, difference, observed, size
from paribus.explain_core.models.target import Target
from paribus.explain_core.utils.formatting import count, exact_text, value_text

PAGE_ROWS = 25


class StyledCell(TypedDict):
    text: str
    #: A CSS class.
    style: str


class TableRow(TypedDict):
    #: The reference row that a click opens, if any.
    position: int | None
    cells: list[str | StyledCell]
    current: bool


class Heading(TypedDict):
    label: str
    numeric: bool
    #: With a key, the column can be sorted and filtered.
    key: NotRequired[str]
    filter: NotRequired[str]
    error: NotRequired[str | None]


@dataclass(frozen=True)
class Table(Widget):
    """Rows that open on a click. assets/table.js draws it."""

    label: str
    columns: Sequence[Heading]
    rows: Sequence[TableRow]
    sort: str | None = None


@dataclass(frozen=True)
class TableField:
    """One column of a table. `key` is its key in `RowTable`, which also decides how it is formatted."""

    key: str
    label: str
    values: Sequence[Any]
    numeric: bool
    digits: int = 5


def _cell(target: Target, field: TableField, value: Any) -> str | StyledCell:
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
    target: Target, fields: Sequence[TableField], positions: Sequence[int], current: int | None
) -> list[TableRow]:
    columns = [[_cell(target, field, value) for value in field.values] for field in fields]
    return [
        {"position": position, "cells": cells, "current": position == current}
        for position, *cells in zip(positions, *columns, strict=True)
    ]


def neighbours(
    target: Target,
    fields: Sequence[TableField],
    positions: Sequence[int],
    own: Mapping[str, Any],
    distance: str,
) -> Node:
    """`own` holds the observation's values by key; they are the table's first row."""
    rows = _rows(target, fields, positions, None)
    first = [_cell(target, field, own[field.key]) if field.key in own else "" for field in fields]
    for row in rows:
        for place, (field, own_cell) in enumerate(zip(fields, first, strict=True)):
            if field.key.startswith(".") and isinstance(own_cell, str) and row["cells"][place] == own_cell:
                row["cells"][place] = {"text": own_cell, "style": "same"}
    header: list[Heading] = [{"label": field.label, "numeric": field.numeric} for field in fields]
    observation: TableRow = {"position": None, "cells": ["This one", *first[1:]], "current": True}
    about = "The rows that the checks rest on, nearest first. Values that match this observation are faded."
    return [
        reading(about),
        Table("The most similar rows", header, [observation, *rows]),
        small(f"{distance}."),
    ]


def all_rows(
    target: Target,
    fields: Sequence[TableField],
    positions: Sequence[int],
    view: View,
    found: int,
    current: int | None,
    errors: Mapping[str, str],
) -> Node:
    """One page of the rows. `view.page` must exist; `errors` holds the filters that could not be read."""
    typed = dict(view.filters)
    header: list[Heading] = [
        {
            "key": field.key,
            "label": field.label,
            "numeric": field.numeric,
            "filter": typed.get(field.key, ""),
            "error": errors.get(field.key),
        }
        for field in fields
    ]
    pages = max(1, math.ceil(found / PAGE_ROWS))
    paging = [
        html.Span(f"{count(found, 'row')}, page {view.page:,} of {pages:,}" if found else "No row matches."),
        button("Clear filters", {"where:*": False, "page": None} if view.filters else None, "link"),
        button("‹", {"page": view.page - 1} if view.page > 1 else None, "step", "Previous page"),
        button("›", {"page": view.page + 1} if view.page < pages else None, "step", "Next page"),
    ]
    about = "Click a heading to sort, and a row to open it. Filter by a word, or by 30, >30 or 20..30."
    return [
        reading(about),
        html.Div(paging, className="paging", disable_n_clicks=True),
        Table("All rows", header, _rows(target, fields, positions, current), view.sort),
        *(html.P(error, className="error") for error in errors.values()),
    ]
