"""Tables of reference rows."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, NotRequired, TypedDict

from dash import html

from paribus.components.controls import Control, Controls, control
from paribus.components.view import NO_FILTERS, View
from paribus.components.widgets import Node, Widget, action, button, group, reading, small
from paribus.explain_core.models.amounts import amount, difference, observed, size
from paribus.explain_core.models.target import Target
from paribus.explain_core.utils.formatting import count, exact_text, value_text

PAGE_ROWS = 25
_SEARCH_FROM = 13


class StyledCell(TypedDict):
    text: str
    #: A CSS class.
    style: str
    #: A field, which the page shows in place of the text.
    control: NotRequired[Control]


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
    #: Whether the model doesn't read the column.
    unread: NotRequired[bool]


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
    unread: bool = False


class ColumnChoice(NamedTuple):
    """The data's columns that a table shows, out of `total`, and the text that they were searched by."""

    keys: list[str]
    total: int
    search: str


def column_search(name: str, choice: ColumnChoice) -> Node:
    if choice.total < _SEARCH_FROM and not choice.search:
        return None
    shown = f"{len(choice.keys):,} of " if len(choice.keys) < choice.total else ""
    label = f"{shown}{count(choice.total, 'column')}"
    return Controls(
        name, [control("text", "columns", label, choice.search, default="", placeholder="find by name")]
    )


def _cell(target: Target, field: TableField, value: Any) -> str | StyledCell:
    key = field.key
    if key in ("residual", "error", "disagreement", "out-of-fold") and math.isnan(value):
        return ""
    match key:
        case "prediction" | "out-of-fold":
            return amount(target, value, bare=True)
        case "residual":
            return {
                "text": difference(target, value, bare=True),
                "style": "positive" if value > 0 else "negative" if value < 0 else "",
            }
        case "error" | "disagreement":
            return size(target, value, bare=True)
        case "distance":
            return f"{value:.3f}"
        case "outcome":
            return observed(target, value, bare=True)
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
    choice: ColumnChoice,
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
    about = "The rows most like this one, nearest first. Values that match this observation are faded."
    return [
        reading(about),
        group(column_search("neighbour-columns", choice), "paging"),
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
    choice: ColumnChoice,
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
            "unread": field.unread,
        }
        for field in fields
    ]
    pages = max(1, math.ceil(found / PAGE_ROWS))
    turn = {"page": view.page, "pages": pages}
    labels = {field.key: field.label for field in fields}
    place = f"{count(found, 'row')}, page {view.page:,} of {pages:,}." if found else "No row matches."
    # A filtered column may be scrolled out of sight.
    applied = [f"{labels[key]}: {text}" for key, text in view.filters if key in labels and key not in errors]
    paging = [
        html.Span([place, html.B(f" Filtered by {'; '.join(applied)}") if applied else None]),
        column_search("row-columns", choice),
        button("Clear filters", NO_FILTERS if view.filters else None, "link"),
        action("‹", "turn", turn | {"by": -1} if view.page > 1 else None, "step", "Previous page"),
        action("›", "turn", turn | {"by": 1} if view.page < pages else None, "step", "Next page"),
    ]
    about = "Click a heading to sort, and a row to open it. Filter by a word, a | b, 30, >30, <>30 or 20..30."
    if any(field.unread for field in fields):
        about += " The model doesn't read the columns in italics."
    return [
        reading(about),
        group(paging, "paging"),
        Table("All rows", header, _rows(target, fields, positions, current), view.sort),
        *(html.P(error, className="error") for key, error in errors.items() if key not in labels),
    ]
