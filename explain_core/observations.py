"""The rows that a question is about, from any form that a user may give them in."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from pandas.api.types import is_list_like

from paribus.explain_core.arrays import Floats, Positions
from paribus.explain_core.caching import lazy
from paribus.explain_core.errors import ParibusError, listing
from paribus.explain_core.frames import array_of, as_frame, assemble, name_index, select
from paribus.explain_core.table import ReferenceTable
from paribus.explain_core.wording import exact_text

Align = Callable[[pd.DataFrame], pd.DataFrame]

_ORIGIN = "paribus_origin"


@dataclass(frozen=True, eq=False)
class Observations:
    """Rows as the model takes them."""

    table: ReferenceTable
    rows: pd.DataFrame
    stated_positions: Positions | None = None

    @classmethod
    def at(cls, table: ReferenceTable, positions: Positions) -> Self:
        """These reference rows themselves."""
        return cls(table, table.data.take(positions), positions)

    def __len__(self) -> int:
        return len(self.rows)

    @lazy
    def codes(self) -> Floats:
        return self.table.encode(self.rows)

    @lazy
    def positions(self) -> Positions:
        """Which reference row each one is, or -1. A reference row is never its own neighbour."""
        if self.stated_positions is not None:
            return self.stated_positions
        return self.table.locate(self.rows.index, self.codes)

    def take(self, which: Positions) -> "Observations":
        return Observations(self.table, self.rows.take(which), self.positions[which])

    def followed_by(self, positions: Positions) -> pd.DataFrame:
        """These rows, then those reference rows, in one table."""
        others = self.table.data.take(positions)
        if self.rows.dtypes.equals(others.dtypes):
            return pd.concat([self.rows, others])
        return self.table.conform(pd.concat([self.rows.astype(object), others.astype(object)]))


@dataclass(frozen=True)
class _Origin:
    """Travels in the `attrs` of a row, so that it stays that reference row through edits."""

    position: int
    label: Hashable
    values: Mapping[Hashable, Any]

    def __deepcopy__(self, memo: object) -> Self:
        return self  # pandas copies attrs on every operation

    def is_in(self, table: ReferenceTable) -> bool:
        """Another explainer over the same rows knows this row too; one over other rows does not."""
        if self.position >= len(table) or table.data.index[self.position] != self.label:
            return False
        own = _values_at(table, self.position)
        shared = own.keys() & self.values.keys()
        return all(
            own[n] is self.values[n] or exact_text(own[n]) == exact_text(self.values[n]) for n in shared
        )


def _values_at(table: ReferenceTable, position: int) -> dict[Hashable, Any]:
    return {name: column.values.iat[position] for name, column in table.columns.items()}


def reference_row(table: ReferenceTable, position: int) -> pd.Series:
    """A reference row as a Series that can be edited freely."""
    values, label = _values_at(table, position), table.data.index[position]
    row = pd.Series(list(values.values()), index=table.data.columns, dtype=object, name=label)
    row.attrs[_ORIGIN] = _Origin(position, label, values)
    return row


def observe(table: ReferenceTable, given: Any, align: Align) -> Observations:
    """Check and conform a row, a dict, a Series, a table, or a list of them.

    `align` makes new rows agree with what the model recorded, as the reference rows already do.
    """
    if isinstance(given, Observations):
        return given if given.table is table else observe(table, given.rows, align)
    if isinstance(given, list | tuple):
        return _from_list(table, list(given), align)
    if isinstance(given, pd.Series):
        origin = given.attrs.get(_ORIGIN)
        values = dict(zip(given.index, given.array, strict=True))
        if origin is not None and origin.is_in(table):
            return _edited_row(table, origin, values)
        rows, labelled = _one_row(values, 0 if given.name is None else given.name), given.name is not None
    elif isinstance(given, Mapping) and not any(map(is_list_like, given.values())):
        rows, labelled = _one_row(given, label=0), False
    else:
        rows, labelled = as_frame(given, table.names), isinstance(given, pd.DataFrame)
        if len(rows) == 1 and _ORIGIN in rows.attrs:
            return observe(table, rows.astype(object).iloc[0], align)
    rows = table.conform(align(select(rows, table.names, "the observation")))
    return Observations(table, rows, None if labelled else np.full(len(rows), -1))


def observe_one(observations: Observations) -> Observations:
    """Guards the questions that are about exactly one row."""
    if len(observations) != 1:
        raise ParibusError(f"This needs exactly one observation, but got {len(observations)} rows.")
    return observations


def _one_row(values: Mapping[Any, Any], label: Hashable) -> pd.DataFrame:
    cells = np.fromiter(values.values(), dtype=object, count=len(values))
    return pd.DataFrame(cells[None, :], name_index([label]), name_index(values), dtype=object)


def _edited_row(table: ReferenceTable, origin: _Origin, values: Mapping[Hashable, Any]) -> Observations:
    if misspelt := [name for name in values if name not in origin.values and name not in table.columns]:
        raise ParibusError(f"The model has no variable {listing(misspelt)}. It has {listing(table.names)}.")
    position = np.array([origin.position])
    rows = table.data.take(position)
    edits = {
        name: table.columns[name].conform(pd.Series([value], dtype=object))
        for name, value in values.items()
        if name in table.columns and (name not in origin.values or value is not origin.values[name])
    }
    if edits:
        rows = assemble([array_of(edits.get(name, kept)) for name, kept in rows.items()], rows, rows.index)
    return Observations(table, rows, position)


def _from_list(table: ReferenceTable, items: list[Any], align: Align) -> Observations:
    if not items or not isinstance(items[0], Mapping | pd.Series | pd.DataFrame):
        return observe(table, np.array(items, dtype=object), align)
    parts = [observe(table, item, align) for item in items]
    rows = table.conform(pd.concat([part.rows.astype(object) for part in parts]))
    return Observations(table, rows, np.concatenate([part.positions for part in parts]))
