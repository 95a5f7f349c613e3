"""CSV and its relatives.

Arrow reads each stretch in which every row is complete and properly quoted, which is nearly always. The csv
module reads the other stretches, because it can name the line at fault.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from numpy.typing import NDArray

from paribus.explain_core.utils.formatting import count
from paribus.reading.blocks import Block, Grid, Record, as_column
from paribus.reading.layout import HEAD_RECORDS, find_header, is_blank, shape, span
from paribus.reading.names import check_width
from paribus.reading.notes import MAX_FAULTS, ReadError, faulty_lines
from paribus.reading.options import ReadOptions, check_cells
from paribus.reading.sources import Source, not_text, whole_lines

HEAD_CHARS = 1 << 20
BLOCK_CHARS = 1 << 22
# A tie goes to the earlier one: commas are common inside cells, tabs and semicolons are not.
SEPARATORS = "\t;,|"
# Excel's line that names the separator, and the fence of a table copied from Markdown.
_DECORATION = re.compile(r"sep=.?|```\w*")
_OPEN_QUOTE = (
    "Line {} opens a quote that is not closed at the end of a cell, or has a cell of over {:,} characters. "
    'Write a quote inside a quoted cell as "".'
)


def read_delimited(source: Source, encoding: str) -> Grid:
    skip = frozenset(source.options.get("skip") or ())
    with source.text(encoding) as text:
        start = whole_lines(text, HEAD_CHARS).removeprefix("\ufeff")
    top = list(islice(io.StringIO(start, newline=""), 10 * HEAD_RECORDS)) or [""]
    if "\0" in "".join(top[:5]):
        raise not_text()
    separator = source.options.get("separator") or _find_separator(top)
    aligned = separator == "whitespace"
    if aligned:
        top, separator = list(map(_single_spaced, top)), " "
    head = [record for record in _head(top, separator) if record[0] not in skip]
    first_line, header = find_header(head, source)
    check_width(len(header))
    if any(header):
        first_line += _line_ends("".join(header).encode()) + 1
    rows = [cells for line, cells in head if line >= first_line and not is_blank(cells)]
    width = _row_width(header, rows)

    def blocks() -> Iterator[Block]:
        with source.text(encoding) as text:
            for _ in range(first_line - 1):
                whole_lines(text)
            yield from _Parser(separator, aligned, width, skip, source.options).blocks(text, first_line)

    return Grid([*header, ""][:width], blocks, separator)


def _single_spaced(text: str) -> str:
    """Columns that are aligned with spaces and tabs, as cells with one space between them."""
    pieces = re.split(r'("[^"\r\n]*")', text)
    pieces[::2] = (re.sub(r"[ \t]+", " ", piece) for piece in pieces[::2])
    return re.sub(r" ?(\r\n?|\n|^|$) ?", r"\1", "".join(pieces))


def _line_ends(text: bytes) -> int:
    letters = np.frombuffer(text, np.uint8)
    ends = letters == ord("\n")
    if b"\r" in text:
        returns = letters == ord("\r")
        returns[:-1] &= ~ends[1:]
        ends |= returns
    return int(np.count_nonzero(ends))


def _breaks_within(cells: pa.ChunkedArray) -> NDArray[np.int64]:
    feeds, returns, both = (pc.count_substring(cells, end).fill_null(0) for end in ("\n", "\r", "\r\n"))
    return np.asarray(pc.subtract(pc.add(feeds, returns), both), np.int64)


def _rest_of_quote(stretch: str, text: IO[str]) -> str:
    """The next few lines, if the stretch seems to end inside a quoted cell."""
    rest, quotes = "", stretch.count('"') if '"' in stretch else 0
    while quotes % 2 and len(rest) < csv.field_size_limit() and (line := whole_lines(text)):
        rest += line
        quotes += line.count('"')
    return rest


def _head(lines: list[str], separator: str) -> list[Record]:
    """The first records, read leniently: faults are reported when the rows are read."""
    reader = csv.reader(lines, delimiter=separator)
    records: list[Record] = []
    start = 1
    try:
        for cells in islice(reader, HEAD_RECORDS):
            if not _is_decoration(cells, separator):
                records.append((start, cells))
            start = reader.line_num + 1
    except csv.Error:
        pass
    return records


def _is_decoration(cells: list[str], separator: str) -> bool:
    return len(cells) <= 2 and bool(_DECORATION.fullmatch(separator.join(cells)))


def _find_separator(lines: list[str]) -> str:
    """The separator that cuts the most records into the same number of fields."""

    def agreement(separator: str) -> float:
        widths = [len(cells) for _, cells in _head(lines, separator) if not is_blank(cells)]
        common = Counter(width for width in widths if width > 1).most_common(1)
        return common[0][1] / len(widths) if common else 0

    present = [separator for separator in SEPARATORS if any(separator in line for line in lines)]
    shares = {separator: agreement(separator) for separator in present or ","}
    best = max(shares, key=shares.__getitem__)
    if shares[best] < 0.5 or not any(separator in lines[0] for separator in present):
        rows = [cells for _, cells in _head(list(map(_single_spaced, lines)), " ") if cells]
        # Words alone could be one column of names.
        numbers = any(set(map(shape, cells[1:])) == {"number"} for cells in zip(*rows, strict=False))
        if numbers and len(rows[0]) > 1 and sum(len(row) == len(rows[0]) for row in rows) >= 0.9 * len(rows):
            return "whitespace"
    # A file of one column may have a semicolon in a cell or two.
    return best if shares[best] >= 0.5 or best in lines[0] else ","


def _row_width(header: list[str], rows: list[list[str]]) -> int:
    """The header's width, unless only the header, or only the rows, end with a separator."""
    if rows and all(len(cells) == len(header) - 1 == span(header) for cells in rows):
        return len(header) - 1
    if len(rows) > 1 and all(len(cells) == len(header) + 1 > span(cells) for cells in rows):
        return len(header) + 1
    return len(header)


