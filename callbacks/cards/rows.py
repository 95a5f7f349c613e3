"""The table of all rows, to sort and filter."""

import math
from dataclasses import replace

from paribus.callbacks.card import Card
from paribus.callbacks.dependencies import CASE
from paribus.callbacks.page_results import PageResults
from paribus.callbacks.table_fields import choose_columns, table_fields
from paribus.components import tables
from paribus.components.tables import PAGE_ROWS
from paribus.components.widgets import Node, small

_COMPUTED = ("prediction", "out-of-fold", "outcome", "residual", "error", "disagreement")
_MAX_COLUMNS = 100


def _render(results: PageResults) -> Node:
    view, row_table = results.view, results.row_table
    order, errors = row_table.listing(view.sort, view.filters)
    page = min(view.page, max(1, math.ceil(len(order) / PAGE_ROWS)))
    shown = order[(page - 1) * PAGE_ROWS : page * PAGE_ROWS]
    keys = [*(f".{name}" for name in results.names), *row_table.unread]
    needed = [view.sort.removeprefix("-"), *dict(view.filters)]
    choice = choose_columns(results, keys, _MAX_COLUMNS, view.columns, needed)
    fields = [
        replace(field, unread=field.key in row_table.unread)
        for field in table_fields(results, [*_COMPUTED, *choice.keys], shown)
    ]
    table = tables.all_rows(
        results.target,
        fields,
        shown.tolist(),
        replace(view, page=page),
        len(order),
        results.selection.position,
        errors,
        choice,
    )
    doubt = (
        f"The errors are too small if {results.explainer.label} was fitted on these rows. Answer that above."
    )
    return [small(doubt), *table] if results.explainer.context.awaits_reference else table


CARD = Card(
    name="rows",
    title="All rows",
    place="rows",
    depends_on=(*CASE, "reference", "independent", "sort", "page", "filters", "columns"),
    render=_render,
    wide=True,
)
