"""The reader's public functions."""

import io
import lzma
import os
import warnings
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Unpack

import pandas as pd
import pyarrow as pa

from paribus.explain_core.data.sentinels import sentinel_values
from paribus.explain_core.utils.errors import ParibusError, listing
from paribus.reading.frames import frames
from paribus.reading.notes import Fix, Note, ReadError, ReadingWarning
from paribus.reading.options import ReadOptions, checked
from paribus.reading.sources import Source

File = str | os.PathLike[str] | IO[bytes]
OnNote = Callable[[Note], object] | None
_DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, NotImplementedError)


def read_table(
    source: File, *, name: str | None = None, on_note: OnNote = None, **options: Unpack[ReadOptions]
) -> pd.DataFrame:
    """Read CSV, JSON Lines (both compressed too), Excel, Parquet, Feather, Stata, SPSS, SAS or ARFF.

    Whatever is decided or left out is told in a note. A file that could mean two things raises a
    `ReadError` that names the option to give.

    Parameters
    ----------
    source : path or binary file
        A file object is left open.
    name : str, optional
        What to call the file in messages.
    on_note : callable, optional
        Called with each `Note`. By default, each is a `ReadingWarning`.
    header : bool, optional
        Whether the first row names the columns. If not, they are named 0, 1 and so on.
    separator, decimal, encoding, sheet : str, optional
        The character between fields (or "tab" or "whitespace"), the decimal mark, the text encoding, and
        the name of a workbook's sheet.
    percent : {"points", "fraction"}, optional
        Whether 8.9% is 8.9 or 0.089.
    day_first : bool, optional
        Whether 01/02/2024 is in February.
    first_year : int, optional
        The earliest year that two digits can stand for.
    skip : list of int, optional
        Lines to leave out. The file's first line is 1.
    missing : list or dict, optional
        Codes for missing values, such as ``[-999, "unknown"]``, or such lists by column.
    text : list of str, optional
        Columns to keep exactly as written. Each must exist.
    kinds : dict, optional
        "number", "boolean", "date" or "text", by column. A cell of another kind stays as it is written.
    max_bytes, max_cells : int, optional
        Refuse a file that is larger once unpacked, or has more cells.

    Returns
    -------
    pandas.DataFrame
        What pandas gives for a clean file, except that dates are parsed, words such as "None" stay words
        among text, and ids keep their leading zeros.

    Examples
    --------
    >>> import io, paribus
    >>> paribus.read_table(io.BytesIO(b"id;price\\n007;1,5\\n012;\\n"))
        id  price
    0  007    1.5
    1  012    NaN
    """
    with _opened(source, name, options) as opened:
        (frame,) = frames(opened, whole=True)
    _tell(opened, frame, on_note)
    return frame


def read_batches(
    source: File,
    rows_per_batch: int,
    *,
    name: str | None = None,
    on_note: OnNote = None,
    **options: Unpack[ReadOptions],
) -> Iterator[pd.DataFrame]:
    """The rows that `read_table` gives, a batch at a time, indexed by their position in the table.

    CSV and Parquet take bounded memory. The file is checked to its end before the first batch is given, so
    that all batches are read in the same way, and a faulty line stops a job before it starts.

    Parameters
    ----------
    source : path or binary file
        As for `read_table`.
    rows_per_batch : int
        How many rows each batch has, except the last.
    name, on_note, **options
        As for `read_table`.

    Returns
    -------
    iterator of pandas.DataFrame
        The batches, in the file's order.

    Examples
    --------
    >>> import io
    >>> from paribus.reading import read_batches
    >>> [len(batch) for batch in read_batches(io.BytesIO(b"a,b" + b"\\n1,2" * 5), 2)]
    [2, 2, 1]
    """
    if rows_per_batch < 1:
        raise ParibusError(f"A batch must have at least 1 row, not {rows_per_batch}.")
    with _opened(source, name, options) as opened:
        done, rest = 0, None
        for frame in frames(opened, whole=False):
            if rest is None:
                _tell(opened, frame, on_note)
            frame.index, done = pd.RangeIndex(done, done + len(frame)), done + len(frame)
            rest = frame if rest is None else pd.concat([rest, frame])
            while len(rest) >= rows_per_batch:
                yield rest.iloc[:rows_per_batch]
                rest = rest.iloc[rows_per_batch:]
        if rest is not None and len(rest):
            yield rest


def _tell(source: Source, frame: pd.DataFrame, on_note: OnNote) -> None:
    for note in {note.text: note for note in (*source.notes, *_likely_codes(frame))}.values():
        if on_note:
            on_note(note)
        else:
            warnings.warn(f"In {source.name}: {note.worded()}", ReadingWarning, stacklevel=3)


def _likely_codes(frame: pd.DataFrame) -> Iterator[Note]:
    """They stay numbers, because a model may have been fitted on them."""
    columns = defaultdict(list)
    for name, values in frame.items():
        for code in sentinel_values(values.to_numpy()) if values.dtype.kind in "iuf" else ():
            columns[code].append(name)
    for text, names in columns.items():
        fix = Fix("missing", [float(text) if "." in text else int(text)], "read it as missing")
        found = f"{text} lies far from the other values of {listing(names)}, like a code for a missing value."
        yield Note(f"{found} It is kept as a number.", (fix,), tuple(names))


@contextmanager
def _opened(source: File, name: str | None, options: ReadOptions) -> Iterator[Source]:
    """Open the file, and name it in whatever goes wrong."""
    options = checked(options)
    name = name or (os.fspath(source) if isinstance(source, str | os.PathLike) else "the file")
    try:
        yield Source(_content(source, options), name, options)
    except ParibusError as error:
        note = error.note if isinstance(error, ReadError) else Note(str(error))
        raise ReadError(f"Can't read {name}. {note.text}", *note.fixes, lines=note.lines) from None
    except (*_DAMAGE, pa.ArrowException) as error:
        cause = getattr(error, "strerror", None) or f"It is damaged or incomplete: {str(error).rstrip('.')}"
        raise ReadError(f"Can't read {name}. {cause}.") from error


def _content(source: File, options: ReadOptions) -> Path | bytes:
    """The path of an ordinary file, or else the bytes of a pipe or an open file."""
    if isinstance(source, io.TextIOBase):
        raise ParibusError("It is open as text. Give its path, or open it in binary mode.")
    if isinstance(source, str | os.PathLike):
        if (path := Path(source).expanduser()).is_file():
            return path
        with path.open("rb") as pipe:
            return _content(pipe, options)
    if source.seekable():
        source.seek(0)
    return source.read(-1 if (limit := options.get("max_bytes")) is None else limit + 1)
