"""Scores as CSV or Parquet."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO

import pandas as pd
import pyarrow as pa

from paribus.explain_core.utils.spreadsheet import as_text

SUFFIXES = (".csv", ".parquet")


@contextmanager
def table_writer(file: IO[bytes], suffix: str, schema: pa.Schema) -> Iterator[Callable[[pd.DataFrame], None]]:
    """Gives a function that appends rows, as CSV or as Parquet."""
    from pyarrow.csv import CSVWriter
    from pyarrow.parquet import ParquetWriter

    is_csv = suffix.lower() == ".csv"
    if is_csv:
        header = as_text(pd.Series(schema.names, dtype=object))
        schema = pa.schema(zip(header, schema.types, strict=True))

    def write(rows: pd.DataFrame) -> None:
        columns = [pa.array(as_text(values) if is_csv else values) for _, values in rows.items()]
        writer.write_table(pa.table(columns, names=schema.names).cast(schema))

    with (CSVWriter if is_csv else ParquetWriter)(file, schema) as writer:
        yield write
