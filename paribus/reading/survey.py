"""Try each way of reading a column on all of its cells, a block at a time."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from paribus.reading.blocks import as_mask
from paribus.reading.dates import common_zone, has_order, parse_dates
from paribus.reading.numbers import (
    are_gap_words,
    has_codes,
    has_fractions,
    has_marks,
    is_gap,
    parse_booleans,
    parse_numbers,
)
from paribus.reading.options import Kind

# A cell, after the number of its line.
Example = tuple[int, str]


@dataclass(frozen=True)
class Notation:
    """How cells of one kind can be written."""

    parse: Callable[[pa.ChunkedArray, object], pa.ChunkedArray]
    ways: tuple[object, ...]  # The decimal mark, or `day_first`.
    outline: re.Pattern[str]  # Rules most other cells out, far quicker than parsing does.
    way_matters: Callable[[pa.ChunkedArray], bool] = bool  # If not, the cells are parsed only once.
    signs_against: dict[object, re.Pattern[str]] = field(default_factory=dict)  # Saves trying a way.


NOTATIONS: dict[Kind, Notation] = {
    "number": Notation(
        parse_numbers,
        (".", ","),
        re.compile(r"(?i)^\W*(\d[\d\We]*|inf|infinity)\s*$"),
        has_marks,
        {",": re.compile(r"\.(?!\d{3}(?!\d))|^\W*0\."), ".": re.compile(r",\d\s*$|,\d\d\s*$|^\W*0,")},
    ),
    "boolean": Notation(parse_booleans, (None,), re.compile(r"(?i)^(true|false)$")),
    "date": Notation(
        parse_dates,
        (True, False),
        re.compile(r"(?i)\d\W.*\W\d|\d\W*[a-z]{3}|[a-z]{3}\W+\d\d?\D+\d|\d[a-z]{2}\W"),
        has_order,
        {
            True: re.compile(r"^\d\d?[-/.](1[3-9]|[23]\d)[-/.]"),
            False: re.compile(r"^(1[3-9]|[23]\d)[-/.]\d"),
        },
    ),
}


def unread(cells: pa.ChunkedArray, values: pa.ChunkedArray) -> NDArray[np.intp]:
    """Positions of the cells that gave no value, though they are not gaps."""
    if values.null_count == cells.null_count:
        return np.empty(0, dtype=np.intp)
    lost = np.flatnonzero(as_mask(pc.and_(values.is_null(), cells.is_valid())))
    return lost[~as_mask(are_gap_words(cells.take(lost)))]


@dataclass(eq=False, slots=True)
class Reading:
    """How one way of reading a column has fared so far."""

    notation: Notation
    way: object
    hits: int = 0
    misses: int = 0
    first_miss: Example | None = None
    gaps: bool = False
    types: set[pa.DataType] = field(default_factory=set)
    kept: list[pa.ChunkedArray] = field(default_factory=list)  # The values of each block.

    def values(self, cells: pa.ChunkedArray) -> pa.ChunkedArray:
        if cells.null_count == len(cells):
            return pa.chunked_array([pa.nulls(len(cells))])
        return self.notation.parse(cells, self.way)

    def add(self, cells: pa.ChunkedArray, values: pa.ChunkedArray, lines: NDArray[np.int64]) -> None:
        self.kept.append(values)
        misses = unread(cells, values)
        if len(misses) and not self.misses:
            self.first_miss = int(lines[misses[0]]), cells[int(misses[0])].as_py()
        self.misses += len(misses)
        self.hits += len(values) - values.null_count
        self.gaps |= values.null_count > 0
        if values.null_count < len(values):
            self.types.add(values.type)

    def type(self) -> pa.DataType:
        """The one type that holds the values of every block."""
        if self.notation.parse is parse_dates:
            return pa.timestamp("us", common_zone({seen.tz for seen in self.types}))
        if self.notation.parse is parse_booleans:
            return pa.bool_()
        return pa.int64() if self.types == {pa.int64()} and not self.gaps else pa.float64()


class Trial:
    """Whether a column can be of one kind, and written in which way.

    If the kind is `fixed`, misses are counted. If not, a way is given up at its first miss.
    """

    def __init__(self, kind: Kind, fixed: bool) -> None:
        self.kind = kind
        self.fixed = fixed
        self.readings = [Reading(NOTATIONS[kind], way) for way in NOTATIONS[kind].ways]
        self.possible = True  # Every cell is of this kind, in one way or another.
        self.differs: Example | None = None  # The first cell that two ways read differently.
        self._codes = self._fractions = False

    @property
    def holds_codes(self) -> bool:
        return self._codes and not self._fractions

    def rule_out(self, first: list[str | None], lines: NDArray[np.int64]) -> None:
        """Give up a way that one of the first cells plainly speaks against."""
        for reading in self.readings:
            sign = reading.notation.signs_against.get(reading.way)
            if sign and (cell := next(filter(sign.search, filter(None, first)), None)) and not is_gap(cell):
                reading.misses, reading.first_miss = 1, (int(lines[first.index(cell)]), cell)
                return

    def add(self, cells: pa.ChunkedArray, lines: NDArray[np.int64]) -> None:
        tried = self._live()
        alike = len(tried) == 2 and not tried[0].notation.way_matters(cells)
        values = [tried[0].values(cells)] * 2 if alike else [reading.values(cells) for reading in tried]
        for reading, its_values in zip(tried, values, strict=True):
            reading.add(cells, its_values, lines)
        live = self._live()
        if not live:
            values += [reading.values(cells) for reading in self.readings if reading not in tried]
            self.possible = not len(reduce(np.intersect1d, [unread(cells, each) for each in values]))
        elif self.kind == "number" and not self.fixed and not self._fractions:
            self._fractions = has_fractions(numbers := live[0].kept[-1])
            self._codes = self._codes or (not self._fractions and has_codes(cells, numbers))
        if len(live) == 2 and not alike and self.differs is None:
            self.differs = _first_difference(values[0], values[1], cells, lines)

    def _live(self) -> list[Reading]:
        return [reading for reading in self.readings if self.fixed or not reading.misses]


def _first_difference(
    first: pa.ChunkedArray, second: pa.ChunkedArray, cells: pa.ChunkedArray, lines: NDArray[np.int64]
) -> Example | None:
    if first.type != second.type:
        common = pa.timestamp("us") if pa.types.is_timestamp(first.type) else pa.float64()
        first, second = first.cast(common, safe=False), second.cast(common, safe=False)
    position = pc.index(pc.not_equal(first, second), True).as_py()
    return None if position < 0 else (int(lines[position]), cells[position].as_py())
