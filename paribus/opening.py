"""From a table, and perhaps some models, to a review. The command line and uploads both come this way."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import pandas as pd

from paribus.callbacks.review import Review
from paribus.column_settings import ONE_COLUMN, resolved, respelt, without
from paribus.explain_core.data.ids import find_id_column
from paribus.explain_core.explainer import Explainer
from paribus.explain_core.models.adapters import adapt
from paribus.explain_core.models.target import Task
from paribus.explain_core.utils.errors import ParibusError
from paribus.explain_core.utils.names import find_column, matching, respellings
from paribus.percentages import percent_in_doubt, unclear_percentages
from paribus.reading.notes import Note


class LabelledModel(NamedTuple):
    label: str
    model: Any
    #: Arguments of its `Explainer` that the other models don't share.
    settings: Mapping[str, Any] = {}


def review_table(
    table: pd.DataFrame,
    target: str,
    *,
    models: Iterable[LabelledModel | tuple[str, Any]] = (),
    id_column: str | None = None,
    target_class: Any = None,
    reference: str | None = None,
    title: str = "",
    task: Task | None = None,
    challenger: bool = True,
    finds_id: bool = False,
    reading_notes: Sequence[Note] = (),
    use: Mapping[str, bool] | None = None,
    **settings: Any,
) -> Review:
    """Review the models, given as (label, model), on this table. Without any, fit two.

    `target` and `id_column` are names as people type them. `challenger=False` fits only the forest.
    With `finds_id`, and no models or `id_column`, a column that looks like ids names the rows.
    `use` says of some columns whether the fitted models read them, in place of Paribus's own choice.
    `settings` go to each `Explainer`.
    `reading_notes` are those that `read_table` gave for the table. They come first among the review's notes.
    """
    target = find_column(table.columns, target)
    columns, decimal_comma = [str(name) for name in table.columns], table.attrs.get("decimal") == ","
    settings, table = resolved(settings | {"reference": reference}, table, target)
    models = [LabelledModel(*one) for one in models]
    if finds_id and id_column is None and not models:
        id_column = find_id_column(table, [target, *(settings.get(one) for one in ONE_COLUMN)])
    if id_column is not None:
        id_column = find_column(table.columns, id_column)
        if id_column == target:
            raise ParibusError(f"{target!r} can't be both the outcome and the id.")
        table = table.set_index(id_column, drop=False)
    rows, y = table.drop(columns=target), table[target]
    notes: list[str] = []
    explainers = []
    for label, model, own_settings in models:
        adapter = adapt(model)
        if adapter.reads(target):
            raise ParibusError(f"{label} reads the column {target!r}, so that can't be its outcome.")
        for name in percent_in_doubt(reading_notes):
            if (
                name == target
                or adapter.columns is None
                or adapter.reads(name)
                or matching(adapter.columns, name)
            ):
                raise unclear_percentages(name, f"{label} doesn't record which scale it was fitted on")
        explain = partial(Explainer, model, y=y, label=label, task=task, target_class=target_class)
        explainers.append(_explain(explain, rows, settings | dict(own_settings), adapter.columns, id_column))
    if not explainers:
        from paribus.baselines import baselines_for

        rows = rows if id_column is None else rows.drop(columns=id_column)
        settings = without(settings, id_column)
        settings.pop("reference", None)
        explainers, notes = baselines_for(
            rows, y, task, target_class, challenger=challenger, use=use, **settings
        )
    notes = [*(note.text for note in reading_notes), *notes]
    return Review(explainers, title, notes=notes, decimal_comma=decimal_comma, columns=columns)


def _explain(
    explain: partial[Explainer],
    rows: pd.DataFrame,
    settings: Mapping[str, Any],
    columns: list[Hashable] | None,
    id_column: str | None,
) -> Explainer:
    """Hand the model the columns that it reads."""
    if columns is not None:
        names = respellings(list(rows.columns), columns)
        return explain(rows.rename(columns=names), **respelt(settings, rows, names))
    if id_column is None:
        return explain(rows, **settings)
    # The model doesn't say what it reads. It gets the id only if it can't do without.
    try:
        return explain(rows.drop(columns=id_column), **without(settings, id_column))
    except ParibusError as without_id:
        try:
            return explain(rows, **settings)
        except ParibusError:
            raise without_id from None