@dataclass(frozen=True)
class _Parser:
    separator: str
    aligned: bool
    width: int
    skip: frozenset[int]
    options: ReadOptions
    faults: dict[int, str] = field(default_factory=dict)

    def blocks(self, text: IO[str], line: int) -> Iterator[Block]:
        # Each column of a block has a fixed cost, so a wide table needs larger blocks.
        size = BLOCK_CHARS * min(1 + self.width // 100, 3)
        while len(self.faults) < MAX_FAULTS and (stretch := whole_lines(text, size)):
            check_cells(line - 2, self.options)  # Blank lines take time too.
            stretch += _rest_of_quote(stretch, text)
            stretch = stretch.removeprefix("\ufeff") if line == 1 else stretch
            stretch = _single_spaced(stretch) if self.aligned else stretch
            block, line = self._regular(stretch, line) or self._irregular(stretch, text, line)
            if not self.faults:
                yield block
        if self.faults:
            raise faulty_lines(self.faults)

    def _regular(self, stretch: str, line: int) -> tuple[Block, int] | None:
        """As `_irregular`, unless a row is short or long, or a stray quote may have joined lines."""
        names = [str(position) for position in range(self.width)]
        # Arrow lets a quote stay open at the end. One that does swallows this extra row, and so is noticed.
        extra = ("" if stretch.endswith(("\n", "\r")) else "\n") + self.separator.join(names) + "\n"
        data = (stretch + extra).encode()
        lines = _line_ends(data) - 1
        if lines * self.width > 2 * len(stretch):
            return None  # Mostly blank lines, for each of which Arrow would make a whole row.
        try:
            table = pyarrow.csv.read_csv(
                pa.py_buffer(data),
                pyarrow.csv.ReadOptions(column_names=names, block_size=len(data), use_threads=False),
                pyarrow.csv.ParseOptions(
                    delimiter=self.separator, newlines_in_values=True, ignore_empty_lines=False
                ),
                pyarrow.csv.ConvertOptions(
                    column_types=dict.fromkeys(names, pa.string()),
                    check_utf8=False,
                    strings_can_be_null=True,
                    null_values=[""],
                ),
            )
        except pa.ArrowInvalid:
            return None
        columns, starts = table.slice(0, len(table) - 1).columns, np.arange(line, line + len(table) - 1)
        if len(starts) != lines:
            if not self._is_properly_quoted(data):
                return None
            breaks = sum(map(_breaks_within, columns))
            starts += np.cumsum(breaks) - breaks
        return Block(columns, starts), line + lines

    def _is_properly_quoted(self, data: bytes) -> bool:
        ends = rf"\x{ord(self.separator):02x}\r\n"
        pattern = rf'^(("([^"]|"")*"|[^"{ends}][^{ends}]*)?[{ends}])*$'
        return bool(pc.match_substring_regex(pa.scalar(data), pattern).as_py())

    def _irregular(self, stretch: str, text: IO[str], line: int) -> tuple[Block, int]:
        """The rows that start in a stretch, and the number of the line after them."""
        lines = io.StringIO(stretch, newline="").readlines()
        further = iter(lambda: whole_lines(text), "")
        reader = csv.reader(chain(lines, further), delimiter=self.separator, strict=True)
        rows, starts = [], []
        while (done := reader.line_num) < len(lines) and len(self.faults) < MAX_FAULTS:
            start = line + done
            try:
                cells = next(reader)
            except csv.Error as error:
                # Read `"Big" Joe` as Arrow and pandas do, but never let a stray quote join lines.
                if reader.line_num - done > 1 or "expected after" not in str(error):
                    # Where the next row starts is unknown, so no later line can be judged.
                    self.faults[start] = _OPEN_QUOTE.format(start, csv.field_size_limit())
                    raise ReadError(self.faults[start], lines=self.faults) from None
                cells = next(csv.reader([lines[done]], delimiter=self.separator))
            if start in self.skip or is_blank(cells) or _is_decoration(cells, self.separator):
                continue
            if len(cells) == self.width:
                rows.append(cells)
                starts.append(start)
            else:
                self.faults[start] = (
                    f"Line {start} has {count(len(cells), 'field')}, but the table has {self.width}, "
                    f"separated by {self.separator!r}."
                )
        columns = list(zip(*rows, strict=True)) or [()] * self.width
        return Block(list(map(as_column, columns)), np.array(starts, np.int64)), line + reader.line_num
