"""Decide how each column is read, from all of its cells and from the other columns, with notes."""

import math
import re
from collections.abc import Iterator, Sequence

import pyarrow as pa

from paribus.explain_core.utils.errors import listing
from paribus.explain_core.utils.formatting import count
from paribus.reading.blocks import Grid
from paribus.reading.columns import FileColumn
from paribus.reading.dates import place_years
from paribus.reading.notes import Fix, Note, ReadError
from paribus.reading.sources import Source
from paribus.reading.survey import Tally, Trial

_WAYS = {".": "a decimal point", ",": "a decimal comma", True: "the day first", False: "the month first"}
# Currencies whose amounts are written with a decimal point nearly everywhere.
_WITH_POINT = re.compile(r"(US)?\$|[£¥₹]|USD|GBP")


def choose_ways(columns: Sequence[FileColumn], grid: Grid, source: Source) -> None:
    """Give each column that is not text its trial, and the tally of the way to read it."""
    trials = [(column, trial) for column in columns if (trial := column.best_trial())]
    # The ways that some column leaves no doubt about.
    doubted = (_best(trial) for _, trial in trials if len(trial.tallies) == 2)
    shown = {best[0].way for best in doubted if len(best) == 1 and not best[0].misses}
    for column, trial in trials:
        if trial.unit is None:
            lines = dict(list(trial.units.values())[:2])
            cells = " and ".join(f"{cell!r} on {grid.unit} {line}" for line, cell in lines.items())
            text = f"Column {column.name!r} has more than one unit, as in {cells}"
            if trial.fixed:
                raise ReadError(f"{text}. Write all its numbers in one unit.", lines=lines)
            source.notes.append(Note(f"{text}, so it is read as text.", (), (column.name,), lines))
        elif tally := _choose(trial, column, shown, grid):
            column.trial, column.tally = trial, tally
            source.notes.extend(_settle(trial, column, grid, source))


def _best(trial: Trial) -> list[Tally]:
    fewest = min(tally.misses for tally in trial.tallies)
    return [tally for tally in trial.tallies if tally.misses == fewest]


def _as_text(column: FileColumn) -> Fix:
    return Fix("text", [column.name], "keep it as written")


def _choose(trial: Trial, column: FileColumn, shown: set[object], grid: Grid) -> Tally | None:
    best = _best(trial)
    if best[0].misses and not trial.fixed:
        misses = [(*tally.first_miss, _WAYS[tally.way]) for tally in trial.tallies if tally.first_miss]
        faults = {
            line: f"{cell!r} on {grid.unit} {line} can't be read with {way}" for line, cell, way in misses
        }
        text = f"In column {column.name!r}, {', and '.join(faults.values())}. Write all in one way."
        raise ReadError(text, _as_text(column), lines=faults)
    if len(best) == 1 or trial.differs is None:
        # Next to decimal points, "1,2" is a list.
        is_list = best[0].way == "," and len(trial.tallies) == 2 and "." in shown and grid.separator == ","
        return None if is_list and not (trial.fixed or trial.unit) else best[0]
    line, cell = trial.differs
    # Decimal commas go with semicolons as a rule, so elsewhere 1.234 is what it seems. 1.234 € may not be.
    customary = "." in cell and grid.separator != ";" and not re.search("€|EUR|kr|zł|Kč|₺|TL|R\\$", cell)
    if trial.kind == "number" and customary and ("," not in shown or grid.separator == ","):
        shown = shown | {"."}
    elif _WITH_POINT.fullmatch(trial.unit or "") and "," not in shown:
        shown = {"."}
    if len(likely := [tally for tally in best if tally.way in shown]) == 1:
        return likely[0]
    fixes = []
    for tally in trial.tallies:
        value = trial.parse(pa.chunked_array([[cell]]), tally.way)[0].as_py()
        meaning = f"{value.day} {value:%B %Y}" if trial.kind == "date" else value
        fixes.append(
            Fix("day_first" if trial.kind == "date" else "decimal", tally.way, f"read it as {meaning}")
        )
    text = f"{cell!r} in column {column.name!r}, {grid.unit} {line}, can be read in two ways."
    raise ReadError(text, *fixes, lines={line: text})


def _settle(trial: Trial, column: FileColumn, grid: Grid, source: Source) -> Iterator[Note]:
    """Set the column's scale and century, with a note for each thing that the caller did not state."""
    name, about, options = repr(column.name), (column.name,), source.options
    if trial.unit == "%" and options.get("percent"):
        column.divisor = 100 if options["percent"] == "fraction" else 1
    elif trial.unit == "%":
        fix = Fix("percent", "fraction", "read it as 0.089")
        yield Note(f"Column {name} holds percentages, and 8.9% is read as 8.9.", (fix,), about)
    elif trial.unit:
        yield Note(f"Column {name} is read as numbers in {trial.unit!r}.", (_as_text(column),), about)
    if trial.strays and not trial.fixed:
        cells, first = count(trial.strays.total(), "cell"), min(trial.stray_lines)
        text = f"In column {name}, {listing(trial.strays, most=5)} is read as missing"
        text += f" ({cells}, from {grid.unit} {first})."
        yield Note(text, (_as_text(column),), about, trial.stray_lines)
    if trial.short_years:
        years = place_years(trial.short_years)
        column.first_year = options.get("first_year") or years[0]
        if not options.get("first_year"):
            text = f"The two-digit years in column {name} are read as {years[0]} to {years[-1]}."
            other = years[0] + (100 if years[0] < 2000 else -100)
            yield Note(text, (Fix("first_year", other, f"count from {other}"),), about)


def is_sums(columns: Sequence[FileColumn], last: Sequence[str]) -> bool:
    """Whether the last row holds the sums of the others, as a spreadsheet's AutoSum writes them."""
    sums = numbers = 0
    for column, cell in zip(columns, last, strict=True):
        if cell.strip() and column.trial and column.trial.kind == "number":
            value = column.trial.parse(pa.chunked_array([[cell]]), column.tally.way)[0].as_py()
            numbers += value is not None
            # Cells may be rounded for display. In a few rows, only an exact sum is a sign.
            rows, rest = column.tally.hits - 1, column.tally.total - (value or 0)
            if value and rows > 2 and math.isclose(value, rest, rel_tol=1e-3 if rows > 20 else 1e-9):
                # One count of 1 after another, or a short run of small counts, adds up by chance.
                sums += abs(value) > 1 and (rows > 20 or abs(value) > 20 or value % 1 > 0)
    labelled = sum(bool(cell.strip()) for cell in last) - numbers
    is_full = all(map(str.strip, last)) and labelled > 0
    return sums > 1 or (sums == 1 and numbers < 3 and not is_full)
