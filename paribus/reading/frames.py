"""From an open file to DataFrames: survey all of its cells, choose how to read each column, then convert."""

from collections.abc import Hashable, Iterator
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from paribus.explain_core.utils.errors import ParibusError
from paribus.explain_core.utils.names import find_column, pandas_names
from paribus.reading.blocks import Block, RawTable
from paribus.reading.columns import FileColumn, stored_kind
from paribus.reading.delimited import read_delimited
from paribus.reading.json_lines import read_json
from paribus.reading.kinds import choose_ways, is_sums
from paribus.reading.layout import EDGE_ROWS, refuse_totals, refuse_units, table_rows
from paribus.reading.notes import Note
from paribus.reading.options import codes_by_column, kinds_by_column
from paribus.reading.sources import Source
from paribus.reading.stored import MIXED, as_frame, stored_tables
from paribus.reading.workbook import read_workbook

_READERS = {"CSV": read_delimited, "JSON Lines": read_json, "JSON array": read_json, "Excel": read_workbook}


def frames(source: Source, whole: bool) -> Iterator[pd.DataFrame]:
    """All rows: in one frame if `whole`, and else in as many as keep memory bounded."""
    read = _READERS.get(source.format)
    return _parsed_frames(read(source), source, whole) if read else _stored_frames(source, whole)


def _parsed_frames(raw: RawTable, source: Source, whole: bool) -> Iterator[pd.DataFrame]:
    names: list[Any] = pandas_names(raw.header) if any(raw.header) else list(range(len(raw.header)))
    codes, noted = codes_by_column(names, source.options), len(source.notes)
    kinds, options = kinds_by_column(names, source.options), source.options
    columns = [FileColumn(name, kinds.get(name), options, at in raw.numbers) for at, name in enumerate(names)]
    for column in columns:
        column.codes = codes.get(column.name, [])
    kept: list[list[pa.ChunkedArray]] = []
    top: list[Block] = []
    bottom: list[Block] = []
    for block in table_rows(raw, source):
        top += [block] if sum(map(len, top)) < EDGE_ROWS else []
        bottom = [block] if len(block) >= EDGE_ROWS else [block, *bottom[:EDGE_ROWS]]
        parts = [one.survey(cells, block.lines) for one, cells in zip(columns, block.columns, strict=True)]
        kept += [parts] if whole else []
    refuse_units((block.row(at) for block in top for at in range(len(block))), source)
    choose_ways(columns, source, raw.separator)
    line, last = bottom[0].row(-1)
    if is_sums(columns, last):
        text = f"{source.place(line).capitalize()} holds the sums of the rows above it, so it is left out."
        source.notes[noted:] = [Note(text, lines={line: text})]
        source.skip.add(line)
        yield from _parsed_frames(raw, source, whole)
        return
    refuse_totals((block.row(at) for block in bottom for at in reversed(range(len(block)))), source)
    texts = [at for at, column in enumerate(columns) if not column.trial]
    if any(parts[at].type != pa.string() for parts in kept for at in texts):  # They seemed to hold values.
        kept = [block.columns for block in table_rows(raw, source)]
    for blocks in [kept] if whole else ([block.columns] for block in table_rows(raw, source)):
        table = {}
        for at, (column, name) in enumerate(zip(columns, raw.header, strict=True)):
            own = [parts.pop(0) for parts in blocks]  # Frees each column's cells once it is converted.
            # A column with neither a name nor a value is only a separator too many.
            is_spare = column.empty and not name.strip() and (any(raw.header) or at == len(columns) - 1)
            if column.kind or not is_spare:
                table[column.name] = column.convert(own)
        frame = _without_codes(pd.DataFrame(table, copy=False), codes)
        if any(one.trial and one.trial.ways[0] == "," for one in columns):
            frame.attrs["decimal"] = ","
        yield frame


def _stored_frames(source: Source, whole: bool) -> Iterator[pd.DataFrame]:
    """Columns keep their types, unless the caller wants another kind or they mix numbers and labels."""
    tables = stored_tables(source, whole)
    if not (first := next(tables, None)):
        raise ParibusError("It has no rows.")
    given, columns = kinds_by_column(first.column_names, source.options), []
    for field in first.schema:
        stored, kind, is_mixed = stored_kind(field.type), given.get(field.name), field.metadata == MIXED
        if is_mixed or (kind and stored and kind != stored):
            columns.append(FileColumn(field.name, kind, source.options, is_mixed or stored == "number"))
    for table in stored_tables(source, whole) if columns and not whole else [first]:
        for column in columns:
            column.survey(table[column.name].cast(pa.string()), np.arange(len(table)) + column.rows + 1)
    choose_ways(columns, source)
    for table in chain([first], tables):
        frame = as_frame(table)
        for one in columns:
            frame[find_column(frame.columns, one.name)] = one.convert([table[one.name].cast(pa.string())])
        yield _without_codes(frame, codes_by_column(list(frame.columns), source.options))


def _without_codes(frame: pd.DataFrame, codes: dict[Hashable, list[str]]) -> pd.DataFrame:
    """Numbers are compared by value, so that -200 also finds -200,0."""
    for name, values in frame.items() if codes else ():
        own = pd.Series(codes.get(name, []), dtype=object)
        if values.dtype.kind in "iuf":
            own = pd.to_numeric(own.str.replace(",", "."), errors="coerce").dropna()
        if (found := (values.astype(str) if values.dtype.kind == "M" else values).isin(own)).any():
            frame[name] = values.mask(found)
    return frame
