"""Formats whose columns have types: Parquet, Feather, Stata, SPSS, SAS and ARFF. Libraries read them."""

from collections.abc import Iterator
from itertools import accumulate

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api.types import infer_dtype

from paribus.explain_core.utils.errors import ParibusError
from paribus.explain_core.utils.names import pandas_names
from paribus.reading.sources import Source

BLOCK_ROWS = 65_536
_READSTAT = {"SPSS": "read_sav", "SAS": "read_sas7bdat", "SAS transport": "read_xport"}
# Marks a column of text in which some numbers have been replaced by their labels.
MIXED = {b"paribus": b"numbers and labels"}


def stored_tables(source: Source, whole: bool) -> Iterator[pa.Table]:
    """The rows in one or more tables, with distinct names and without an index that has no name."""
    done = 0
    for table in _parquet(source, whole) if source.format == "Parquet" else [_in_memory(source)]:
        about, metadata = table.schema.pandas_metadata or {}, table.schema.metadata
        table = table.rename_columns(pandas_names(table.column_names))
        for index in about.get("index_columns", ()):
            if isinstance(index, str):
                table = table.drop_columns(index) if index.startswith("__index_level_") else table
            elif index["name"] is not None and str(index["name"]) not in table.column_names:
                # pandas stores consecutive ids as a range, not a column.
                ids = index["start"] + index["step"] * np.arange(done, done + len(table))
                table = table.add_column(0, str(index["name"]), [ids])
        done += len(table)
        yield table.replace_schema_metadata(metadata)


def _in_memory(source: Source) -> pa.Table:
    if source.format == "Feather":
        from pyarrow.feather import read_table

        with source.open() as file:
            table = read_table(pa.BufferReader(file.read()))
    else:
        frame = _statistical(source)
        labelled = frame.select_dtypes("category")
        mixed = [name for name in labelled if infer_dtype(frame[name].cat.categories).startswith("mixed")]
        table = pa.Table.from_pandas(frame.astype(dict.fromkeys(mixed, "string")), preserve_index=False)
        fields = [field.with_metadata(MIXED) if field.name in mixed else field for field in table.schema]
        table = table.cast(pa.schema(fields, table.schema.metadata))
    source.check_limits(size=table.nbytes, cells=len(table) * table.num_columns, columns=table.num_columns)
    return table


def _statistical(source: Source) -> pd.DataFrame:
    format = source.format
    try:
        if format == "ARFF":
            from scipy.io.arff import loadarff

            with source.text() as text:
                frame = pd.DataFrame(loadarff(text)[0])
            for name, values in frame.select_dtypes(object).items():
                frame[name] = values.str.decode("utf-8").mask(values == b"?")
            return frame
        with source.open() as file:
            if format == "Stata":
                return pd.read_stata(file)
            import pyreadstat

            settings = {"apply_value_formats": True} if format == "SPSS" else {}
            read = getattr(pyreadstat, _READSTAT[format])
            frame = pd.DataFrame(read(file, encoding=source.options.get("encoding"), **settings)[0])
        return frame.mask(frame.eq(""))  # These formats store missing text as empty.
    except ImportError:
        raise ParibusError(f'It is a {format} file. Run pip install "paribus[readstat]".') from None
    except Exception as error:  # Each library has its own errors for a damaged file.
        raise ParibusError(f"It can't be read as {format}: {str(error).strip().rstrip('.')}.") from error


def _parquet(source: Source, whole: bool) -> Iterator[pa.Table]:
    from pyarrow.parquet import ParquetFile

    # Without read-ahead and threads, Arrow never touches the Python file once a call has returned.
    # Without a buffer, it holds a whole row group at a time. In nanoseconds, Spark's 9999-12-31 overflows.
    with source.open() as data:
        file = ParquetFile(data, pre_buffer=False, buffer_size=65_536, coerce_int96_timestamp_unit="us")
        about, columns = file.metadata, range(file.metadata.num_columns)
        groups = [about.row_group(at) for at in range(about.num_row_groups)]
        cells = sum(group.column(at).num_values for group in groups for at in columns)
        size = sum(group.total_byte_size for group in groups)
        source.check_limits(size=size, cells=cells, columns=len(columns))
        if source.options.get("max_bytes") is not None:  # A long text, stored once, can be in every row.
            coded = ParquetFile(data, pre_buffer=False, read_dictionary=list(columns))
            batches = coded.iter_batches(BLOCK_ROWS, use_threads=False)
            for size in accumulate(_unpacked_bytes(one) for batch in batches for one in batch.columns):
                source.check_limits(size=size)
        batches = file.iter_batches(BLOCK_ROWS, use_threads=False)
        yield from [file.read(use_threads=False)] if whole else map(pa.table, batches)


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
