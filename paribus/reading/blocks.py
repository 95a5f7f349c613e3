"""The form in which every format hands over its cells."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

# A row of cells, after the number of the line on which it starts.
Record = tuple[int, list[str]]
Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Block:
    """Some rows: one Arrow array per column, and the line of the file on which each row starts."""

    columns: list[pa.ChunkedArray]
    lines: NDArray[np.int64]

    def __len__(self) -> int:
        return len(self.lines)

    def where(self, keep: NDArray[np.bool_]) -> "Block":
        if keep.all():
            return self
        mask = pa.array(keep)
        return Block([cells.filter(mask) for cells in self.columns], self.lines[keep])

    @staticmethod
    def of_records(records: Sequence[Record], width: int) -> "Block":
        columns = list(zip(*(cells for _, cells in records), strict=True)) or [()] * width
        lines = np.array([line for line, _ in records], dtype=np.int64)
        return Block([pa.chunked_array([pa.array(cells, pa.string())]) for cells in columns], lines)

    @staticmethod
    def joined(blocks: Sequence["Block"]) -> "Block":
        columns = [
            pa.chunked_array([chunk for part in parts for chunk in part.chunks], parts[0].type)
            for parts in zip(*(block.columns for block in blocks), strict=True)
        ]
        return Block(columns, np.concatenate([block.lines for block in blocks]))


@dataclass(frozen=True)
class Cells:
    """A file's header, and a way to walk through the rows under it, as text."""

    header: list[str]
    blocks: Callable[[], Iterator[Block]]
    separator: str | None = None
    # Positions of the columns in which the format itself stores numbers, so that a point is a decimal point.
    stored_numbers: frozenset[int] = field(default_factory=frozenset)
    unit: str = "line"


def across(work: Callable[[Item], Result], columns: Sequence[Item], rows: int) -> list[Result]:
    """Do something to each column: on several cores if they are long, since Arrow releases the GIL."""
    if rows < 20_000 or pa.cpu_count() == 1:
        return [work(column) for column in columns]
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        return list(pool.map(work, columns))


def blank_to_null(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    blank = pc.utf8_is_space(cells)
    if pc.min(pc.binary_length(cells)).as_py() == 0:
        blank = pc.or_(blank, pc.equal(cells, ""))
    return only(cells, pc.invert(blank)) if pc.any(blank).as_py() else cells


def only(cells: pa.ChunkedArray, keep: pa.ChunkedArray) -> pa.ChunkedArray:
    """The cells, with nulls in place of those that are not kept."""
    return pc.if_else(keep, cells, pa.scalar(None, cells.type))


def as_mask(flags: pa.ChunkedArray) -> NDArray[np.bool_]:
    return np.asarray(pc.fill_null(flags, False), dtype=bool)


def cast_or_none(cells: pa.ChunkedArray, target: pa.DataType) -> pa.ChunkedArray | None:
    """The cells as another type, if Arrow can read every one of them so."""
    try:
        cells[:32].cast(target)  # Arrow is slow to fail on a long column.
        return cells.cast(target)
    except pa.ArrowInvalid:
        return None
