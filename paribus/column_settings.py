"""The settings of an `Explainer` that name columns, as people type them and as a model spells them."""

from collections.abc import Hashable, Mapping
from functools import partial
from typing import Any

import pandas as pd

from paribus.explain_core.data.derived import Formula, checked_formulas, with_derived
from paribus.explain_core.utils.errors import ParibusError
from paribus.explain_core.utils.names import find_column, matching

ONE_COLUMN = ("groups", "time", "weights", "exposure")
_BY_COLUMN = ("labels", "units", "limits")


def resolved(
    settings: Mapping[str, Any], table: pd.DataFrame, target: Hashable
) -> tuple[dict[str, Any], pd.DataFrame]:
    """The settings that are not None, with the table's own spellings. The table gains derived columns."""
    settings = {name: value for name, value in settings.items() if value is not None}
    if "derived" in settings:
        names = list(table.columns)
        rules = {(matching(names, name) or [name])[0]: rule for name, rule in settings["derived"].items()}
        if target in rules:
            raise ParibusError(f"{target!r} is the outcome, so it can't be derived.")
        table = with_derived(table, checked_formulas(rules, table.drop(columns=[target])))
        settings["derived"] = rules
    for what in ONE_COLUMN:
        if isinstance(settings.get(what), str):
            settings[what] = find_column(table.columns, settings[what])
            if settings[what] == target:
                raise ParibusError(f"{target!r} can't be both the outcome and the {what}.")
    for what in settings.keys() & _BY_COLUMN:
        settings[what] = {find_column(table.columns, name): value for name, value in settings[what].items()}
    return settings, table


def without(settings: Mapping[str, Any], column: Hashable) -> dict[str, Any]:
    """For a table that lacks this column."""
    kept = {
        what: {name: value for name, value in settings[what].items() if name != column}
        for what in settings.keys() & _BY_COLUMN
    }
    return dict(settings) | kept


def respelt(settings: Mapping[str, Any], rows: pd.DataFrame, names: Mapping[Any, Any]) -> dict[str, Any]:
    """For the rows once their columns have been renamed. An expression still uses the old names."""
    changed = dict(settings)
    for what in ONE_COLUMN:
        if isinstance(changed.get(what), str):
            changed[what] = names.get(changed[what], changed[what])
    for what in changed.keys() & _BY_COLUMN:
        changed[what] = {names.get(name, name): value for name, value in changed[what].items()}
    if names and "derived" in changed:
        back = {new: old for old, new in names.items()}
        formulas = checked_formulas(changed["derived"], rows)
        changed["derived"] = {names.get(f.name, f.name): partial(_under_old_names, f, back) for f in formulas}
    return changed


def _under_old_names(formula: Formula, back: Mapping[Any, Any], rows: pd.DataFrame) -> pd.Series:
    return formula.compute(rows.rename(columns=back))
