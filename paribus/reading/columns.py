"""A column on its way to pandas: surveyed a block at a time, then converted in the way that was chosen."""

import re
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from paribus.reading.blocks import Lines, blank_to_null, cast_or_none, joined, null_where, packed
from paribus.reading.notes import Fix
from paribus.reading.numbers import is_missing
from paribus.reading.options import Kind, ReadOptions
from paribus.reading.survey import MAX_STRAY_WORDS, WAYS, Trial, unread

# Loose patterns, which rule most cells out far quicker than parsing does.
_OUTLINES: dict[Kind, re.Pattern[str]] = {
    "number": re.compile(r"(?i)^\D{0,6}\d[\d\We]*+\D{0,16}\d?$|^\W*inf(inity)?\s*$"),
    "boolean": re.compile(r"(?i)^(true|false)$"),
    "date": re.compile(r"(?i)\d[-/.] ?\w+[-/.] ?\d|\d\W*[a-z]{3}.*\d|[a-z]{3}\W+\d\d?\D+\d|\d[a-z]{2}\W.*\d"),
}
# How the names of Arrow's types begin.
_STORED: dict[Kind, tuple[str, ...]] = {
    "text": ("string", "large_string"),
    "number": ("int", "uint", "halffloat", "float", "double", "decimal"),
    "date": ("timestamp", "date"),
    "boolean": ("bool",),
}
# From pandas 3 on, text has a dtype of its own, which takes Arrow's text as it is.
_TEXT: Any = pd.Series([""]).dtype


def stored_kind(stored: pa.DataType) -> Kind | None:
    stored = stored.value_type if pa.types.is_dictionary(stored) else stored
    return next((kind for kind, names in _STORED.items() if str(stored).startswith(names)), None)


class FileColumn:
    """`kind` is what the caller says it holds, if they do. Without a `trial`, it is text or empty."""

    def __init__(self, name: Hashable, kind: Kind | None, options: ReadOptions, stores_numbers: bool) -> None:
        self.name, self.kind = name, kind
        decimal = "." if stores_numbers else options.get("decimal")
        self._stated = {"number": decimal, "date": options.get("day_first")}
        self.trial = Trial(kind, self._stated.get(kind), fixed=True) if kind and kind != "text" else None
        self.as_text = Fix("text", [name], "keep it as written")
        self.codes: list[str] = []  # For missing values.
        self.rows, self.empty = 0, True
        self._has_kind = kind is not None

    def survey(self, cells: pa.ChunkedArray, lines: Lines) -> pa.ChunkedArray:
        """Returns what to keep for `convert`: the values if they are settled, and else the cells."""
        cells = self._prepared(cells)
        self.rows += len(cells)
        if self.empty and cells.null_count < len(cells):
            self.empty = cells.type == pa.string() and packed(cells)[0].isspace()
        if not (self._has_kind or self.empty):
            self._guess_kind(cells)
        values = self.trial.add(cells, lines) if self.trial else None
        if self.trial and self.trial.is_hopeless():
            self.trial = None
        return values if values is not None and self.trial and self.trial.holds() else cells

    def _prepared(self, cells: pa.ChunkedArray) -> pa.ChunkedArray:
        cells = cells.cast(pa.string()) if self.kind and self.kind != stored_kind(cells.type) else cells
        if self.codes and cells.type == pa.string():
            return null_where(cells, pc.is_in(pc.utf8_trim_whitespace(cells), pa.array(self.codes)))
        return cells

    def _guess_kind(self, cells: pa.ChunkedArray) -> None:
        """Begin the trial of the kind that best fits the first distinct cells, if any does."""
        self._has_kind = True
        if cells.type != pa.string() and (stored := stored_kind(cells.type)):
            self.trial = Trial(stored, WAYS[stored][0], fixed=True)
        elif (start := cast_or_none(cells[:24], pa.float64())) is not None and not start.null_count:
            self.trial = Trial("number", self._stated["number"], fixed=False)
        elif not (words := _first_words(cells[:2000]) or _first_words(cells)):
            self._has_kind = False
        elif fits := {kind: count for kind in _OUTLINES if (count := _count_fitting(words, kind))}:
            kind = max(fits, key=fits.__getitem__)
            self.trial = Trial(kind, self._stated.get(kind), fixed=False)

    def convert(self, parts: Sequence[pa.ChunkedArray]) -> Any:
        """The parts as one column of pandas. Cells that are not of a given kind stay, among objects."""
        parts, trial = list(map(self._prepared, parts)), self.trial
        if trial is None:
            # A model that was fitted on this text may know " " as a level.
            parts = parts if self.kind else list(map(blank_to_null, parts))
            return _for_pandas(parts, pa.float64() if self.empty and not self.kind else pa.string())
        values = [trial.parse(cells, trial.ways[0])[0] for cells in parts]
        column = _for_pandas(values, trial.type(self.rows))
        column = column if trial.divisor == 1 else column / trial.divisor
        if self.kind and (trial.strays or trial.conflict):
            cells = joined(parts, pa.string())
            if len(lost := unread(cells, joined(values, trial.type(self.rows)))):
                column = pd.Series(column).astype(object)
                column.iloc[lost] = cells.take(lost).to_pylist()
        return column


def _first_words(cells: pa.ChunkedArray) -> list[str]:
    return [cell[:100] for cell in pc.unique(cells)[:24].to_pylist() if not is_missing(cell)]


def _count_fitting(words: list[str], kind: Kind) -> int:
    if sum(not _OUTLINES[kind].search(word) for word in words) > min(len(words) - 1, MAX_STRAY_WORDS):
        return 0
    cells, trial = pa.chunked_array([words]), Trial(kind, None, fixed=True)
    return len(words) - min(int(trial.parse(cells, way)[0].null_count) for way in WAYS[kind])


def _for_pandas(parts: list[pa.ChunkedArray], target: pa.DataType) -> Any:
    """An array or Series that can be written to, which Arrow's own memory can't."""
    values = joined(parts, target)
    if target in (pa.int64(), pa.float64()):
        return np.require(values.to_numpy(), requirements="W")
    if target == pa.string() and hasattr(_TEXT, "__from_arrow__"):
        return _TEXT.__from_arrow__(values)
    series = values.to_pandas()
    # Among objects, Arrow has None where pandas.read_csv has NaN. Encoders tell the two apart.
    return series.mask(series.isna(), np.nan) if series.dtype == object else series.array.copy()
