"""Excel workbooks."""

import re
import zipfile

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from paribus.explain_core.utils.errors import ParibusError, listing
from paribus.explain_core.utils.names import matching
from paribus.reading.blocks import MAX_EXACT, RawTable, as_text, table_of
from paribus.reading.layout import HEAD_RECORDS, find_header
from paribus.reading.notes import Fix, ReadError
from paribus.reading.sources import Source

# Calamine sets memory aside for the whole rectangle of a sheet, and ends the process if there is too little.
MAX_SHEET_CELLS = 50_000_000

_ADDRESS = re.compile(rb"""\br\s*=\s*["']([A-Za-z]+)(\d+)["'](?![^<>]{0,200}/>)""")
_SHARED_TEXT = re.compile(rb"<(?:\w+:)?si\b[^<>]*?(?:/>|>.*?(?:</(?:\w+:)?si>|\Z))", re.DOTALL)
_SHARED_USE = re.compile(rb"""\bt\s*=\s*["']s["'][^<>]{0,200}>\s*<(?:\w+:)?v>\s*(\d{1,9})""")


def read_workbook(source: Source) -> RawTable:
    with source.open() as file:
        if zipfile.is_zipfile(file):
            _check_size(zipfile.ZipFile(file), source)
    try:
        with source.open() as file, CalamineWorkbook.from_filelike(file) as workbook:
            sheet = _choose_sheet(workbook, source.options.get("sheet"))
            source.check_limits(cells=sheet.height * sheet.width)
            rows, first = sheet.to_python(), sheet.start[0] + 1 if sheet.start else 1
    except CalamineError as error:
        raise ParibusError(f"The workbook can't be opened ({error}). Save it again as .xlsx.") from None
    top = enumerate(rows[:HEAD_RECORDS], first)
    head = [(line, [as_text(_cell(value)) for value in row]) for line, row in top if line not in source.skip]
    start, header = find_header(head, source)
    lines = range(start + any(header), first + len(rows))
    columns = [[_cell(rows[line - first][at]) for line in lines] for at in range(len(header))]
    return table_of(header, columns, lines)


def _cell(value: object) -> object:
    """Excel has floats only, and pandas reads the whole ones as integers."""
    if type(value) is float and value.is_integer() and abs(value) < MAX_EXACT:
        return int(value)
    return None if value == "" else value


def _choose_sheet(workbook: CalamineWorkbook, typed: str | None) -> CalamineSheet:
    shown = SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible
    names = [about.name for about in workbook.sheets_metadata if (about.typ, about.visible) == shown]
    if typed is not None and len(names := matching(workbook.sheet_names, typed)) != 1:
        raise ParibusError(f"There is no sheet {typed!r}. The sheets are {listing(workbook.sheet_names)}.")
    sheets = [workbook.get_sheet_by_name(name, load_merged_cells=False) for name in names]
    # A sheet of one row or column is taken for a note, unless there is no other.
    tables = [sheet for sheet in sheets if sheet.height > 1 and sheet.width > 1]
    sheets = tables or [sheet for sheet in sheets if sheet.height]
    if len(sheets) > 1:
        names = [sheet.name for sheet in sheets]
        raise ReadError(f"It has the sheets {listing(names)}.", Fix("sheet", names[0], "choose the first"))
    if not sheets:
        raise ParibusError("It is empty. A table needs a header and at least one row.")
    return sheets[0]


def _check_size(archive: zipfile.ZipFile, source: Source) -> None:
    """A small workbook can ask for any amount of memory: by compression, a far-off cell, or repeated text."""
    size = sum(member.file_size for member in archive.infolist())
    source.check_limits(size=size)
    shared = (archive.read(name) for name in archive.namelist() if name.lower().endswith("sharedstrings.xml"))
    texts = _SHARED_TEXT.findall(b"".join(shared)) if source.options.get("max_bytes") else []
    cells = 0
    for xml in map(archive.read, archive.infolist()):
        uses = (int(use[1]) for use in _SHARED_USE.finditer(xml)) if texts else ()
        size += sum(len(texts[at]) for at in uses if at < len(texts))
        source.check_limits(size=size)
        parts = {part for address in _ADDRESS.finditer(xml) for part in address.groups()}
        rows = max((int(part[:12]) for part in parts if part.isdigit()), default=0)
        letters = (enumerate(part.upper()[:-8:-1]) for part in parts if part.isalpha())  # A is 1, AB is 28.
        columns = max((sum((code - 64) * 26**place for place, code in one) for one in letters), default=0)
        cells += rows * columns
        if cells > MAX_SHEET_CELLS:
            raise ParibusError(
                f"A sheet spans {rows:,} rows and {columns:,} columns, over the limit of "
                f"{MAX_SHEET_CELLS:,} cells a workbook. Clear any stray far-off cell, or save it as CSV."
            )
