"""Cells of formats that store typed values, as the text that a CSV file would have."""

import datetime
import json
from collections.abc import Sequence
from types import NoneType
from typing import Any

import numpy as np
import pyarrow as pa

from paribus.reading.blocks import Block, Cells, text_column


def as_text(value: object) -> str:
    """
    >>> [as_text(value) for value in (None, 1.5, True, ["a"])]
    ['', '1.5', 'True', '["a"]']
    """
    if value is None or value != value:
        return ""
    if isinstance(value, bytes):
        return value.decode()
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=float)
    return value.isoformat(" ") if isinstance(value, datetime.datetime) else str(value)


def cells_of(
    header: list[str], columns: Sequence[Sequence[object]], lines: Sequence[int], unit: str
) -> Cells:
    """One spelling for all formats means that a number stored as text, or "NA", is read as in a CSV file.

    A stored number with a fraction is a float, or its digits as bytes.
    """
    types = [set(map(type, column)) - {NoneType} for column in columns]
    block = Block(list(map(_text, columns, types)), np.array(lines, dtype=np.int64))
    stored = frozenset(at for at, seen in enumerate(types) if seen & {float, bytes})
    return Cells(header, lambda: iter([block]), stored_numbers=stored, unit=unit)


def _text(column: Sequence[Any], types: set[type]) -> pa.ChunkedArray:
    if types <= {str, bytes}:
        return text_column(column)
    if types <= {int, float, bytes}:
        return text_column([repr(value) if type(value) in (int, float) else value for value in column])
    return text_column([value if type(value) is str else as_text(value) for value in column])
