"""Decide what each column holds, from all of its cells and from the other columns, and convert it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from paribus.explain_core.errors import ParibusError
from paribus.reading.blocks import Cells
from paribus.reading.numbers import is_gap
from paribus.reading.options import Kind, ReadOptions, option
from paribus.reading.survey import GLANCE, NOTATIONS, Reading, Trial, unread

_DESCRIPTIONS: dict[object, str] = {
    ".": "a decimal point",
    ",": "a decimal comma",
    True: "the day first",
    False: "the month first",
}
_OPTION_NAMES: dict[Kind, str] = {"number": "decimal", "date": "day_first"}


class Column:
    """A column that is being surveyed. `kind` is what the caller says it holds, if they do."""

    def __init__(self, name: str, kind: Kind | None) -> None:
        self.name = name
        self.kind = kind
        self.empty = True
        self.trials = [Trial(each, fixed=kind is not None) for each in NOTATIONS if kind in (None, each)]

    def add(self, cells: pa.ChunkedArray, lines: NDArray[np.int64]) -> None:
        self.empty &= cells.null_count == len(cells)
        first = zip(lines[:GLANCE].tolist(), cells[:GLANCE].to_pylist(), strict=True)
        glance = [(line, cell) for line, cell in first if not is_gap(cell)]
        for trial in self.trials:
            trial.add(cells, lines, glance)
        self.trials = [trial for trial in self.trials if trial.possible]

    def trial(self) -> Trial | None:
        """The trial of the column's kind, or None for text."""
        if self.kind is not None or self.empty:
            return next(iter(self.trials), None)
        fits = (trial for trial in self.trials if any(each.hits or each.misses for each in trial.readings))
        return next((trial for trial in fits if not trial.holds_codes), None)


def choose_readings(columns: Sequence[Column], cells: Cells, options: ReadOptions) -> list[Reading | None]:
    """For each column, the way to read it, or None to keep it as text."""
    trials = [column.trial() for column in columns]
    written = [trial for at, trial in enumerate(trials) if trial and at not in cells.stored_numbers]
    shown = {
        best[0].way for trial in written if len(best := _best(trial.readings)) == 1 and not best[0].misses
    }
    habits = _Habits(shown, cells, options)
    return [
        habits.choose(trial, column.name, stored=at in cells.stored_numbers) if trial else None
        for at, (column, trial) in enumerate(zip(columns, trials, strict=True))
    ]


def _best(readings: list[Reading]) -> list[Reading]:
    fewest = min(reading.misses for reading in readings)
    return [reading for reading in readings if reading.misses == fewest]


@dataclass(frozen=True)
class _Habits:
    """How a file writes numbers and dates. `shown` has the ways that some column leaves no doubt about."""

    shown: set[object]
    cells: Cells
    options: ReadOptions

    def choose(self, trial: Trial, name: str, stored: bool) -> Reading | None:
        stated = self.options.get(_OPTION_NAMES.get(trial.kind, ""))
        if trial.kind == "number" and stored:
            stated = "."
        allowed = [reading for reading in trial.readings if stated in (None, reading.way)]
        best = _best(allowed)
        if not trial.fixed:
            if best[0].misses:
                raise self._mixed(trial, allowed, name)
            if best[0].way == "," and stated is None and "." in self.shown and self.cells.separator == ",":
                return None  # Next to decimal points, "1,2" is a list.
        if len(best) == 1 or trial.differs is None:
            return best[0]
        ways = self._likely(trial)
        likely = [reading for reading in best if reading.way in ways]
        if len(likely) != 1:
            raise self._ambiguous(trial, name)
        return likely[0]

    def _likely(self, trial: Trial) -> set[object]:
        """The ways that other columns, or the format's custom, speak for."""
        assert trial.differs is not None
        # Decimal commas go with semicolons as a rule, so elsewhere 1.234 is what it seems.
        customary = "." in trial.differs[1] and self.cells.separator != ";"
        if trial.kind == "number" and customary and ("," not in self.shown or self.cells.separator == ","):
            return self.shown | {"."}
        return self.shown

    def _ambiguous(self, trial: Trial, name: str) -> ParibusError:
        assert trial.differs is not None
        line, cell = trial.differs
        choices = []
        for reading in trial.readings:
            value = reading.values(pa.chunked_array([[cell]]))[0].as_py()
            meaning = f"{value.day} {value:%B %Y}" if trial.kind == "date" else value
            choices.append(f"{option(_OPTION_NAMES[trial.kind], reading.way)} for {meaning}")
        return ParibusError(
            f"{cell!r} in column {name!r}, {self.cells.unit} {line}, can be read in two ways. "
            f"Give {' or '.join(choices)}."
        )

    def _mixed(self, trial: Trial, readings: list[Reading], name: str) -> ParibusError:
        faults = [
            f"{miss[1]!r} on {self.cells.unit} {miss[0]} can't be read with {_DESCRIPTIONS[reading.way]}"
            for reading in readings
            if (miss := reading.first_miss)
        ]
        return ParibusError(
            f"In column {name!r}, {', and '.join(faults)}. Write all its {trial.kind}s in one way, "
            f"or keep them as they are with {option('text', [name])}."
        )


def convert(cells: pa.ChunkedArray, reading: Reading | None) -> "pd.Series":
    """The column as pandas would hold it. Cells that can't be read stay as they are, among objects."""
    if reading is None:
        return _series(cells)
    values = reading.values(cells)
    series = _series(values.cast(reading.type(), safe=False))
    misses = unread(cells, values)
    if len(misses):
        series = series.astype(object)
        series.iloc[misses] = cells.take(misses).to_pylist()
    return series


def _series(values: pa.ChunkedArray) -> "pd.Series":
    series: pd.Series = values.to_pandas()
    # Among objects, Arrow marks a gap with None and pandas.read_csv with NaN. Encoders tell the two apart.
    return series.mask(series.isna(), np.nan) if series.dtype == object and values.null_count else series
