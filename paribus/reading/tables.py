"""From a file to DataFrames: survey all of its cells, choose how to read each column, then convert."""

import io
import lzma
import os
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any, Unpack

import pandas as pd
import pyarrow as pa

from paribus.explain_core.utils.errors import ParibusError
from paribus.reading import parquet
from paribus.reading.blocks import Block, Cells, ahead, joined
from paribus.reading.columns import Column
from paribus.reading.delimited import read_delimited
from paribus.reading.json_lines import is_json, read_json
from paribus.reading.kinds import choose_readings
from paribus.reading.layout import table_rows
from paribus.reading.names import find_column, matching, pandas_names
from paribus.reading.options import Kind, ReadOptions, checked
from paribus.reading.sources import Source
from paribus.reading.workbook import read_workbook

File = str | os.PathLike[str] | IO[bytes]
# From so many rows on, it pays to hand a column's working memory back to the system.
LONG_COLUMN = 100_000


def read_table(source: File, *, name: str | None = None, **options: Unpack[ReadOptions]) -> pd.DataFrame:
    """Read CSV, TSV, JSON Lines (compressed too), an Excel workbook or Parquet.

    A clean file gives what pandas gives, except that dates are parsed, words such as "None" stay words
    among text, and ids keep their leading zeros. A file that could mean two things raises a
    `ParibusError` that names the option to give.

    Args:
        source: A path, or a binary file object, which is left open.
        name: What to call the file in messages.
        separator: The character between fields.
        decimal: The decimal mark, "." or ",".
        day_first: Whether 01/02/2024 is in February.
        encoding: Needed unless it is UTF-8, UTF-16 or Windows-1252.
        sheet: The name of a workbook's sheet.
        skip: Numbers of lines to leave out. The file's first line is 1.
        text: Columns to keep exactly as written, even cells of only spaces. Each must exist.
        kinds: "number", "boolean", "date" or "text", by column; columns that the file lacks are passed over.
            A cell that is not of its column's kind stays as it is written, in a column of objects.
        max_bytes: Refuse a file that is larger once unpacked.
        max_cells: Refuse a table with more cells.

    >>> read_table(io.BytesIO(b"id;price\\n007;1,5\\n012;\\n"))
        id  price
    0  007    1.5
    1  012    NaN
    """
    with _opened(source, name, options) as opened:
        (frame,) = _frames(opened, whole=True)
    return frame


def read_batches(
    source: File, rows_per_batch: int, *, name: str | None = None, **options: Unpack[ReadOptions]
) -> Iterator[pd.DataFrame]:
    """The rows that `read_table` gives, a batch at a time, indexed by their position in the table.

    CSV and Parquet take bounded memory. The file is checked to its end before the first batch is given,
    so that all batches are read in the same way, and a faulty line stops a job before it starts.
    """
    if rows_per_batch < 1:
        raise ParibusError(f"A batch must have at least 1 row, not {rows_per_batch}.")
    with _opened(source, name, options) as opened:
        done = 0
        for batch in _rebatched(_frames(opened, whole=False), rows_per_batch):
            yield batch.set_axis(pd.RangeIndex(done, done + len(batch)))
            done += len(batch)


def _rebatched(frames: Iterable[pd.DataFrame], rows: int) -> Iterator[pd.DataFrame]:
    waiting: list[pd.DataFrame] = []
    for frame in frames:
        waiting.append(frame)
        if (count := sum(map(len, waiting))) >= rows:
            joined, end = pd.concat(waiting), count - count % rows
            yield from (joined.iloc[start : start + rows] for start in range(0, end, rows))
            waiting = [joined.iloc[end:]] if end < count else []
    if waiting:
        yield pd.concat(waiting)


@contextmanager
def _opened(source: File, name: str | None, options: ReadOptions) -> Iterator[Source]:
    """Open the file, and name it in whatever goes wrong."""
    options = checked(options)
    name = name or (os.fspath(source) if isinstance(source, str | os.PathLike) else "the file")
    try:
        with ExitStack() as stack:
            if isinstance(source, str | os.PathLike):
                source = stack.enter_context(Path(source).expanduser().open("rb"))
            if isinstance(source, io.TextIOBase):
                raise ParibusError("It is open as text. Give its path, or open it in binary mode.")
            opened = Source(source if source.seekable() else _buffered(source, options), name, options)
            opened.check_size()
            yield opened
    except ParibusError as error:
        raise ParibusError(f"Can't read {name}. {error}") from None
    except (
        OSError,
        EOFError,
        zlib.error,
        lzma.LZMAError,
        zipfile.BadZipFile,
        NotImplementedError,
        pa.ArrowException,
    ) as error:
        cause = getattr(error, "strerror", None) or f"It is damaged or incomplete: {str(error).rstrip('.')}"
        raise ParibusError(f"Can't read {name}. {cause}.") from error


