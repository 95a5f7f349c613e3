"""Find the table among what people put around it: titles, units, empty rows and totals."""

import re
from collections import deque
from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from paribus.explain_core.utils.errors import ParibusError, listing
from paribus.reading.blocks import Block, Cells, Record, as_mask, blank_to_null
from paribus.reading.numbers import is_gap
from paribus.reading.options import ReadOptions, check_cells, option

# How many records at the top of a file are looked at to tell its layout.
HEAD_RECORDS = 100

_FIGURE = re.compile(r"\s*+[-+]?[.,]?\d[\d\s.,/:-]*+(e[-+]?\d+)?\s*", re.IGNORECASE)
_YEAR = re.compile(r"\s*(19|20)\d\d\s*")
_TOTAL = re.compile(r"\s*(grand )?(totals?|sum|summe|gesamt|totale|totaal)[\s:]*", re.IGNORECASE)


def filled(cells: Sequence[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def is_blank(cells: Sequence[str]) -> bool:
    return not any(map(str.strip, cells))


def span(cells: Sequence[str]) -> int:
    """The number of cells up to the last one that is filled."""
    return next((len(cells) - back for back, cell in enumerate(reversed(cells)) if cell.strip()), 0)


def find_header(head: Sequence[Record]) -> Record:
    """The record that names the columns: the first, unless that is clearly a title or an export's details."""
    records = [record for record in head if not is_blank(record[1])]
    if not records:
        raise ParibusError("It is empty. A table needs a header and at least one row.")
    spans = sorted(span(cells) for _, cells in records[len(records) // 2 :])
    width = spans[len(spans) // 2]
    first_full = next(line for line, cells in records if span(cells) >= width)
    last_empty = max((line for line, cells in head if line < first_full and is_blank(cells)), default=0)
    for line, cells in records[:-1]:
        if line > last_empty and (2 * filled(cells) > width or filled(cells[1:]) == width - 1):
            # A title is passed over only for a row that reads as names, or the first row could be lost.
            if not any(_FIGURE.fullmatch(cell) and not _YEAR.fullmatch(cell) for cell in cells):
                return line, cells
            break
    return records[0]


def table_rows(cells: Cells, options: ReadOptions) -> Iterator[Block]:
    """The rows that hold data."""
    top: list[Block] = []
    bottom: deque[Block] = deque(maxlen=2)
    count = 0
    header = [name if name.strip() else None for name in cells.header]
    for block in cells.blocks():
        count += len(block) * len(header)
        check_cells(count, options)
        block = block.where(~_rows_equal(block, [None] * len(header)))
        if skip := options.get("skip"):
            block = block.where(~np.isin(block.lines, list(skip)))
        if filled(cells.header) > 1:  # Files that were joined end to end repeat their header.
            block = block.where(~_rows_equal(block, header))
        if len(block):
            if sum(map(len, top)) < HEAD_RECORDS:
                top.append(block)
            bottom.append(block)
            yield block
    if not top:
        raise ParibusError(f"It has no rows under its header, {listing(cells.header)}.")
    _refuse_units(Block.joined(top), cells.unit)
    _refuse_totals(Block.joined(bottom), cells.unit)


def _rows_equal(block: Block, row: Sequence[str | None]) -> NDArray[np.bool_]:
    equal = np.ones(len(block), dtype=bool)
    for cells, value in zip(block.columns, row, strict=True):
        equal &= as_mask(blank_to_null(cells).is_null() if value is None else pc.equal(cells, value))
        if not equal.any():
            break
    return equal


def _refuse_units(block: Block, unit: str) -> None:
    """A row of words above columns of numbers would turn them all into text."""
    row = []
    for column in block.columns:
        if (cell := column[0].as_py() or "").strip():
            if _FIGURE.fullmatch(cell):
                return
            row.append((column, cell))
    words = [cell for column, cell in row if (cell == "-" or not is_gap(cell)) and _has_figures(column[1:])]
    alone = len(words) == len(row) and len(block.columns) > 2
    if alone or len(words) - words.count("-") > 1:
        line = int(block.lines[0])
        raise ParibusError(
            f"{unit.capitalize()} {line} has {listing(words, most=3)} above columns of numbers, like "
            f"a row of units or a second header. Leave it out with {option('skip', [line])}."
        )


def _has_figures(column: pa.ChunkedArray) -> bool:
    cells = [cell for cell in column[:HEAD_RECORDS].to_pylist() if not is_gap(cell)]
    return len(cells) > 1 and all(map(_FIGURE.fullmatch, cells))


def _refuse_totals(block: Block, unit: str) -> None:
    """A row of totals would pass for a case with extreme values."""
    row = [(column, cell) for column in block.columns if not is_gap(cell := column[-1].as_py())]
    labels = [(column, cell) for column, cell in row if not _FIGURE.fullmatch(cell)]
    if len(labels) != 1 or len(row) == 1 or len(block) == 1:
        return
    column, label = labels[0]
    if _TOTAL.fullmatch(label) and pc.index(column, label).as_py() == len(block) - 1:
        line = int(block.lines[-1])
        raise ParibusError(
            f"{unit.capitalize()} {line}, {label!r}, looks like a row of totals. "
            f"Leave it out with {option('skip', [line])}, or give it another label if it is a case."
        )
