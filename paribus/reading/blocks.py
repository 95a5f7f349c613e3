"""The form in which every format hands over its cells."""

from collections.abc import Callable, Generator, Iterator, Sequence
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


@dataclass(frozen=True)
class Block:
    """Some rows: text for each column, null where it is empty, and the line on which each row starts."""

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
        return Block([text_column(cells) for cells in columns], lines)

    @staticmethod
    def joined(blocks: Sequence["Block"]) -> "Block":
        if len(blocks) == 1:
            return blocks[0]
        columns = [joined(parts) for parts in zip(*(block.columns for block in blocks), strict=True)]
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


def ahead(items: Iterator[Item]) -> Generator[Item, None, None]:
    """The items, each made on another core while the one before it is in use. Arrow releases the GIL."""
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(next, items, None)
        while (item := coming.result()) is not None:
            coming = pool.submit(next, items, None)
            yield item


def text_column(cells: Sequence[str | bytes | None]) -> pa.ChunkedArray:
    return empty_to_null(pa.chunked_array([pa.array(cells, pa.string())]))


def empty_to_null(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    return only(cells, pc.binary_length(cells).cast(pa.bool_()))


def joined(parts: Sequence[pa.ChunkedArray]) -> pa.ChunkedArray:
    if len(parts) == 1:
        return parts[0]
    return pa.chunked_array([chunk for part in parts for chunk in part.chunks], parts[0].type)


def packed(cells: pa.ChunkedArray) -> tuple[bytes, NDArray[np.int32]]:
    """The text of all cells end to end, and their bounds in it. Far quicker to search than cell by cell."""
    array = cells.chunk(0) if cells.num_chunks == 1 else cells.combine_chunks()
    _, offsets, text = array.buffers()
    bounds = np.frombuffer(offsets, np.int32, len(array) + 1, 4 * array.offset)
    first, last = int(bounds[0]), int(bounds[-1])
    return text.slice(first, last - first).to_pybytes(), bounds - first if first else bounds


def blank_to_null(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    blank = pc.utf8_is_space(cells)
    return only(cells, pc.invert(blank)) if any(part.true_count for part in blank.chunks) else cells


def only(cells: pa.ChunkedArray, keep: pa.ChunkedArray) -> pa.ChunkedArray:
    """The cells, with nulls in place of those that are not kept."""
    return pc.if_else(keep, cells, pa.scalar(None, cells.type))


def as_mask(flags: pa.ChunkedArray) -> NDArray[np.bool_]:
    return np.asarray(pc.fill_null(flags, False), dtype=bool)


def cast_or_none(cells: pa.ChunkedArray, target: pa.DataType) -> pa.ChunkedArray | None:
    """The cells as another type, if Arrow can read every one of them so."""
    try:
        if len(cells) > 1000:
            cells[:32].cast(target)  # Arrow is slow to fail on a long column.
        return pc.call_function("cast", [cells], pc.CastOptions(target))  # A third of the cost of `.cast`.
    except pa.ArrowInvalid:
        return None
