"""The table of all rows, to sort and filter."""

import math
from dataclasses import replace

from paribus.callbacks.card import Card
from paribus.callbacks.dependencies import CASE
from paribus.callbacks.page_results import PageResults
from paribus.callbacks.table_fields import table_fields
from paribus.components import tables
from paribus.components.tables import PAGE_ROWS
from paribus.components.widgets import Node
from paribus.explain_core.utils.errors import ParibusError


def _render(results: PageResults) -> Node:
    view, row_table = results.view, results.row_table
    filters, errors = dict(view.filters), {}
    for key, text in view.filters:
        try:
            row_table.matching(key, text)
        except ParibusError as error:
            errors[key] = str(error)
            del filters[key]
    try:
        order = row_table.order(view.sort, filters)
    except ParibusError as error:
        errors["sort"], order = str(error), row_table.order("row", filters)
    page = min(view.page, max(1, math.ceil(len(order) / PAGE_ROWS)))
    shown = order[(page - 1) * PAGE_ROWS : page * PAGE_ROWS]
    computed = ["prediction", "out-of-fold", "outcome", "residual", "error", "disagreement"]
    fields = table_fields(results, computed, shown, [view.sort.removeprefix("-"), *dict(view.filters)])
    current = results.selection.position
    return tables.all_rows(
        results.target, fields, shown.tolist(), replace(view, page=page), len(order), current, errors
    )


CARD = Card(
    name="rows",
    title="All rows",
    place="rows",
    depends_on=(*CASE, "reference", "variables", "sort", "page", "filters"),
    render=_render,
    wide=True,
)
