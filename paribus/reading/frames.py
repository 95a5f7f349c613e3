"""From an open file to DataFrames: survey all of its cells, choose how to read each column, then convert."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from paribus.reading.blocks import Block, Grid, Record, ahead, joined, only
from paribus.reading.columns import FileColumn, stored_kind
from paribus.reading.delimited import read_delimited
from paribus.reading.json_lines import is_json, read_json
from paribus.reading.kinds import choose_ways, is_sums
from paribus.reading.layout import refuse_totals, refuse_units, table_rows
from paribus.reading.missing import codes_by_column, without_codes
from paribus.reading.names import find_column, matching, pandas_names
from paribus.reading.notes import Note
from paribus.reading.options import Kind, ReadOptions
from paribus.reading.sources import Source
from paribus.reading.stored import as_frame, read_stored
from paribus.reading.workbook import read_workbook

# So many rows at each end of a table are looked at for units and totals.
EDGE_ROWS = 10


def frames(source: Source, whole: bool) -> Iterator[pd.DataFrame]:
    """All rows: in one frame if `whole`, and else in as many as keep memory bounded."""
    if (format := source.format()) == "text":
        encoding = source.encoding()
        read = read_json if is_json(source, encoding) else read_delimited
        return _grid_frames(read(source, encoding), source, whole)
    if format == "workbook":
        return _grid_frames(read_workbook(source), source, whole)
    return _stored_frames(source, format, whole)


def _grid_frames(grid: Grid, source: Source, whole: bool) -> Iterator[pd.DataFrame]:
    names: list[Any] = pandas_names(grid.header) if any(grid.header) else list(range(len(grid.header)))
    codes, noted = codes_by_column(names, source.options), len(source.notes)

    def rows() -> Iterator[Block]:
        for block in table_rows(grid, source):
            yield Block(list(map(_without, block.columns, map(codes.get, names))), block.lines)

    columns = _columns(names, grid, source.options)
    top: list[Record] = []
    ends: list[Block] = []
    with closing(ahead(rows())) as blocks:
        for block in blocks:
            top += map(block.row, range(min(len(block), EDGE_ROWS - len(top))))
            ends = [*ends[1 - EDGE_ROWS :], block.where(block.lines >= block.lines[-EDGE_ROWS:][0])]
            _survey(columns, block, keep=whole)
    refuse_units(top, grid.unit)
    choose_ways(columns, grid, source)
    bottom = [block.row(at) for block in ends for at in range(len(block))[-EDGE_ROWS:]]
    line, last = bottom[-1]
    if is_sums(columns, last):
        text = f"{grid.unit.capitalize()} {line} holds the sums of the rows above it, so it is left out."
        source.notes[noted:] = [Note(text, lines={line: text})]
        options = source.options | {"skip": [*(source.options.get("skip") or ()), line]}
        yield from _grid_frames(grid, replace(source, options=options), whole)
        return
    refuse_totals(bottom, grid.unit)
    # A column with neither a name nor a value is only a separator too many.
    end = len(columns) - 1
    spare = [not name.strip() and (any(grid.header) or at == end) for at, name in enumerate(grid.header)]
    kept = {at: one for at, one in enumerate(columns) if one.kind or not (spare[at] and one.empty)}
    for table in [_whole(kept, rows)] if whole else (_converted(kept, block) for block in rows()):
        frame = without_codes(pd.DataFrame(table, copy=False), codes)
        frame.attrs |= {"decimal": ","} if any(one.tally.way == "," for one in columns) else {}
        yield frame


def _without(cells: pa.ChunkedArray, codes: list[str] | None) -> pa.ChunkedArray:
    if not codes or cells.type != pa.string():
        return cells
    return only(cells, pc.invert(pc.is_in(pc.utf8_trim_whitespace(cells), pa.array(codes))))


def _stored_frames(source: Source, format: str, whole: bool) -> Iterator[pd.DataFrame]:
    """Columns keep their types, except those for which the caller wants another kind."""
    stored = read_stored(source, format, whole)
    tables = stored.tables()
    first = next(tables)
    kinds = {column.name: stored_kind(column.type) for column in first.schema}
    asked = _kinds(list(kinds), source.options)
    names = [name for name, kind in kinds.items() if kind not in (asked.get(name, kind), None)]
    names += sorted(stored.mixed - set(names))

    def as_block(table: pa.Table, done: int = 0) -> Block:
        texts = (table[name].cast(pa.string()) for name in names)
        return Block(
            [only(cells, pc.not_equal(cells, "")) for cells in texts], np.arange(len(table)) + done + 1
        )

    numbers = frozenset(
        at for at, name in enumerate(names) if kinds[name] == "number" or name in stored.mixed
    )
    grid = Grid(names, lambda: iter(()), stored_numbers=numbers, unit="row")
    columns, done = _columns(names, grid, source.options | {"text": None, "kinds": asked}), 0
    for table in () if not names else [first] if whole else stored.tables():
        _survey(columns, as_block(table, done), keep=False)
        done += len(table)
    choose_ways(columns, grid, source)
    for table in chain([first], tables):
        frame = as_frame(table)
        for name, column in _converted(dict(enumerate(columns)), as_block(table)).items():
            frame[find_column(frame.columns, name)] = column
        yield without_codes(frame, codes_by_column(list(frame.columns), source.options))


def _kinds(names: list[Any], options: ReadOptions) -> dict[Hashable, Kind]:
    """The kinds that the caller has fixed, under the file's own column names."""
    kinds: dict[Hashable, Kind] = {}
    for typed, kind in (options.get("kinds") or {}).items():
        if len(matches := matching(names, typed)) == 1 and (matches[0] == typed or matches[0] not in kinds):
            kinds[matches[0]] = kind
    for typed in options.get("text") or ():
        kinds[find_column(names, typed)] = "text"
    return kinds


def _columns(names: list[Any], grid: Grid, options: ReadOptions) -> list[FileColumn]:
    kinds = _kinds(names, options)
    return [
        FileColumn(name, kinds.get(name), options, at in grid.stored_numbers) for at, name in enumerate(names)
    ]


def _survey(columns: list[FileColumn], block: Block, keep: bool) -> None:
    for column, cells in zip(columns, block.columns, strict=True):
        column.add(cells, block.lines)
        if not keep:
            column.forget()


def _whole(columns: dict[int, FileColumn], rows: Callable[[], Iterator[Block]]) -> dict[Hashable, Any]:
    """The file is read again only for columns whose kept values turned out not to be the right ones."""
    table = {}
    for column in columns.values():
        table[column.name] = column.whole()
        column.forget()
        if table[column.name] is not None and len(table[column.name]) > 100_000:
            pa.default_memory_pool().release_unused()
    if again := [at for at, column in columns.items() if table[column.name] is None]:
        blocks = [[block.columns[at] for at in again] for block in rows()]
        for at, parts in zip(again, zip(*blocks, strict=True), strict=True):
            table[columns[at].name] = columns[at].convert(joined(parts))
    return table


def _converted(columns: dict[int, FileColumn], block: Block) -> dict[Hashable, Any]:
    return {column.name: column.convert(block.columns[at]) for at, column in columns.items()}
