"""Excel workbooks."""

import re
import zipfile
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from paribus.explain_core.utils.errors import ParibusError, listing
from paribus.reading.blocks import MAX_EXACT, Grid, as_text
from paribus.reading.layout import HEAD_RECORDS, find_header
from paribus.reading.names import matching
from paribus.reading.notes import Fix, ReadError
from paribus.reading.options import ReadOptions, check_bytes, check_cells
from paribus.reading.sources import CHUNK_BYTES, Source

if TYPE_CHECKING:
    from python_calamine import CalamineSheet, CalamineWorkbook

# Calamine sets memory aside for the whole rectangle of a sheet, and ends the process if there is too little.
MAX_SHEET_CELLS = 50_000_000

_ADDRESS = re.compile(rb"""\br\s*=\s*["']([A-Za-z]+)(\d+)["'](?![^<>]{0,200}/>)""")
_SHARED_TEXT = re.compile(rb"<(?:\w+:)?si\b[^<>]*?(?:/>|>.*?(?:</(?:\w+:)?si>|\Z))", re.DOTALL)
_SHARED_USE = re.compile(rb"""\bt\s*=\s*["']s["'][^<>]{0,200}>\s*<(?:\w+:)?v>\s*(\d{1,9})""")


def read_workbook(source: Source) -> Grid:
    from python_calamine import CalamineError, CalamineWorkbook

    if zipfile.is_zipfile(source.file):
        _check_size(zipfile.ZipFile(source.file), source.options)
    source.file.seek(0)
    try:
        with CalamineWorkbook.from_filelike(source.file) as workbook:
            sheet = _choose_sheet(workbook, source.options.get("sheet"))
            check_cells(sheet.height * sheet.width, source.options)
            rows, first_line = sheet.to_python(), sheet.start[0] + 1 if sheet.start else 1
    except CalamineError as error:
        raise ParibusError(f"The workbook can't be opened ({error}). Save it again as .xlsx.") from None
    skip = source.options.get("skip") or ()
    head = [
        (line, [as_text(_cell(value)) for value in row])
        for line, row in enumerate(rows[:HEAD_RECORDS], first_line)
        if line not in skip
    ]
    start, header = find_header(head, source)
    lines = range(start + any(header), first_line + len(rows))
    body = rows[lines.start - first_line :]
    columns: list[Sequence[object]] = [[_cell(row[at]) for row in body] for at in range(len(header))]
    return Grid.of_values(header, columns, lines, "row")


def _cell(value: object) -> object:
    """Excel has floats only, and pandas reads the whole ones as integers."""
    if type(value) is float and value.is_integer() and abs(value) < MAX_EXACT:
        return int(value)
    return None if value == "" else value


def _choose_sheet(workbook: "CalamineWorkbook", typed: str | None) -> "CalamineSheet":
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    if typed is not None:
        if len(names := matching(workbook.sheet_names, typed)) != 1:
            raise ParibusError(
                f"There is no sheet {typed!r}. The sheets are {listing(workbook.sheet_names)}."
            )
        return workbook.get_sheet_by_name(names[0], load_merged_cells=False)
    tables, notes = [], []
    for about in workbook.sheets_metadata:
        if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible:
            sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=False)
            if sheet.height > 1 and sheet.width > 1:
                tables.append(sheet)
            elif sheet.height:
                notes.append(sheet)
    sheets = tables or notes
    if len(sheets) > 1:
        names = [sheet.name for sheet in sheets]
        raise ReadError(f"It has the sheets {listing(names)}.", Fix("sheet", names[0], "choose the first"))
    if not sheets:
        raise ParibusError("It is empty. A table needs a header and at least one row.")
    return sheets[0]


def _check_size(archive: zipfile.ZipFile, options: ReadOptions) -> None:
    """A small workbook can ask for any amount of memory: by compression, a far-off cell, or repeated text."""
    size = sum(member.file_size for member in archive.infolist())
    check_bytes(size, options)
    lengths: list[int] = []
    if options.get("max_bytes") is not None:
        for name in archive.namelist():
            if name.lower().endswith("sharedstrings.xml"):
                lengths = [len(text) for text in _SHARED_TEXT.findall(archive.read(name))]
    cells = 0
    for member in archive.infolist():
        rows = columns = 0
        for xml in _stretches(archive, member):
            if addresses := _ADDRESS.findall(xml):
                letters, digits = map(set, zip(*addresses, strict=True))
                rows = max(rows, *(int(number[:12]) for number in digits))
                columns = max(columns, *map(_column_number, letters))
            if lengths:
                size += sum(lengths[at] for at in map(int, _SHARED_USE.findall(xml)) if at < len(lengths))
                check_bytes(size, options)
        cells += rows * columns
        if cells > MAX_SHEET_CELLS:
            raise ParibusError(
                f"A sheet spans {rows:,} rows and {columns:,} columns, over the limit of "
                f"{MAX_SHEET_CELLS:,} cells a workbook. Clear any stray far-off cell, or save it as CSV."
            )


def _stretches(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Iterator[bytes]:
    """A part of the workbook, in pieces that end between cells."""
    if member.flag_bits & 1:
        raise ParibusError("The workbook has a password. Save a copy without one.")
    with archive.open(member) as stream:
        rest = b""
        while chunk := stream.read(CHUNK_BYTES):
            whole, end, rest = (rest + chunk).rpartition(b"c>")
            yield whole + end
            rest = rest[-CHUNK_BYTES:]
        yield rest


def _column_number(letters: bytes) -> int:
    """
    >>> _column_number(b"AB")
    28
    """
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(letters.upper()[:-8:-1]))
