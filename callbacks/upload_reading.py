"""An upload as it was read, with all its faulty lines at once, or why it could not be."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from paribus.baselines.choices import why_left_out
from paribus.baselines.slips import slips
from paribus.explain_core.utils.caching import lazy
from paribus.explain_core.utils.errors import listing
from paribus.reading.notes import MAX_FAULTS, Note, ReadError

#: The reader stops at one kind of fault: lines of another width, a row of units, or a row of totals.
_MAX_ATTEMPTS = 5
_MAX_SLIPS = 10


@dataclass(frozen=True, eq=False)
class Reading:
    #: Without the faulty lines, and with names as text. None if there is an `error`.
    table: pd.DataFrame | None
    notes: list[Note] = field(default_factory=list)
    #: What is wrong with each line that the table can do without.
    faults: Mapping[int, str] = field(default_factory=dict)
    #: The words that were taken out of columns that are said to hold numbers, dates or truth values.
    strays: Mapping[str, list[str]] = field(default_factory=dict)
    error: Note | None = None

    @lazy
    def reasons(self) -> dict[str, str]:
        """Why the models would not read some columns."""
        columns = () if self.table is None else self.table.items()
        return {str(name): why for name, values in columns if (why := why_left_out(values))}

    @lazy
    def doubts(self) -> list[Note]:
        """Likely typos in the cells."""
        columns = () if self.table is None else self.table.items()
        found = [Note(text) for name, values in columns if name not in self.reasons for text in slips(values)]
        return found[:_MAX_SLIPS]


def read_upload(read: Callable[..., pd.DataFrame], options: dict[str, Any]) -> Reading:
    """`read` takes the reader's options. It is called again without the lines that it refuses."""
    faults: dict[int, str] = {}
    attempts = 0
    while True:
        notes: list[Note] = []
        skip = {"skip": [*options.get("skip", ()), *faults]} if faults else {}
        try:
            table = read(on_note=notes.append, **options | skip).rename(columns=str)
        except ReadError as error:
            attempts, lines = attempts + 1, error.note.lines
            is_of_lines = (
                all(fix.option == "skip" for fix in error.note.fixes) and 0 < len(lines) < MAX_FAULTS
            )
            if not is_of_lines or lines.keys() & faults.keys() or attempts == _MAX_ATTEMPTS:
                return Reading(None, error=error.note)
            faults |= lines
        else:
            strays = _empty_strays(table, options.get("kinds", {}))
            for name, words in strays.items():
                notes.append(Note(f"In column {name!r}, {listing(words, most=5)} is read as missing."))
            return Reading(table, notes, dict(sorted(faults.items())), strays)


def _empty_strays(table: pd.DataFrame, kinds: Mapping[str, str]) -> dict[str, list[str]]:
    """The reader keeps a word in a column that is said to hold numbers, which would make all of it text."""
    found = {}
    for name, kind in kinds.items():
        if kind != "text" and name in table and table[name].dtype == object:
            strays = table[name].map(lambda cell: isinstance(cell, str)).astype(bool)
            if strays.any():
                found[name] = table[name][strays].unique().tolist()
                table[name] = table[name].mask(strays).infer_objects()
    return found
