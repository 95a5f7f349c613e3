"""The rows that a question is about, from any form that a user may give them in."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from pandas.api.types import is_list_like

from paribus.explain_core.data.columns.spelling import meaning
from paribus.explain_core.data.frames import as_frame, is_one_loose_row, name_index, select, with_columns
from paribus.explain_core.data.table import ReferenceTable
from paribus.explain_core.utils.arrays import Floats, Positions
from paribus.explain_core.utils.caching import Cache, lazy
from paribus.explain_core.utils.errors import ParibusError, listing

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

    @property
    def cells(self) -> pd.Series:
        """The first row's values, each in its own type."""
        return self.rows.astype(object).iloc[0]

    @lazy
    def outputs(self) -> Cache[Floats]:
        """Keeps the model's answer, so that several questions about these rows ask it once."""
        return Cache(4)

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

    def part(self, which: slice | Positions | list[int]) -> "Observations":
        """As `take`, but quicker, for work that does not ask which reference rows they are."""
        return Observations(self.table, self.rows.iloc[which])

    def followed_by(self, positions: Positions) -> pd.DataFrame:
        """These rows, then those reference rows, in one table."""
        return _stacked(self.table, [self.rows, self.table.data.take(positions)])


class _Origin(str):
    """Kept in a row's `attrs`, to record which reference row it is even after edits.

    It is text because pandas writes `attrs` into Parquet files as JSON.
    """

    position: int
    label: Hashable
    values: Mapping[Hashable, Any]

    def __deepcopy__(self, memo: object) -> Self:
        return self  # pandas copies attrs on every operation

    def is_in(self, table: ReferenceTable) -> bool:
        """Another explainer over the same rows knows this row too; one over other rows does not."""
        if self.position >= len(table):
            return False
        own = _values_at(table, self.position)
        # Each model may have had the row spelt its own way.
        return str(table.data.index[self.position]) == str(self.label) and all(
            _alike(own[name], self.values[name]) for name in own.keys() & self.values.keys()
        )


def _alike(one: Any, other: Any) -> bool:
    return one is other or str(one) == str(other) or bool(meaning(one) == meaning(other))


def _values_at(table: ReferenceTable, position: int) -> dict[Hashable, Any]:
    return {name: column.values.array[position] for name, column in table.columns.items()}


def reference_row(table: ReferenceTable, position: int) -> pd.Series:
    """A reference row as a Series that can be edited freely."""
    values, label = _values_at(table, position), table.data.index[position]
    row = pd.Series(list(values.values()), index=table.data.columns, dtype=object, name=label)
    row.attrs[_ORIGIN] = origin = _Origin(f"reference row {position}")
    origin.position, origin.label, origin.values = position, label, values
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
        if isinstance(origin, _Origin) and origin.is_in(table):
            return _edited_row(table, origin, dict(zip(given.index, given.array, strict=True)), align)
        typed = given.dtype == np.float64 and table.all_floats
        cells = given.to_numpy() if typed else np.fromiter(given.array, dtype=object, count=len(given))
        label, labelled = 0 if given.name is None else given.name, given.name is not None
        rows = as_frame(pd.DataFrame(cells[None, :], name_index([label]), given.index, dtype=cells.dtype))
    elif isinstance(given, Mapping) and not any(map(is_list_like, given.values())):
        rows, labelled = _one_row(given, label=0), False
    else:
        rows, labelled = as_frame(given, table.names, table.inputs), isinstance(given, pd.DataFrame)
        origin = rows.attrs.get(_ORIGIN)
        if (
            isinstance(origin, _Origin)
            and len(rows)
            and set(rows.index) == {origin.label}
            and origin.is_in(table)
        ):
            versions = [row for _, row in rows.astype(object).iterrows()]
            return _joined(table, [_edited_row(table, origin, dict(row.items()), align) for row in versions])
    rows = table.conform(align(_single_valued(select(rows, table.names, "the observation"))))
    return Observations(table, rows, None if labelled else np.full(len(rows), -1))


def observe_one(observations: Observations) -> Observations:
    """Raises unless there is exactly one row."""
    if len(observations) != 1:
        raise ParibusError(f"This needs exactly one observation, but got {len(observations)} rows.")
    return observations


def _one_row(values: Mapping[Any, Any], label: Hashable) -> pd.DataFrame:
    cells = np.fromiter(values.values(), dtype=object, count=len(values))
    return pd.DataFrame(cells[None, :], name_index([label]), name_index(values), dtype=object)


def _edited_row(
    table: ReferenceTable, origin: _Origin, values: Mapping[Hashable, Any], align: Align
) -> Observations:
    """Variables that the row never had, as when it comes from another explainer, keep their values."""
    known = {*origin.values, *table.names, *table.derived, *(table.inputs or ())}
    if misspelt := [name for name in values if name not in known]:
        raise ParibusError(f"The model has no variable {listing(misspelt)}. It has {listing(table.names)}.")
    if removed := [name for name in origin.values if name in table.columns and name not in values]:
        raise ParibusError(f"The model needs {listing(removed)}, which is not in the observation.")
    position = np.array([origin.position])
    rows = table.data.take(position)
    edits = {
        name: value
        for name, value in values.items()
        if name in table.columns and (name not in origin.values or value is not origin.values[name])
    }
    if edits:
        aligned = align(_single_valued(_one_row(edits, 0))).to_numpy()[0]
        cells = {name: table.columns[name].cell(value) for name, value in zip(edits, aligned, strict=True)}
        rows = with_columns(rows, cells)
    else:
        table.refuse_derived(name for name in values if name not in origin.values)
    return Observations(table, rows, position)


def _single_valued(rows: pd.DataFrame) -> pd.DataFrame:
    if is_one_loose_row(rows):
        for name, value in zip(rows.columns, rows.to_numpy()[0], strict=True):
            if is_list_like(value):
                raise ParibusError(f"An observation needs a single value for {name!r}, not {value!r}.")
    return rows


def _from_list(table: ReferenceTable, items: list[Any], align: Align) -> Observations:
    if not items or not isinstance(items[0], Mapping | pd.Series | pd.DataFrame | Observations):
        return observe(table, np.array(items, dtype=object), align)
    if all(isinstance(item, dict) for item in items) and len(set(map(frozenset, items))) == 1:
        records = pd.DataFrame(items, dtype=object)
        if not records.map(is_list_like).any(axis=None):
            return replace(observe(table, records, align), stated_positions=np.full(len(items), -1))
    return _joined(table, [observe(table, item, align) for item in items])


def _joined(table: ReferenceTable, parts: list[Observations]) -> Observations:
    rows = _stacked(table, [part.rows for part in parts])
    return Observations(table, rows, np.concatenate([part.positions for part in parts]))


def _stacked(table: ReferenceTable, parts: list[pd.DataFrame]) -> pd.DataFrame:
    dtypes = parts[0].dtypes
    if all(part.dtypes.equals(dtypes) for part in parts[1:]):
        return pd.concat(parts)
    return table.conform(pd.concat([part.astype(object) for part in parts]))
