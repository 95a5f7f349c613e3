"""The table of the observation's nearest neighbours."""

from typing import Any

from paribus.callbacks.card import Card, Priority
from paribus.callbacks.dependencies import NEIGHBOURS
from paribus.callbacks.page_results import FEW_VARIABLES, PageResults
from paribus.callbacks.table_fields import choose_columns, table_fields
from paribus.components import tables
from paribus.components.tables import TableField
from paribus.components.widgets import Node

_COMPUTED = ("prediction", "out-of-fold", "outcome", "residual")
_MAX_COLUMNS = 24


def _table(results: PageResults, search: str) -> Node:
    found = results.diagnosis.neighbours
    few = len(results.names) <= FEW_VARIABLES
    names = results.names if few else dict.fromkeys([*results.variables, *results.ranked])
    choice = choose_columns(results, [f".{name}" for name in names], _MAX_COLUMNS, search)
    fields = table_fields(results, [*_COMPUTED, *choice.keys], found.rows)
    fields.insert(
        1 + results.review.has_ids, TableField("distance", "distance", found.distances.tolist(), True)
    )
    row = results.observation.cells
    own: dict[str, Any] = {f".{name}": value for name, value in row.items()}
    own["prediction"] = results.prediction
    if (
        results.explainer.context.y is not None
        and results.selection.position is not None
        and not results.selection.edits
    ):
        own["outcome"] = results.explainer.context.y.iloc[results.selection.position]
    distance = results.diagnosis.neighbourhoods.metric.description
    return tables.neighbours(results.target, fields, found.rows.tolist(), own, distance, choice)


CARD = Card(
    name="neighbours",
    title="The most similar rows",
    place="prediction",
    depends_on=(*NEIGHBOURS, "variables", "columns"),
    render=lambda results: _table(results, results.view.columns),
    report=lambda results: _table(results, "") if results.view.with_rows else None,
    wide=True,
    priority=Priority.BELOW_FOLD,
)
