"""A column on its way from text to pandas: surveyed a block at a time, then converted."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from paribus.reading.blocks import as_mask, blank_to_null, joined
from paribus.reading.numbers import is_gap
from paribus.reading.options import Kind
from paribus.reading.survey import NOTATIONS, Reading, Trial, unread

# So many first cells are looked at before a column is parsed.
GLANCE = 16
# From pandas 3 on, text has a dtype of its own, which takes Arrow's text as it is.
_TEXT: Any = pd.Series([""]).dtype


class Column:
    """`kind` is what the caller says it holds, if they do. `reading` is set once the survey is over."""

    def __init__(self, name: str, kind: Kind | None) -> None:
        self.name = name
        self.kind = kind
        self.empty = True
        self.reading: Reading | None = None
        self.trials: list[Trial] = []
        self._started = False
        # Text takes more memory than values do, so it is let go (None) when the column seems to hold values.
        self.text: list[pa.ChunkedArray] | None = []

    def add(self, cells: pa.ChunkedArray, lines: NDArray[np.int64]) -> None:
        if not self._started:
            self._start(cells, lines)
        self.empty = self.empty and blank_to_null(cells).null_count == len(cells)
        for trial in self.trials:
            trial.add(cells, lines)
        self.trials = [trial for trial in self.trials if trial.possible]
        if self.text is not None and (self.empty or self.trial() is None):
            self.text.append(cells)
        else:
            self.text = None

    def _start(self, cells: pa.ChunkedArray, lines: NDArray[np.int64]) -> None:
        """A glance at the first few cells rules out most kinds and ways, which saves parsing in them."""
        self._started = True
        if self.kind is not None:
            self.trials = [] if self.kind == "text" else [Trial(self.kind, fixed=True)]
            return
        first = cells.slice(0, GLANCE)
        if first.null_count == GLANCE:
            first, lines = cells.drop_null().slice(0, GLANCE), lines[as_mask(cells.is_valid())]
        glance = first.to_pylist()
        words = [cell[:100] for cell in dict.fromkeys(glance) if not is_gap(cell)]
        self.empty = not words
        for kind, notation in NOTATIONS.items():
            if all(map(notation.outline.search, words)):
                self.trials.append(Trial(kind, fixed=False))
                self.trials[-1].rule_out(glance, lines)

    def trial(self) -> Trial | None:
        """The trial of the column's kind, or None for text."""
        if self.kind is not None or self.empty:
            return next(iter(self.trials), None)
        for trial in self.trials:
            if not trial.holds_codes and any(each.hits or each.misses for each in trial.readings):
                return trial
        return None

    def forget(self) -> None:
        """Let go of the cells and values that have been kept."""
        self.text = None
        for trial in self.trials:
            for reading in trial.readings:
                reading.kept = []

    def whole(self) -> Any:
        """All of the column, from what has been kept. None if its cells must be read again."""
        if self.reading is None:
            return self.convert(joined(self.text)) if self.text else None
        return None if self.reading.misses else _for_pandas(self.reading.kept, self.reading.type())

    def convert(self, cells: pa.ChunkedArray) -> Any:
        """The cells as pandas would hold them. Those that can't be read stay as they are, among objects."""
        if self.reading is None:
            # A model that was fitted on this text may know " " as a level.
            return _for_pandas([cells if self.kind == "text" else blank_to_null(cells)], pa.string())
        values = self.reading.values(cells)
        column = _for_pandas([values], self.reading.type())
        if len(misses := unread(cells, values)):
            column = pd.Series(column).astype(object)
            column.iloc[misses] = cells.take(misses).to_pylist()
        return column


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
    # Among objects, Arrow marks a gap with None and pandas.read_csv with NaN. Encoders tell the two apart.
    return series.mask(series.isna(), np.nan) if values.null_count else series
