"""Find the table among what people put around it: titles, units, empty rows and totals."""

import re
from collections.abc import Iterator, Sequence
from itertools import compress, islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from paribus.explain_core.utils.errors import ParibusError, listing
from paribus.reading.blocks import Block, RawTable, Record, as_mask, blank_to_null
from paribus.reading.notes import Fix, Note, faulty_lines
from paribus.reading.numbers import is_missing
from paribus.reading.sources import Source

# How many records at the top of a file are looked at to tell its layout.
HEAD_RECORDS = 100
# So many rows at each end of a table are looked at for units and totals.
EDGE_ROWS = 10

_SHAPES = {
    "year": re.compile(r"(19|20)\d\d"),
    "date": re.compile(r"\d+([-/]|\.(?=\d\d?\.))\d[\d\s./:-]*+"),
    "number": re.compile(r"[-+$€£]{0,2}[.,]?\d[\d\s.,:]*+([eE][-+]?\d+)?[%€]?"),
}
_TOTAL = re.compile(r"(?i)\s*(grand )?(totals?|sum|summe|gesamt|totale|totaal|average|mean)[\s:]*")


def shape(cell: str) -> str:
    """What a cell looks like: "year", "date", "number", "word", or "" if it is missing."""
    forms = (name for name, form in _SHAPES.items() if form.fullmatch(cell.strip()))
    return next(forms, "" if is_missing(cell) else "word")


def filled(cells: Sequence[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def span(cells: Sequence[str]) -> int:
    """The number of cells up to the last one that is filled. A blank row has 0."""
    return next((len(cells) - back for back, cell in enumerate(reversed(cells)) if cell.strip()), 0)


def find_header(head: Sequence[Record], source: Source) -> Record:
    """The line on which the table starts, and the names on it. Without a header, the names are all empty."""
    records = [record for record in head if span(record[1])]
    if not records:
        raise ParibusError("It is empty. A table needs a header and at least one row.")
    named = source.options.get("header")
    at = _first_of_table(head, records, named)
    line, cells = records[at]
    if above := {line: " ".join(filter(None, cells)) for line, cells in records[:at]}:
        text = f"Left out above the table: {listing((title[:60] for title in above.values()), most=3)}."
        source.notes.append(Note(text, lines=above))
    if named is None and _is_data(cells, [row for _, row in records[at + 1 :]]):
        text = f"Line {line} holds numbers, so it is read as a row, and the columns are named 0, 1 and so on."
        source.notes.append(Note(text, (Fix("header", True, "take it as the names"),)))
        named = False
    return line, [""] * len(cells) if named is False else cells


def _first_of_table(head: Sequence[Record], records: list[Record], named: bool | None) -> int:
    """The first record, unless that is clearly a title or an export's details."""
    spans = sorted(span(cells) for _, cells in records[len(records) // 2 :])
    width = spans[len(spans) // 2]
    if named is False:  # A row whose last cells are empty must not pass for a title.
        return next(at for at, (_, cells) in enumerate(records) if len(cells) > 1 or width == 1)
    first_full = next(line for line, cells in records if span(cells) >= width)
    last_empty = max((line for line, cells in head if line < first_full and not span(cells)), default=0)
    for at, (line, cells) in enumerate(records[:-1]):
        if line > last_empty and (2 * filled(cells) > width or filled(cells[1:]) == width - 1):
            # A title is passed over only for a row that reads as names, or the first row could be lost.
            return 0 if {"number", "date"} & set(map(shape, cells)) else at
    return 0


def _is_data(cells: list[str], rows: list[list[str]]) -> bool:
    """Whether the numbers in a first row are like those below it, rather than names such as 2020, 2021."""
    alike = []
    for at, own in enumerate(map(shape, cells[:HEAD_RECORDS])):
        below = {shape(row[at]) for row in rows if at < len(row)} - {""}
        if own == "word" and below and "word" not in below:
            return False
        if own not in ("word", ""):
            alike.append(own in below)
    whole = [int(cell) for cell in cells if cell.isdecimal() and len(cell) < 10]
    # pandas names columns 0, 1, 2, and a wide table may count days or wavelengths after a label.
    steps = set(np.diff(whole).tolist())
    counts = len(steps) == 1 and min(steps) > 0 and (len(whole) > 3 or whole[:2] == [0, 1])
    return 2 * sum(alike) > len(alike) and not (counts and len(whole) == len(alike))


def table_rows(raw: RawTable, source: Source) -> Iterator[Block]:
    """The rows that hold data."""
    count = rows = 0
    header = [name if name.strip() else None for name in raw.header]
    for block in raw.blocks():
        count += len(block) * len(header)
        source.check_limits(cells=count)
        block = block.where(~_rows_equal(block, [None] * len(header)))
        block = block.where(~np.isin(block.lines, list(source.skip))) if source.skip else block
        if filled(raw.header) > 1 and (repeats := _rows_equal(block, header)).any():
            source.notes.append(Note("Lines that repeat the header are left out."))
            block = block.where(~repeats)
        if len(block):
            rows += len(block)
            yield block
    if not rows:
        raise ParibusError(f"It has no rows under its header, {listing(raw.header)}.")


def _rows_equal(block: Block, row: Sequence[str | None]) -> NDArray[np.bool_]:
    equal = np.ones(len(block), dtype=bool)
    for cells, value in zip(block.columns, row, strict=True):
        text = cells.cast(pa.string())
        equal &= as_mask(blank_to_null(text).is_null() if value is None else pc.equal(text, value))
        if not equal.any():
            break
    return equal


def refuse_units(rows: Iterator[Record], source: Source) -> None:
    """A row of words above columns of numbers is no case."""
    line, first = next(rows)
    if any(shape(cell) not in ("word", "") for cell in first):
        return
    others = list(islice(rows, EDGE_ROWS - 1))
    below = ([own for _, row in others if (own := shape(row[at]))] for at in range(len(first)))
    numeric = (len(shapes) > 1 and "word" not in shapes for shapes in below)
    words = [cell for cell in compress(first, numeric) if cell == "-" or shape(cell)]
    if (len(words) == filled(first) and len(first) > 2) or len(words) - words.count("-") > 1:
        text = f"{source.place(line).capitalize()} has {listing(words, most=3)} above columns of numbers."
        raise faulty_lines({line: f"{text} It may be a row of units or a second header."})


def refuse_totals(from_last: Iterator[Record], source: Source) -> None:
    """A last row that is labelled as a total, but is not the sum of the others, may or may not be a case."""
    line, last = next(from_last)
    labels = [cell for cell in last if shape(cell) == "word"]
    is_total = len(labels) == 1 < filled(last) and _TOTAL.fullmatch(labels[0])
    if is_total and {labels[0] in row for _, row in islice(from_last, EDGE_ROWS)} == {False}:
        text = f"{source.place(line).capitalize()}, {labels[0]!r}, looks like a row of totals."
        raise faulty_lines({line: f"{text} If not, rename it."})
