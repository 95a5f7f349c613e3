"""Decide what each column holds, from all of its cells and from the other columns."""

from collections.abc import Sequence
from dataclasses import dataclass

import pyarrow as pa

from paribus.explain_core.utils.errors import ParibusError
from paribus.reading.blocks import Cells
from paribus.reading.columns import Column
from paribus.reading.options import Kind, ReadOptions, option
from paribus.reading.survey import Reading, Trial

_DESCRIPTIONS: dict[object, str] = {
    ".": "a decimal point",
    ",": "a decimal comma",
    True: "the day first",
    False: "the month first",
}
_OPTION_NAMES: dict[Kind, str] = {"number": "decimal", "date": "day_first"}


def choose_readings(columns: Sequence[Column], cells: Cells, options: ReadOptions) -> None:
    """Give each column the way to read it, unless it is text."""
    trials = [column.trial() for column in columns]
    written = [trial for at, trial in enumerate(trials) if trial and at not in cells.stored_numbers]
    shown = {
        best[0].way for trial in written if len(best := _best(trial.readings)) == 1 and not best[0].misses
    }
    habits = _Habits(shown, cells, options)
    for at, (column, trial) in enumerate(zip(columns, trials, strict=True)):
        if trial:
            column.reading = habits.choose(trial, column.name, stored=at in cells.stored_numbers)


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
