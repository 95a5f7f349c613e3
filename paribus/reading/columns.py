"""A column on its way to pandas: surveyed a block at a time, then converted in the way that was chosen."""

import re
from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from paribus.reading.blocks import blank_to_null, joined
from paribus.reading.dates import FIRST_YEAR, parse_dates
from paribus.reading.numbers import is_missing
from paribus.reading.options import Kind, ReadOptions
from paribus.reading.survey import MAX_STRAY_WORDS, WAYS, Tally, Trial, unread

# Loose patterns, which rule most cells out far quicker than parsing does.
_OUTLINES: dict[Kind, re.Pattern[str]] = {
    "number": re.compile(r"(?i)^\D{0,6}\d[\d\We]*+\D{0,16}\d?$|^\W*inf(inity)?\s*$"),
    "boolean": re.compile(r"(?i)^(true|false)$"),
    "date": re.compile(r"(?i)\d[-/.] ?\w+[-/.] ?\d|\d\W*[a-z]{3}.*\d|[a-z]{3}\W+\d\d?\D+\d|\d[a-z]{2}\W.*\d"),
}
# A number whose mark can only be a decimal mark.
_FRACTION = re.compile(r"-?(?=\d+([.,]))(\d+[.,](\d\d?|\d{4,})|0[.,]\d+)")
# From pandas 3 on, text has a dtype of its own, which takes Arrow's text as it is.
_TEXT: Any = pd.Series([""]).dtype


def stored_kind(stored: pa.DataType) -> Kind | None:
    types = pa.types
    if types.is_dictionary(stored):
        return stored_kind(stored.value_type)
    if types.is_integer(stored) or types.is_floating(stored) or types.is_decimal(stored):
        return "number"
    if types.is_timestamp(stored) or types.is_date(stored):
        return "date"
    if types.is_string(stored) or types.is_large_string(stored) or types.is_string_view(stored):
        return "text"
    return "boolean" if types.is_boolean(stored) else None


class FileColumn:
    """`kind` is what the caller says it holds, if they do. `trial` and `tally` are set after the survey."""

    def __init__(self, name: Hashable, kind: Kind | None, options: ReadOptions, stores_numbers: bool) -> None:
        self.name, self.kind = name, kind
        self.empty = True
        self.trials: list[Trial] | None = None
        self.trial: Trial | None = None
        self.tally = Tally(None)
        self.first_year, self.divisor = FIRST_YEAR, 1
        self._stated = {"number": "." if stores_numbers else options.get("decimal")}
        self._stated["date"] = options.get("day_first")
        # Text takes more memory than values do, so it is dropped (None) when the column seems to hold values.
        self._text: list[pa.ChunkedArray] | None = []

    def add(self, cells: pa.ChunkedArray, lines: NDArray[np.int64]) -> None:
        cells = self._as_asked(cells)
        if self.trials is None:
            self.trials = self._likely_trials(cells, lines)
        self.empty = self.empty and blank_to_null(cells).null_count == len(cells)
        for trial in self.trials:
            trial.add(cells, lines)
        self.trials = [trial for trial in self.trials if trial.fixed or not trial.is_hopeless()]
        if self._text is not None and (self.empty or self.best_trial() is None):
            self._text.append(cells)
        else:
            self._text = None

    def _as_asked(self, cells: pa.ChunkedArray) -> pa.ChunkedArray:
        return cells if self.kind in (None, stored_kind(cells.type)) else cells.cast(pa.string())

    def _likely_trials(self, cells: pa.ChunkedArray, lines: NDArray[np.int64]) -> list[Trial]:
        """The first distinct cells rule out most kinds, and often a decimal mark."""
        if (kind := stored_kind(cells.type)) and kind != "text":
            return [Trial(kind, WAYS[kind][0], fixed=True)]
        if self.kind is not None:
            return [] if self.kind == "text" else [Trial(self.kind, self._stated.get(self.kind), fixed=True)]
        words = [cell[:100] for cell in pc.unique(cells[:2000])[:24].to_pylist() if not is_missing(cell)]
        trials = []
        for kind, outline in _OUTLINES.items():
            others = sum(not outline.search(word) for word in words)
            if not words or others <= min(len(words) - 1, MAX_STRAY_WORDS):
                trials.append(Trial(kind, self._stated.get(kind), fixed=False))
        sign = next(filter(None, map(_FRACTION.fullmatch, words)), None)
        if sign and trials and trials[0].kind == "number" and len(trials[0].tallies) == 2:
            wrong = trials[0].tallies[sign[1] == "."]
            wrong.misses, wrong.first_miss = 1, (int(lines[pc.index(cells, sign[0]).as_py()]), sign[0])
        return trials

    def best_trial(self) -> Trial | None:
        """The trial of the column's kind, or None for text."""
        return next(
            (trial for trial in self.trials or () if trial.fixed or self.empty or trial.holds()), None
        )

    def forget(self) -> None:
        """Drop the cells and values that have been kept."""
        self._text = None
        for trial in self.trials or ():
            for tally in trial.tallies:
                tally.kept = []

    def whole(self) -> Any:
        """All of the column, from what has been kept. None if its cells must be read again."""
        if self.trial is None:
            return self.convert(joined(self._text)) if self._text else None
        if self.first_year != FIRST_YEAR or (self.kind and (self.trial.strays or self.tally.misses)):
            return None
        return self._scaled(_for_pandas(self.tally.kept, self.trial.type(self.tally)))

    def convert(self, cells: pa.ChunkedArray) -> Any:
        """The cells as pandas would hold them. Those that are not of a given kind stay, among objects."""
        cells = self._as_asked(cells)
        if self.trial is None:
            # A model that was fitted on this text may know " " as a level.
            return _for_pandas([cells if self.kind == "text" else blank_to_null(cells)], pa.string())
        if self.first_year == FIRST_YEAR:
            values = self.trial.parse(cells, self.tally.way)
        else:
            values = parse_dates(cells, self.tally.way, self.first_year)
        column = self._scaled(_for_pandas([values], self.trial.type(self.tally)))
        if self.kind and len(misses := unread(cells, values)):
            column = pd.Series(column).astype(object)
            column.iloc[misses] = cells.take(misses).to_pylist()
        return column

    def _scaled(self, values: Any) -> Any:
        return values if self.divisor == 1 else values / self.divisor


def _for_pandas(parts: list[pa.ChunkedArray], target: pa.DataType) -> Any:
    """An array or Series that can be written to, which Arrow's own memory can't."""
    values = joined([part if part.type == target else part.cast(target, safe=False) for part in parts])
    if target in (pa.int64(), pa.float64()):
        numbers = values.to_numpy()
        return numbers if numbers.flags.writeable else numbers.copy()
    if target == pa.string() and hasattr(_TEXT, "__from_arrow__"):
        return _TEXT.__from_arrow__(values)
    series = values.to_pandas()
    if series.dtype != object:
        return series.array.copy()
    # Among objects, Arrow has None where pandas.read_csv has NaN. Encoders tell the two apart.
    return series.mask(series.isna(), np.nan) if values.null_count else series
