"""The columns that the tables of rows show."""

from collections.abc import Hashable

from paribus.callbacks.page_results import FEW_VARIABLES, PageResults
from paribus.components.tables import TableField
from paribus.explain_core.utils.arrays import Positions

_MAX_COLUMNS = 24


def _variables(results: PageResults, needed: list[str]) -> list[Hashable]:
    """All variables in the table's order or, if there are many, the `needed` and the most important."""
    if len(results.names) <= FEW_VARIABLES:
        return list(results.names.values())
    first = [results.names[key[1:]] for key in needed if key.startswith(".") and key[1:] in results.names]
    return list(dict.fromkeys([*first, *results.variables, *results.ranked]))[:_MAX_COLUMNS]


def table_fields(
    results: PageResults, computed: list[str], positions: Positions, needed: list[str]
) -> list[TableField]:
    """The rows' positions and ids, the `computed` columns that exist, and the variables."""
    review, row_table = results.review, results.row_table
    labels = {"id": str(review.ids.name or "id"), "outcome": results.target.name or "outcome"}
    keys = [
        "row",
        *(["id"] if review.has_ids else []),
        *(key for key in computed if key in row_table.computed),
    ]
    keys += [f".{name}" for name in _variables(results, needed)]
    return [
        TableField(key, labels.get(key, key.removeprefix(".")), *row_table.values(key, positions))
        for key in keys
    ]
