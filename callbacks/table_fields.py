"""The columns that the tables of rows show."""

from collections.abc import Collection, Sequence

from paribus.callbacks.page_results import PageResults
from paribus.components.tables import ColumnChoice, TableField
from paribus.components.widgets import name_of
from paribus.explain_core.utils.arrays import Positions


def choose_columns(
    results: PageResults, keys: Sequence[str], most: int, search: str, needed: Collection[str] = ()
) -> ColumnChoice:
    """The first `most` columns whose name or label holds `search`, and the `needed`. None changes place."""
    wanted = search.strip().casefold()
    found = [
        key
        for key in keys
        if wanted in key[1:].casefold() or wanted in results.row_table.column(key).label.casefold()
    ]
    shown = {*found[:most], *needed}
    return ColumnChoice([key for key in keys if key in shown], len(keys), search)


def table_fields(results: PageResults, keys: Sequence[str], positions: Positions) -> list[TableField]:
    """The rows' positions and ids, and the columns with these keys. Some computed ones may not exist."""
    review, row_table = results.review, results.row_table

    def field(key: str) -> TableField:
        column = row_table.column(key)
        return TableField(key, name_of(column), *row_table.values(key, positions))

    ids = [TableField("id", str(review.ids.name or "id"), *row_table.values("id", positions))]
    others = [field(key) for key in keys if key.startswith(".") or key in row_table.computed]
    return [field("row"), *(ids if review.has_ids else []), *others]