def _buffered(pipe: IO[bytes], options: ReadOptions) -> IO[bytes]:
    limit = options.get("max_bytes")
    return io.BytesIO(pipe.read(-1 if limit is None else limit + 1))


def _frames(source: Source, whole: bool) -> Iterator[pd.DataFrame]:
    if source.format() == "parquet":
        yield from _parquet_frames(source, whole)
        return
    cells = _cells(source)
    names = pandas_names(cells.header)
    rows = partial(table_rows, cells, source.options)
    with closing(ahead(rows())) as blocks:
        columns = _surveyed(cells, names, _kinds(names, source.options), blocks, source.options, keep=whole)
    if whole:
        yield pd.DataFrame(_whole(columns, rows), copy=False)
    else:
        yield from (pd.DataFrame(_converted(columns, block), copy=False) for block in rows())


def _cells(source: Source) -> Cells:
    if source.format() == "workbook":
        return read_workbook(source)
    encoding = source.encoding()
    return read_json(source, encoding) if is_json(source, encoding) else read_delimited(source, encoding)


def _parquet_frames(source: Source, whole: bool) -> Iterator[pd.DataFrame]:
    file = parquet.Parquet(source)
    kinds = _kinds(file.names, source.options)
    cells = file.cells(file.to_survey(kinds))
    columns = _surveyed(cells, cells.header, kinds, cells.blocks(), source.options, keep=False)
    for table in [file.whole()] if whole else file.tables(file.names):
        converted = _converted(columns, parquet.as_block(table, cells.header, 0))
        frame = parquet.as_frame(table)
        for name, column in converted.items():
            frame[find_column(frame.columns, name)] = column
        yield frame


def _kinds(names: list[str], options: ReadOptions) -> dict[str, Kind]:
    """The kinds that the caller has fixed, under the file's own column names."""
    kinds: dict[str, Kind] = {}
    for typed, kind in (options.get("kinds") or {}).items():
        if len(matches := matching(names, typed)) == 1 and (matches[0] == typed or matches[0] not in kinds):
            kinds[matches[0]] = kind
    for typed in options.get("text") or ():
        kinds[find_column(names, typed)] = "text"
    return kinds


def _surveyed(
    cells: Cells,
    names: list[str],
    kinds: dict[str, Kind],
    blocks: Iterable[Block],
    options: ReadOptions,
    keep: bool,
) -> dict[int, Column]:
    """The columns by position, each knowing how to read itself."""
    columns = [Column(name, kinds.get(name)) for name in names]
    for block in blocks:
        for column, content in zip(columns, block.columns, strict=True):
            column.add(content, block.lines)
            if not keep:
                column.forget()
    choose_readings(columns, cells, options)
    # A column with neither a name nor a value is only a separator too many.
    return {
        at: one for at, one in enumerate(columns) if cells.header[at].strip() or not one.empty or one.kind
    }


def _whole(columns: dict[int, Column], rows: Callable[[], Iterator[Block]]) -> dict[str, Any]:
    """The file is read again only for columns that turned out to be text after they had seemed not to be."""
    table = {}
    for column in columns.values():
        table[column.name] = column.whole()
        column.forget()
        if table[column.name] is not None and len(table[column.name]) > LONG_COLUMN:
            pa.default_memory_pool().release_unused()
    if again := [at for at, column in columns.items() if table[column.name] is None]:
        blocks = [[block.columns[at] for at in again] for block in rows()]
        for at, parts in zip(again, zip(*blocks, strict=True), strict=True):
            table[columns[at].name] = columns[at].convert(joined(parts))
    return table


def _converted(columns: dict[int, Column], block: Block) -> dict[str, Any]:
    return {column.name: column.convert(block.columns[at]) for at, column in columns.items()}
