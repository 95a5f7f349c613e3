"""Try each way of reading a column on all of its cells, a block at a time."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from paribus.reading.blocks import as_mask
from paribus.reading.dates import common_zone, parse_dates
from paribus.reading.numbers import has_codes, has_fractions, is_gap_word, parse_booleans, parse_numbers
from paribus.reading.options import Kind

# A cell, after the number of its line.
Example = tuple[int, str]
Parse = Callable[[pa.ChunkedArray, object], pa.ChunkedArray]

# For each kind, its parser and the ways in which it can be written: the decimal mark, or `day_first`.
WAYS: dict[Kind, tuple[Parse, tuple[object, ...]]] = {
    "number": (parse_numbers, (".", ",")),
    "boolean": (parse_booleans, (None,)),
    "date": (parse_dates, (True, False)),
}
# A way that fails on this many first cells is not tried on the others.
GLANCE = 32


def unread(cells: pa.ChunkedArray, values: pa.ChunkedArray) -> NDArray[np.intp]:
    """Positions of the cells that gave no value, though they are not gaps."""
    if values.null_count == cells.null_count:
        return np.empty(0, dtype=np.intp)
    lost = np.flatnonzero(as_mask(pc.and_(values.is_null(), cells.is_valid())))
    return lost[~as_mask(is_gap_word(cells.take(lost)))]


@dataclass
class Reading:
    """How one way of reading a column has fared so far."""

    parse: Parse
    way: object
    hits: int = 0
    misses: int = 0
    first_miss: Example | None = None
    gaps: bool = False
    types: set[pa.DataType] = field(default_factory=set)
    # The latest block and its values, so that a file of one block is parsed once.
    latest: tuple[pa.ChunkedArray, pa.ChunkedArray] | None = None

    def values(self, cells: pa.ChunkedArray) -> pa.ChunkedArray:
        if self.latest is None or self.latest[0] is not cells:
            self.latest = cells, self.parse(cells, self.way)
        return self.latest[1]

    def add(self, cells: pa.ChunkedArray, lines: NDArray[np.int64]) -> None:
        values = self.values(cells)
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
        if self.parse is parse_dates:
            return pa.timestamp("us", common_zone({seen.tz for seen in self.types}))
        if self.parse is parse_booleans:
            return pa.bool_()
        return pa.int64() if self.types == {pa.int64()} and not self.gaps else pa.float64()


class Trial:
    """Whether a column can be of one kind, and written in which way.

    If the kind is `fixed`, misses are counted. If not, a way is given up at its first miss.
    """

    def __init__(self, kind: Kind, fixed: bool) -> None:
        parse, ways = WAYS[kind]
        self.kind = kind
        self.fixed = fixed
        self.readings = [Reading(parse, way) for way in ways]
        self.possible = True  # Every cell is of this kind, in one way or another.
        self.differs: Example | None = None  # The first cell that two ways read differently.
        self._codes = self._fractions = False

    @property
    def holds_codes(self) -> bool:
        return self._codes and not self._fractions

    def add(self, cells: pa.ChunkedArray, lines: NDArray[np.int64]) -> None:
        if not self.fixed:
            glance = cells[:GLANCE]
            for reading in self.readings:
                if not reading.misses:
                    reading.add(glance, lines)
            self.possible = self._any_way_reads(glance)
        if not self.possible:
            return
        live = self._add_to_readings(cells, lines)
        if not live:
            self.possible = self._any_way_reads(cells)
        elif self.kind == "number" and not self._fractions:
            values = live[0].values(cells)
            self._fractions = has_fractions(values)
            self._codes = self._codes or (not self._fractions and has_codes(cells, values))
        if len(live) == 2 and self.differs is None:
            first, second = (reading.values(cells) for reading in live)
            self.differs = _first_difference(first, second, cells, lines)

    def _live(self) -> list[Reading]:
        return [reading for reading in self.readings if self.fixed or not reading.misses]

    def _add_to_readings(self, cells: pa.ChunkedArray, lines: NDArray[np.int64]) -> list[Reading]:
        for reading in self._live():
            reading.add(cells, lines)
        return self._live()

    def _any_way_reads(self, cells: pa.ChunkedArray) -> bool:
        if self._live():
            return True
        misses = [set(unread(cells, reading.values(cells))) for reading in self.readings]
        return not set.intersection(*misses)


def _first_difference(
    first: pa.ChunkedArray, second: pa.ChunkedArray, cells: pa.ChunkedArray, lines: NDArray[np.int64]
) -> Example | None:
    if first.type != second.type:
        common = pa.timestamp("us") if pa.types.is_timestamp(first.type) else pa.float64()
        first, second = first.cast(common, safe=False), second.cast(common, safe=False)
    position = pc.index(pc.not_equal(first, second), True).as_py()
    return None if position < 0 else (int(lines[position]), cells[position].as_py())
