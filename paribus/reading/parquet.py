"""Parquet files. Their columns have types already, which are kept unless the caller asks for another kind."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from paribus.explain_core.utils.errors import ParibusError
from paribus.reading.blocks import Block, Cells, empty_to_null
from paribus.reading.names import check_width
from paribus.reading.options import Kind, check_bytes, check_cells
from paribus.reading.sources import Source

if TYPE_CHECKING:
    from pyarrow.parquet import FileMetaData, ParquetFile

BLOCK_ROWS = 65_536


class Parquet:
    def __init__(self, source: Source) -> None:
        from pyarrow.parquet import ParquetFile

        # Without read-ahead, Arrow never touches the Python file from a thread that outlives a call.
        # Without a buffer, it holds a whole row group at a time, which may be the whole file.
        self._file = ParquetFile(source.file, pre_buffer=False, buffer_size=65_536)
        about = self._file.metadata
        if not about.num_rows:
            raise ParibusError("It has no rows.")
        check_width(about.num_columns)
        groups = [about.row_group(at) for at in range(about.num_row_groups)]
        check_bytes(sum(group.total_byte_size for group in groups), source.options)
        check_cells(
            sum(group.column(at).num_values for group in groups for at in range(about.num_columns)),
            source.options,
        )
        if source.options.get("max_bytes") is not None:
            self._check_text(
                ParquetFile(source.file, pre_buffer=False, read_dictionary=_paths(about)), source
            )
        # pandas stores a row number that it has no name for in a column such as __index_level_0__.
        self.names = [name for name in self._file.schema_arrow.names if not name.startswith("__index_level_")]

    @staticmethod
    def _check_text(coded: "ParquetFile", source: Source) -> None:
        """A long text that is stored once can be used by every row."""
        size = 0
        for batch in coded.iter_batches(BLOCK_ROWS, use_threads=False):
            for column in batch.columns:
                if pa.types.is_dictionary(column.type):
                    size += pc.sum(pc.binary_length(column.dictionary).take(column.indices)).as_py() or 0
                else:
                    size += column.nbytes
            check_bytes(size, source.options)

    def to_survey(self, kinds: dict[str, Kind]) -> list[str]:
        """The columns that are stored as another kind than the caller wants."""
        schema = self._file.schema_arrow
        return [name for name, kind in kinds.items() if _kind(schema.field(name).type) not in (kind, None)]

    def cells(self, names: list[str]) -> Cells:
        """Some columns as text."""

        def blocks() -> Iterator[Block]:
            done = 0
            for table in self.tables(names) if names else ():
                yield as_block(table, names, done)
                done += len(table)

        schema = self._file.schema_arrow
        stored = frozenset(at for at, name in enumerate(names) if _kind(schema.field(name).type) == "number")
        return Cells(names, blocks, stored_numbers=stored, unit="row")

    def whole(self) -> pa.Table:
        """Each column in one piece, which pandas can take over without a copy."""
        about = self._file.schema_arrow.metadata
        columns = [self._file.read([name], use_threads=False).combine_chunks()[0] for name in self.names]
        pa.default_memory_pool().release_unused()
        return pa.table(columns, names=self.names, metadata=about)

    def tables(self, names: list[str]) -> Iterator[pa.Table]:
        for batch in self._file.iter_batches(BLOCK_ROWS, columns=names, use_threads=False):
            yield pa.Table.from_batches([batch])


def as_block(table: pa.Table, names: list[str], done: int) -> Block:
    columns = [empty_to_null(table[name].cast(pa.string())) for name in names]
    return Block(columns, np.arange(done + 1, done + 1 + len(table)))


def as_frame(table: pa.Table) -> pd.DataFrame:
    """As `pandas.read_parquet`, but dates are datetimes, decimals floats, and a named index a column.

    It uses `table` up, column by column, so that a big file is never held twice.
    """
    for at, column in enumerate(table.schema):
        if pa.types.is_decimal(column.type):
            # Arrow's direct cast is not correctly rounded.
            table = table.set_column(at, column.name, table[at].cast(pa.string()).cast(pa.float64()))
    stored = table.column_names
    try:
        frame: pd.DataFrame = table.to_pandas(date_as_object=False, split_blocks=True, self_destruct=True)
    except (KeyError, TypeError, ValueError) as error:
        raise ParibusError(f"pandas can't hold its columns as they are described: {error}.") from error
    for place, dtype in enumerate(frame.dtypes):
        if isinstance(dtype, np.dtype) and dtype.kind != "O":  # still Arrow's memory, which is read-only
            frame.isetitem(place, frame.iloc[:, place].copy())  # type: ignore[arg-type]
            if len(frame) > BLOCK_ROWS:
                pa.default_memory_pool().release_unused()
    named = [name for name in frame.index.names if name in stored and name not in frame.columns]
    return (frame.reset_index(named) if named else frame).reset_index(drop=True)


def _paths(about: "FileMetaData") -> list[str]:
    return [about.schema.column(at).path for at in range(about.num_columns)]


def _kind(stored: pa.DataType) -> Kind | None:
    types = pa.types
    if types.is_dictionary(stored):
        return _kind(stored.value_type)
    if types.is_integer(stored) or types.is_floating(stored) or types.is_decimal(stored):
        return "number"
    if types.is_timestamp(stored) or types.is_date(stored):
        return "date"
    if types.is_string(stored) or types.is_large_string(stored) or types.is_string_view(stored):
        return "text"
    return "boolean" if types.is_boolean(stored) else None
