"""Decide how each column is read, from all of its cells and from the other columns, with notes."""

import math
import re
from collections.abc import Iterator, Sequence

import pyarrow as pa

from paribus.explain_core.utils.errors import listing
from paribus.explain_core.utils.formatting import count
from paribus.reading.columns import FileColumn
from paribus.reading.dates import place_years
from paribus.reading.notes import Fix, Note, ReadError
from paribus.reading.sources import Source
from paribus.reading.survey import WAYS, Trial

_WORDS = {".": "a decimal point", ",": "a decimal comma", True: "the day first", False: "the month first"}
# Currencies whose amounts are written with a decimal point nearly everywhere.
_WITH_POINT = re.compile(r"(US)?\$|[£¥₹]|USD|GBP")


def choose_ways(columns: Sequence[FileColumn], source: Source, separator: str | None = None) -> None:
    """Leave each column's trial with one way, or drop the trial if the column is text."""
    for column in columns:
        column.trial = column.trial if column.trial and column.trial.holds() else None
    trials = [(column, column.trial) for column in columns if column.trial]
    # The ways that some column leaves no doubt about.
    shown = {trial.ways[0] for _, trial in trials if trial.proof and not trial.conflict}
    for column, trial in trials:
        if trial.unit is None:
            lines = dict(list(trial.units.values())[:2])
            cells = " and ".join(f"{cell!r} on {source.place(line)}" for line, cell in lines.items())
            text = f"Column {column.name!r} has more than one unit, as in {cells}"
            if trial.fixed:
                raise ReadError(f"{text}. Write all its numbers in one unit.", lines=lines)
            source.notes.append(Note(f"{text}, so it is read as text.", (), (column.name,), lines))
        elif trial.conflict and not trial.fixed:
            raise _two_ways(trial, column, source)
        # Next to decimal points, "1,2" is a list.
        is_list = trial.proof and trial.ways == [","] and "." in shown and separator == ","
        if trial.unit is None or (is_list and not (trial.fixed or trial.unit)):
            column.trial = None
            continue
        if len(trial.ways) == 2 and trial.differs:
            line, cell = trial.differs
            if len(likely := _likely_ways(trial, cell, shown, separator)) != 1:
                text = f"{cell!r} in column {column.name!r}, {source.place(line)}, can be read in two ways."
                raise ReadError(text, *(_fix(trial, cell, way) for way in trial.ways), lines={line: text})
            trial.ways = likely
        source.notes.extend(_settle(trial, column, source))


def _two_ways(trial: Trial, column: FileColumn, source: Source) -> ReadError:
    cells = {way: trial.conflict if way in trial.ways else trial.proof for way in WAYS[trial.kind]}
    misses = [(*cell, _WORDS[way]) for way, cell in cells.items() if cell]
    faults = {
        line: f"{cell!r} on {source.place(line)} can't be read with {way}" for line, cell, way in misses
    }
    text = f"In column {column.name!r}, {', and '.join(faults.values())}. Write all in one way."
    return ReadError(text, column.as_text, lines=faults)


def _likely_ways(trial: Trial, cell: str, shown: set[object], separator: str | None) -> list[object]:
    # Decimal commas go with semicolons as a rule, so elsewhere 1.234 is what it seems. 1.234 € may not be.
    customary = "." in cell and separator != ";" and not re.search("€|EUR|kr|zł|Kč|₺|TL|R\\$", cell)
    has_point = customary or _WITH_POINT.fullmatch(trial.unit or "")
    if (has_point and "," not in shown) or (customary and separator == ","):
        shown = shown | {"."}
    return [way for way in trial.ways if way in shown]


def _fix(trial: Trial, cell: str, way: object) -> Fix:
    value = trial.parse(pa.chunked_array([[cell]]), way)[0][0].as_py()
    if trial.kind == "date":
        return Fix("day_first", way, f"read it as {value.day} {value:%B %Y}")
    return Fix("decimal", way, f"read it as {value}")


def _settle(trial: Trial, column: FileColumn, source: Source) -> Iterator[Note]:
    """Set the column's scale and century, with a note for each thing that the caller did not state."""
    name, about, options = repr(column.name), (column.name,), source.options
    if trial.unit == "%" and options.get("percent"):
        trial.divisor = 100 if options["percent"] == "fraction" else 1
    elif trial.unit == "%":
        fix = Fix("percent", "fraction", "read it as 0.089")
        yield Note(f"Column {name} holds percentages, and 8.9% is read as 8.9.", (fix,), about)
    elif trial.unit:
        yield Note(f"Column {name} is read as numbers in {trial.unit!r}.", (column.as_text,), about)
    if trial.strays and not trial.fixed:
        cells, first = count(trial.strays.total(), "cell"), min(trial.stray_lines)
        text = f"In column {name}, {listing(trial.strays, most=5)} is read as missing"
        text += f" ({cells}, from {source.place(first)})."
        yield Note(text, (column.as_text,), about, trial.stray_lines)
    if trial.short_years:
        years = place_years(trial.short_years)
        trial.first_year = options.get("first_year") or years[0]
        if not options.get("first_year"):
            text = f"The two-digit years in column {name} are read as {years[0]} to {years[-1]}."
            other = years[0] + (100 if years[0] < 2000 else -100)
            yield Note(text, (Fix("first_year", other, f"count from {other}"),), about)


def is_sums(columns: Sequence[FileColumn], last: Sequence[str]) -> bool:
    """Whether the last row holds the sums of the others, as a spreadsheet's AutoSum writes them."""
    trials = [column.trial for column in columns if column.trial]
    numbers = [(one, value) for one in trials if (value := one.last.get(one.ways[0])) is not None]
    sums = 0
    for trial, value in numbers:
        rows, rest = trial.hits - 1, trial.totals[trial.ways[0]] - value
        # Cells may be rounded for display. In a few rows, only an exact sum is a sign.
        if rows > 2 and math.isclose(value, rest, rel_tol=1e-3 if rows > 20 else 1e-9):
            # One count of 1 after another, or a short run of small counts, adds up by chance.
            sums += abs(value) > 1 and (rows > 20 or abs(value) > 20 or value % 1 > 0)
    is_full = all(map(str.strip, last)) and len(numbers) < len(last)
    return sums > 1 or (sums == 1 and len(numbers) < 3 and not is_full)
