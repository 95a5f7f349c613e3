"""The form in which every format hands over its cells, and helpers for Arrow's columns."""

import datetime
import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from types import NoneType
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

# A row of cells, after the number of the line on which it starts.
Record = tuple[int, list[str]]
Lines = NDArray[np.int64]
# From here on, a float no longer holds every whole number.
MAX_EXACT = 2**53


@dataclass(frozen=True)
class Block:
    """Some rows, and the line on which each starts. A column is text unless the format stores its type."""

    columns: list[pa.ChunkedArray]
    lines: Lines

    def __len__(self) -> int:
        return len(self.lines)

    def where(self, keep: NDArray[np.bool_]) -> "Block":
        return self if keep.all() else Block([cells.filter(keep) for cells in self.columns], self.lines[keep])

    def row(self, at: int) -> Record:
        return int(self.lines[at]), [as_text(cells[at].as_py()) for cells in self.columns]


@dataclass(frozen=True)
class RawTable:
    """A file's header, which is empty text if it has none, and a way to iterate over the rows under it."""

    header: list[str]
    blocks: Callable[[], Iterator[Block]]
    separator: str | None = None
    # Positions of the columns in which the format itself stores numbers, so that a point is a decimal point.
    numbers: frozenset[int] = frozenset()


def table_of(header: list[str], columns: list[Any], lines: Sequence[int]) -> RawTable:
    """A table of Python values."""
    block = Block(list(map(as_column, columns)), np.array(lines, dtype=np.int64))
    numbers = frozenset(at for at, cells in enumerate(columns) if {float, Decimal} & set(map(type, cells)))
    return RawTable(header, lambda: iter([block]), None, numbers)


def as_column(values: Sequence[Any]) -> pa.ChunkedArray:
    """Values of one type keep it. A mixed column becomes text, so that it is read as in a CSV file."""
    types = set(map(type, values)) - {NoneType}
    if types and types <= {datetime.date, datetime.datetime}:
        return pa.chunked_array([pa.array(np.array(values, "datetime64[us]"))])
    are_numbers = types and types <= {int, float}
    if types == {bool} or (are_numbers and all(abs(n) < MAX_EXACT for n in values if type(n) is int)):
        return pa.chunked_array([pa.array(values, from_pandas=True)])
    cells = pa.chunked_array([values if types <= {str} else map(as_text, values)], pa.string())
    return null_where(cells, pc.equal(cells, ""))


def as_text(value: object) -> str:
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=float)
    return "" if value is None or value != value else str(value)


def joined(parts: Sequence[pa.ChunkedArray], target: pa.DataType) -> pa.ChunkedArray:
    parts = [part if part.type == target else part.cast(target, safe=False) for part in parts]
    return pa.chunked_array([chunk for part in parts for chunk in part.chunks], target)


def packed(cells: pa.ChunkedArray) -> tuple[bytes, NDArray[np.int32]]:
    """The text of all cells end to end, and their bounds in it. Far quicker to search than cell by cell."""
    array = cells.chunk(0) if cells.num_chunks == 1 else cells.combine_chunks()
    _, offsets, text = array.buffers()
    bounds = np.frombuffer(offsets, np.int32, len(array) + 1, 4 * array.offset)
    first, last = int(bounds[0]), int(bounds[-1])
    return text.slice(first, last - first).to_pybytes(), bounds - first if first else bounds


def null_where(cells: pa.ChunkedArray, flags: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.if_else(flags, pa.scalar(None, cells.type), cells) if pc.any(flags).as_py() else cells


def blank_to_null(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    return null_where(cells, pc.utf8_is_space(cells)) if cells.type == pa.string() else cells


def as_mask(flags: pa.ChunkedArray) -> NDArray[np.bool_]:
    return np.asarray(pc.fill_null(flags, False), dtype=bool)


def cast_or_none(cells: pa.ChunkedArray, target: pa.DataType) -> pa.ChunkedArray | None:
    """The cells as another type, if Arrow can read every one of them so."""
    try:
        if len(cells) > 2000:
            cells[:32].cast(target)  # Arrow is slow to fail on a long column.
        return pc.call_function("cast", [cells], pc.CastOptions(target))  # A third of the cost of `.cast`.
    except pa.ArrowInvalid:
        return None
