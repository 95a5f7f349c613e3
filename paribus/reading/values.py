"""Cells of formats that store typed values, as the text that a CSV file would have."""

import datetime
import json
from collections.abc import Sequence
from types import NoneType

import numpy as np
import pyarrow as pa

from paribus.reading.blocks import Block, Cells


def as_text(value: object) -> str:
    """
    >>> [as_text(value) for value in (None, 1.5, True, ["a"])]
    ['', '1.5', 'True', '["a"]']
    """
    if value is None or value != value:
        return ""
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False)
    return value.isoformat(" ") if isinstance(value, datetime.datetime) else str(value)


def cells_of(
    header: list[str], columns: Sequence[Sequence[object]], lines: Sequence[int], unit: str
) -> Cells:
    """One spelling for all formats means that a number stored as text, or "NA", is read as in a CSV file."""
    block = Block([pa.chunked_array([_text(column)]) for column in columns], np.array(lines, dtype=np.int64))
    stored = frozenset(at for at, column in enumerate(columns) if float in set(map(type, column)))
    return Cells(header, lambda: iter([block]), stored_numbers=stored, unit=unit)


def _text(column: Sequence[object]) -> pa.Array:
    types = set(map(type, column)) - {NoneType}
    if types <= {str}:
        return pa.array(column, pa.string())
    if types <= {int, float}:
        return pa.array([None if value is None else repr(value) for value in column], pa.string())
    return pa.array([value if type(value) is str else as_text(value) for value in column], pa.string())
