"""CSV and its relatives.

Arrow reads each stretch in which every row is complete and properly quoted, which is nearly always. The csv
module reads the other stretches, because it can name the line at fault.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, suppress
from itertools import chain, islice
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow.csv import ConvertOptions, ParseOptions, ReadOptions, read_csv

from paribus.explain_core.utils.formatting import count
from paribus.explain_core.utils.threads import ahead
from paribus.reading.blocks import Block, RawTable, Record, as_column, packed
from paribus.reading.layout import HEAD_RECORDS, find_header, shape, span
from paribus.reading.notes import MAX_FAULTS, ReadError, faulty_lines
from paribus.reading.sources import NOT_TEXT, TRY_CP1250, Source, whole_lines

HEAD_CHARS = 1 << 20
BLOCK_CHARS = 1 << 22
# A tie goes to the earlier one: commas are common inside cells, tabs and semicolons are not.
SEPARATORS = "\t;,|"
# Excel's line that names the separator, and the fence of a table copied from Markdown.
_DECORATION = re.compile(r"sep=.?|```\w*")
# The rows of a stretch, with lines that count from 0, and the number of its lines.
_Rows = tuple[Block, int]
_EVERY_LINE = {"newlines_in_values": True, "ignore_empty_lines": False}
_EMPTY_IS_NULL = {"null_values": [""], "strings_can_be_null": True, "check_utf8": False}
_LINE_END = r"\r\n?|\n"
_OPEN_QUOTE = (
    "Line {} opens a quote that is not closed at the end of a cell, or has a cell of over {:,} characters. "
    'Write a quote inside a quoted cell as "".'
)


def read_delimited(source: Source) -> RawTable:
    parser = _Parser(source)
    return RawTable([*parser.header, ""][: parser.width], parser.blocks, parser.separator)


def _single_spaced(text: str) -> str:
    """Columns that are aligned with spaces and tabs, as cells with one space between them."""
    pieces = re.split(r'("[^"\r\n]*")', text)
    pieces[::2] = (re.sub(r"[ \t]+", " ", piece) for piece in pieces[::2])
    return re.sub(r" ?(\r\n?|\n|^|$) ?", r"\1", "".join(pieces))


def _head(lines: list[str], separator: str) -> list[Record]:
    """The first records, read leniently: faults are reported when the rows are read."""
    reader = csv.reader(lines, delimiter=separator)
    records: list[Record] = []
    with suppress(csv.Error, StopIteration):
        while len(records) < HEAD_RECORDS:
            records.append((reader.line_num + 1, next(reader)))
    return [(line, cells) for line, cells in records if not _DECORATION.fullmatch(separator.join(cells))]


def _find_separator(lines: list[str]) -> str:
    """The separator that cuts the most records into the same number of fields."""

    def agreement(separator: str) -> float:
        widths = [len(cells) for _, cells in _head(lines, separator) if span(cells)]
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


class _Parser:
    def __init__(self, source: Source) -> None:
        with source.text() as text:
            top = list(islice(io.StringIO(whole_lines(text, HEAD_CHARS), newline=""), 1000)) or [""]
        if "".join(top[:5]).count("\0") > 2:
            raise ReadError(NOT_TEXT, TRY_CP1250)
        separator = source.options.get("separator") or _find_separator(top)
        self.source, self.aligned = source, separator == "whitespace"
        self.separator = " " if self.aligned else separator
        head = _head(list(map(_single_spaced, top)) if self.aligned else top, self.separator)
        head = [(line, cells) for line, cells in head if line not in source.skip]
        start, self.header = find_header(head, source)
        source.check_limits(columns=len(self.header))
        self.first_line = start + (len(re.split(_LINE_END, "".join(self.header))) if any(self.header) else 0)
        self.width = _row_width(self.header, [row for at, row in head if at >= self.first_line and span(row)])

    def blocks(self) -> Iterator[Block]:
        line, faults = self.first_line, dict[int, str]()
        with self.source.text() as text, closing(ahead(self._regular, self._stretches(text))) as parsed:
            for stretch, regular in parsed:
                self.source.check_limits(cells=line - 2)  # Blank lines take time too.
                further = (stretch for stretch, _ in parsed)
                block, lines = regular or self._irregular(stretch, further, line, faults)
                if len(faults) >= MAX_FAULTS:
                    break
                if not faults:
                    yield Block(block.columns, block.lines + line)
                line += lines
        if faults:
            raise faulty_lines(faults)

    def _stretches(self, text: IO[str]) -> Iterator[str]:
        for _ in range(self.first_line - 1):
            whole_lines(text)
        # Each column of a block has a fixed cost, so a wide table needs larger blocks.
        while stretch := whole_lines(text, BLOCK_CHARS * min(1 + self.width // 100, 3)):
            rest, quotes = "", stretch.count('"') if '"' in stretch else 0
            # Go on for a few lines if it seems to end inside a quoted cell.
            while quotes % 2 and len(rest) < csv.field_size_limit() and (line := whole_lines(text)):
                rest, quotes = rest + line, quotes + line.count('"')
            yield _single_spaced(stretch + rest) if self.aligned else stretch + rest

    def _regular(self, stretch: str) -> _Rows | None:
        """None if a row is short or long, or a stray quote may have joined lines."""
        names = [str(position) for position in range(self.width)]
        # Arrow lets a quote stay open at the end. One that does swallows this extra row, and so is noticed.
        extra = ("" if stretch.endswith(("\n", "\r")) else "\n") + self.separator.join(names) + "\n"
        data = (stretch + extra).encode()
        letters = np.frombuffer(data, np.uint8)
        lines = max(int(np.count_nonzero(letters == end)) for end in b"\r\n" if end in data)
        if lines * self.width > 2 * len(data):
            return None  # Mostly blank lines, for each of which Arrow would make a whole row.
        reading = ReadOptions(column_names=names, block_size=len(data), use_threads=False)
        parsing = ParseOptions(delimiter=self.separator, **_EVERY_LINE)
        texts = ConvertOptions(column_types=dict.fromkeys(names, pa.string()), **_EMPTY_IS_NULL)
        try:
            table = read_csv(pa.py_buffer(data), reading, parsing, texts)
        except pa.ArrowInvalid:
            return None
        columns, heights = table[:-1].columns, np.ones(len(table) - 1, np.int64)
        if len(table) != lines:
            ends = rf"\x{ord(self.separator):02x}\r\n"
            properly_quoted = rf'^(("([^"]|"")*"|[^"{ends}][^{ends}]*)?[{ends}])*$'
            if not pc.match_substring_regex(pa.scalar(data), properly_quoted).as_py():
                return None
            for cells in filter(lambda cells: re.search(b"[\r\n]", packed(cells)[0]), columns):
                heights += np.asarray(pc.count_substring_regex(cells, _LINE_END).fill_null(0))
        return Block(columns, np.cumsum(heights) - heights), int(heights.sum())

    def _irregular(self, stretch: str, further: Iterator[str], line: int, faults: dict[int, str]) -> _Rows:
        """Adds to `faults`. The `further` stretches are taken only if a quoted cell goes on in them."""
        lines: list[str] = []

        def split(stretch: str) -> list[str]:
            lines.extend(added := io.StringIO(stretch, newline="").readlines())
            return added

        every = chain(split(stretch), chain.from_iterable(map(split, further)))
        reader = csv.reader(every, delimiter=self.separator, strict=True)
        rows, starts = [], []
        while (done := reader.line_num) < len(lines) and len(faults) < MAX_FAULTS:
            start = line + done
            try:
                cells = next(reader)
            except csv.Error as error:
                # Read `"Big" Joe` as Arrow and pandas do, but never let a stray quote join lines.
                if reader.line_num - done > 1 or "expected after" not in str(error):
                    # Where the next row starts is unknown, so no later line can be judged.
                    faults[start] = _OPEN_QUOTE.format(start, csv.field_size_limit())
                    raise ReadError(faults[start], lines=faults) from None
                cells = next(csv.reader([lines[done]], delimiter=self.separator))
            if start in self.source.skip or not span(cells) or _DECORATION.fullmatch(lines[done].strip()):
                continue
            if len(cells) == self.width:
                rows.append(cells)
                starts.append(done)
            else:
                found = f"Line {start} has {count(len(cells), 'field')}"
                faults[start] = f"{found}, but the table has {self.width}, separated by {self.separator!r}."
        columns = list(zip(*rows, strict=True)) or [()] * self.width
        return Block(list(map(as_column, columns)), np.array(starts, np.int64)), len(lines)
