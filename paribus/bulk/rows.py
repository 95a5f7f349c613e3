"""The rows to score, read from a file in the way that the reference rows were."""

import warnings
from collections import deque
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api.types import infer_dtype

from paribus.explain_core.data.columns import CategoryColumn, Column
from paribus.explain_core.data.frames import select, with_columns
from paribus.explain_core.data.table import ReferenceTable
from paribus.explain_core.diagnostics.scoring import Batch
from paribus.explain_core.utils.arrays import Objects
from paribus.explain_core.utils.names import find_column, respellings
from paribus.percentages import percent_in_doubt, unclear_percentages
from paribus.reading import Note, ReadingWarning, ReadOptions, read_batches
from paribus.reading.options import Kind

#: How far the mean of a column of percentages may be from that of the reference rows, as a factor.
_MAX_RATIO = 4
_KIND_OF_VALUES: dict[str, Kind] = {
    "number": "number",
    "integer": "number",
    "floating": "number",
    "mixed-integer-float": "number",
    "boolean": "boolean",
    "date": "date",
    "datetime": "date",
}


class RowsFile:
    """Opening it checks the whole file, so that a faulty one stops the job before it starts."""

    def __init__(
        self,
        path: Path,
        table: ReferenceTable,
        rows_per_batch: int,
        id_column: str | None,
        options: ReadOptions,
    ) -> None:
        self._path, self._table = path, table
        kinds = {name: _kind(column) for name, column in table.columns.items()}
        options = options | {"kinds": {**kinds, **(options.get("kinds") or {})}}
        if id_column is not None:
            text = options.get("text") or ()
            options["text"] = [*([text] if isinstance(text, str) else text), id_column]
        notes: list[Note] = []
        self._frames = read_batches(path, rows_per_batch, on_note=notes.append, **options)
        self._first = next(self._frames)
        names = list(self._first.columns)
        self.id_column = None if id_column is None else find_column(names, id_column)
        self._respelt = respellings(names, table.names)
        percentages = {self._respelt.get(name, name): name for name in percent_in_doubt(notes)}
        self._fractions = [
            name
            for name in table.names
            if name in percentages and _are_fractions(self._first[percentages[name]], table.data[name])
        ]
        self._variables(self._first)
        for note in notes:
            text = note.worded()
            for name in percent_in_doubt([note]):
                value = 0.089 if self._respelt.get(name, name) in self._fractions else 8.9
                text = f"Column {name!r} holds percentages, and 8.9% is read as {value}."
            warnings.warn(f"In {path}: {text}", ReadingWarning, stacklevel=3)
        #: The ids, or else the positions, of each batch that has been given out. The writer takes them.
        self.ids: deque[pd.Series] = deque()

    def __iter__(self) -> Iterator[Batch]:
        for frame in chain([self._first], self._frames):
            rows, positions = self._variables(frame), frame.index.to_numpy()
            if self.id_column is None:
                self.ids.append(pd.Series(positions))
                yield Batch(rows, np.where(positions < len(self._table), positions, -1))
            else:
                self.ids.append(frame[self.id_column].reset_index(drop=True))
                yield Batch(rows.set_axis(self._as_labels(frame[self.id_column])))

    @property
    def id_type(self) -> pa.DataType:
        """Ids are text, as they were written, unless a Parquet file holds them as integers."""
        from pyarrow.parquet import read_schema

        if self.id_column is None:
            return pa.int64()
        if self._path.suffix.lower() == ".parquet":
            stored = read_schema(self._path).field(self.id_column).type
            if pa.types.is_integer(stored):
                return stored
        return pa.string()

    def _variables(self, frame: pd.DataFrame) -> pd.DataFrame:
        rows = select(frame.rename(columns=self._respelt), self._table.names, str(self._path))
        respelt = {
            name: values
            for name, column in self._table.columns.items()
            if isinstance(column, CategoryColumn) and (values := _as_levels(rows[name], column)) is not None
        }
        fractions = {name: rows[name].map(_as_fraction) for name in self._fractions}
        return with_columns(rows, respelt | fractions)

    def _as_labels(self, ids: pd.Series) -> pd.Index:
        """Ids as the reference rows' index would hold them."""
        kind = self._table.data.index.dtype.kind
        if kind in "iuf":
            ids = pd.to_numeric(ids, errors="coerce", dtype_backend="numpy_nullable")
        elif kind == "M":
            ids = pd.to_datetime(ids, errors="coerce", format="ISO8601")
        labels: pd.Index = pd.Index(ids)
        return labels


def _are_fractions(percentages: pd.Series, reference: pd.Series) -> bool:
    """Whether the reference rows hold 8.9% as 0.089. One scale must clearly give values of their size."""
    given, usual = (
        pd.to_numeric(values, errors="coerce").abs().mean() for values in (percentages, reference)
    )
    if usual / _MAX_RATIO <= given <= usual * _MAX_RATIO:
        return False
    if usual / _MAX_RATIO <= given / 100 <= usual * _MAX_RATIO:
        return True
    raise unclear_percentages(percentages.name, "neither scale makes them like the reference rows")


def _as_fraction(cell: object) -> object:
    return cell / 100 if isinstance(cell, int | float) else cell


def _as_levels(cells: pd.Series, column: CategoryColumn) -> Objects | None:
    """Text in the reference rows' spelling, as another export may differ in it. None if it does not."""
    which, distinct = cells.factorize()
    given = distinct.tolist()
    meant = [column.level_meant(cell) if isinstance(cell, str) else cell for cell in given]
    if list(map(repr, meant)) == list(map(repr, given)):
        return None
    return np.fromiter([*meant, column.missing_value], dtype=object, count=len(meant) + 1).take(which)


def _kind(column: Column) -> Kind:
    """Without it, a level such as "07" would be read as a number, and one stray word make a column text."""
    values = infer_dtype(column.levels) if isinstance(column, CategoryColumn) else column.kind
    return _KIND_OF_VALUES.get(values, "text")
