"""Formats whose columns have types: Parquet, Feather, Stata, SPSS, SAS and ARFF. Libraries read them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api.types import infer_dtype

from paribus.explain_core.utils.errors import ParibusError
from paribus.reading.names import check_width, pandas_names
from paribus.reading.options import check_bytes, check_cells
from paribus.reading.sources import Source

BLOCK_ROWS = 65_536
_READSTAT = {"SPSS": "read_sav", "SAS": "read_sas7bdat", "SAS transport": "read_xport"}


@dataclass(frozen=True)
class StoredTable:
    """`parts()` gives the rows in one or more tables. `mixed` columns hold numbers and labels as text."""

    schema: pa.Schema
    parts: Callable[[], Iterator[pa.Table]]
    mixed: frozenset[str] = frozenset()

    def tables(self) -> Iterator[pa.Table]:
        """The parts, with distinct names. pandas stores consecutive ids as a range, not a column."""
        indexes = (self.schema.pandas_metadata or {}).get("index_columns", ())
        ranges = [index for index in indexes if isinstance(index, dict) and index["name"] is not None]
        done = 0
        for table in self.parts():
            table = table.rename_columns(pandas_names(table.column_names))
            for index in ranges:
                if str(index["name"]) not in table.column_names:
                    ids = index["start"] + index["step"] * np.arange(done, done + len(table))
                    table = table.add_column(0, str(index["name"]), [ids])
            done += len(table)
            # An index without a name is stored in a column such as __index_level_0__.
            unnamed = [name for name in table.column_names if name.startswith("__index_level_")]
            yield table.drop_columns(unnamed).replace_schema_metadata(self.schema.metadata)


def read_stored(source: Source, format: str, whole: bool) -> StoredTable:
    source.file.seek(0)
    if format == "Parquet":
        return _parquet(source, whole)
    mixed: list[str] = []
    if format == "Feather":
        from pyarrow.feather import read_table

        table = read_table(pa.BufferReader(source.file.read()))
    else:
        frame = _statistical(source, format)
        for name, values in frame.select_dtypes("category").items():
            if infer_dtype(values.cat.categories).startswith("mixed"):  # Only some values have a label.
                frame[name] = values.astype(object).map(str, na_action="ignore")
                mixed.append(str(name))
        table = pa.Table.from_pandas(frame, preserve_index=False)
    _check(len(table), table.num_columns, len(table) * table.num_columns, table.nbytes, source)
    return StoredTable(table.schema, lambda: iter([table]), frozenset(mixed))


def _check(rows: int, columns: int, cells: int, size: int, source: Source) -> None:
    if not rows:
        raise ParibusError("It has no rows.")
    check_width(columns)
    check_bytes(size, source.options)
    check_cells(cells, source.options)


def _statistical(source: Source, format: str) -> pd.DataFrame:
    try:
        if format == "Stata":
            return pd.read_stata(source.file)
        if format == "ARFF":
            return _arff(source)
        import pyreadstat

        settings = {"apply_value_formats": True} if format == "SPSS" else {}
        read, encoding = getattr(pyreadstat, _READSTAT[format]), source.options.get("encoding")
        frame: pd.DataFrame = read(source.file, encoding=encoding, **settings)[0]
        return frame.mask(frame.eq(""))  # These formats store missing text as empty.
    except ImportError:
        raise ParibusError(f'It is a {format} file. Run pip install "paribus[readstat]".') from None
    except Exception as error:  # Each library has its own errors for a damaged file.
        raise ParibusError(f"It can't be read as {format}: {str(error).strip().rstrip('.')}.") from error


def _arff(source: Source) -> pd.DataFrame:
    from scipy.io.arff import loadarff

    with source.text(source.encoding()) as text:
        frame = pd.DataFrame(loadarff(text)[0])
    for name, values in frame.select_dtypes(object).items():
        frame[name] = values.str.decode("utf-8").mask(values == b"?")
    return frame


def _parquet(source: Source, whole: bool) -> StoredTable:
    from pyarrow.parquet import ParquetFile

    # Without read-ahead, Arrow never touches the Python file from a thread that outlives a call.
    # Without a buffer, it holds a whole row group at a time. In nanoseconds, Spark's 9999-12-31 overflows.
    file = ParquetFile(source.file, pre_buffer=False, buffer_size=65_536, coerce_int96_timestamp_unit="us")
    about, columns = file.metadata, range(file.metadata.num_columns)
    groups = [about.row_group(at) for at in range(about.num_row_groups)]
    cells = sum(group.column(at).num_values for group in groups for at in columns)
    _check(about.num_rows, len(columns), cells, sum(group.total_byte_size for group in groups), source)
    if source.options.get("max_bytes") is not None:  # A long text that is stored once can be in every row.
        coded, size = ParquetFile(source.file, pre_buffer=False, read_dictionary=list(columns)), 0
        for batch in coded.iter_batches(BLOCK_ROWS, use_threads=False):
            size += sum(map(_unpacked_bytes, batch.columns))
            check_bytes(size, source.options)

    def parts() -> Iterator[pa.Table]:
        if whole:
            yield file.read(use_threads=False)
        else:
            yield from map(pa.table, file.iter_batches(BLOCK_ROWS, use_threads=False))

    return StoredTable(file.schema_arrow, parts)


def _unpacked_bytes(column: pa.Array) -> int:
    if pa.types.is_dictionary(column.type):
        return pc.sum(pc.binary_length(column.dictionary).take(column.indices)).as_py() or 0
    return int(column.nbytes)


def as_frame(table: pa.Table) -> pd.DataFrame:
    """As `pandas.read_parquet`, but dates are datetimes, decimals floats, and a named index a column."""
    for at, column in enumerate(table.schema):
        if pa.types.is_decimal(column.type):
            # Arrow's direct cast is not correctly rounded.
            table = table.set_column(at, column.name, table[at].cast(pa.string()).cast(pa.float64()))
    try:
        frame: pd.DataFrame = table.to_pandas(date_as_object=False)
    except (KeyError, TypeError, ValueError) as error:
        raise ParibusError(f"pandas can't hold its columns as they are described: {error}.") from error
    named = [name for name in frame.index.names if name in table.column_names and name not in frame.columns]
    return (frame.reset_index(named) if named else frame).reset_index(drop=True)
