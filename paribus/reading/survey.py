"""Try each way of reading a column on all of its cells, a block at a time."""

import re
from collections import Counter
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from paribus.reading import numbers
from paribus.reading.blocks import as_mask
from paribus.reading.dates import common_zone, has_order, parse_dates, short_years
from paribus.reading.options import Kind

# A cell, after the number of its line.
Example = tuple[int, str]
# The decimal marks, and the values of `day_first`.
WAYS: dict[Kind, tuple[object, ...]] = {"number": (".", ","), "boolean": (None,), "date": (True, False)}
# A column with more distinct values than this is not a short list of levels.
MAX_LEVELS = 10
MAX_STRAY_WORDS = 5
MAX_STRAY_SHARE = 0.05

_PARSERS = {"number": numbers.parse_numbers, "boolean": numbers.parse_booleans, "date": parse_dates}
_CODE = re.compile(r"[A-Za-z]+-?\d+\w*|\d+[A-Za-z]")
# Units that change the scale, so that a number without one can't be taken to have it.
_SCALE = re.compile(r"(?i)[%‰]|\W*(k|m|b|mn|bn|mio|mrd|tsd|thousand|million|billion|lakh|crore)\.?")


def unread(cells: pa.ChunkedArray, values: pa.ChunkedArray) -> NDArray[np.intp]:
    """Positions of the cells that gave no value, though they are not missing."""
    if values.null_count == cells.null_count:
        return np.empty(0, dtype=np.intp)
    lost = np.flatnonzero(as_mask(pc.and_(values.is_null(), cells.is_valid())))
    return lost[~as_mask(numbers.are_missing(cells.take(lost)))]


@dataclass(eq=False, slots=True)
class Tally:
    """How one way has fared so far. A miss is a cell that only the other way reads."""

    way: object
    hits: int = 0
    misses: int = 0
    first_miss: Example | None = None
    total: float = 0
    types: set[pa.DataType] = field(default_factory=set)
    kept: list[pa.ChunkedArray] = field(default_factory=list)  # The values of each block.

    def add(self, values: pa.ChunkedArray) -> None:
        self.kept.append(values)
        self.hits += len(values) - values.null_count
        if values.null_count < len(values):
            self.types.add(values.type)
            if values.type in (pa.int64(), pa.float64()):
                self.total += pc.sum(values).as_py()


class Trial:
    """Whether a column can be of one kind, and written in which way.

    Unless the kind is `fixed`, a way is given up at its first miss. A stray is a cell that no way reads.
    """

    def __init__(self, kind: Kind, stated: object, fixed: bool) -> None:
        self.kind, self.fixed = kind, fixed
        self.tallies = [Tally(way) for way in WAYS[kind] if stated in (None, way)]
        self.rows = 0
        self.differs: Example | None = None  # The first cell that two ways read differently.
        self.strays: Counter[str] = Counter()
        self.stray_lines: dict[int, str] = {}  # Only the first ones.
        self.units: dict[str, Example] = {}  # "" stands for a number without one.
        self.short_years: set[int] = set()
        self._levels: set[object] = set()
        self._codes = self._fractions = False

    def parse(self, cells: pa.ChunkedArray, way: object) -> pa.ChunkedArray:
        if cells.type != pa.string():
            return cells
        if cells.null_count == len(cells):
            return pa.chunked_array([pa.nulls(len(cells))])
        if self.kind == "number" and (plain := numbers.plain_numbers(cells, way)) is not None:
            return plain
        return _PARSERS[self.kind](numbers.split_units(cells)[0] if self.kind == "number" else cells, way)

    def add(self, cells: pa.ChunkedArray, lines: NDArray[np.int64]) -> None:
        self.rows += len(cells)
        live = [tally for tally in self.tallies if self.fixed or not tally.misses] or self.tallies[:1]
        values = [self.parse(cells, live[0].way)]
        if len(live) == 2:
            alike = values[0].type == pa.int64() and self.kind == "number" and not numbers.has_marks(cells)
            alike = alike or (self.kind == "date" and not has_order(cells))
            values.append(values[0] if alike else self.parse(cells, live[1].way))
            self.differs = self.differs or (None if alike else _first_difference(*values, cells, lines))
        for tally, own in zip(live, values, strict=True):
            tally.add(own)
            if len(lost := unread(cells, own)):
                self._count_unread(tally, cells.take(lost), lines[lost], strays_too=tally is live[0])
        best = min(values, key=lambda own: own.null_count)
        if cells.type == pa.string() and best.null_count < len(best):
            self._describe(cells, best, lines)

    def _count_unread(
        self, tally: Tally, cells: pa.ChunkedArray, lines: NDArray[np.int64], strays_too: bool
    ) -> None:
        other = WAYS[self.kind][WAYS[self.kind].index(tally.way) - 1]
        missed = as_mask(self.parse(cells, other).is_valid())
        if missed.any():
            tally.misses += int(missed.sum())
            tally.first_miss = tally.first_miss or _example(cells, lines, int(missed.argmax()))
        if strays_too and not missed.all():
            strays = pc.utf8_trim_whitespace(cells.filter(~missed)).to_pylist()
            self.strays.update([""] * len(strays) if self.fixed else strays)
            if len(self.stray_lines) < 1000:
                self.stray_lines.update(zip(lines[~missed][:1000].tolist(), strays, strict=False))

    def _describe(self, cells: pa.ChunkedArray, values: pa.ChunkedArray, lines: NDArray[np.int64]) -> None:
        if len(self._levels) <= MAX_LEVELS:
            self._levels.update(pc.unique(cells.filter(values.is_valid()))[: MAX_LEVELS + 1].to_pylist())
        if self.kind == "date":
            self.short_years |= short_years(cells, values)
        elif self.kind == "number":
            self._fractions = self._fractions or numbers.has_fractions(values)
            self._codes = self._codes or (not self._fractions and numbers.has_codes(cells, values))
            if not numbers.has_symbols(cells):
                if "" not in self.units and (at := pc.index(values.cast(pa.bool_()), True).as_py()) >= 0:
                    self.units[""] = _example(cells, lines, at)
                return
            # Zero is the same in every unit, so it need not have one.
            units = numbers.split_units(cells)[1]
            units = pc.if_else(pc.or_(values.cast(pa.bool_()), units.is_valid()), units.fill_null(""), None)
            for unit in pc.unique(units).drop_null()[:MAX_LEVELS].to_pylist():
                self.units.setdefault(unit, _example(cells, lines, pc.index(units, unit).as_py()))

    @property
    def unit(self) -> str | None:
        """The unit that all numbers share, which may be "". None if they differ."""
        written = [unit for unit in self.units if unit]
        if len({unit.removesuffix("s") for unit in written}) > 1:  # 1 year, 2 years
            return None
        if written and "" in self.units:
            is_word = written[0].isalpha() and len(self._levels) <= MAX_LEVELS  # 2, 4, 5 plus
            return None if is_word or _SCALE.fullmatch(written[0]) else written[0]
        return written[0] if written else ""

    def is_hopeless(self) -> bool:
        many = len(self.strays) > MAX_STRAY_WORDS and self.strays.total() > MAX_STRAY_SHARE * self.rows
        return (many and self.rows > 1000) or len(self.units) > MAX_LEVELS

    def holds(self) -> bool:
        """Whether the column is of this kind. A word among a few whole numbers is a level: 2, 4, more."""
        hits, strays = max(tally.hits for tally in self.tallies), self.strays.total()
        if not (hits or self.tallies[0].misses) or (self._codes and not self._fractions):
            return False
        few = strays <= MAX_STRAY_SHARE * hits or (strays == 1 and hits > 2)
        varied = len(self._levels) > MAX_LEVELS
        measured = self._fractions or any(self.units) or self.kind == "date"
        if re.search(r"\d", "".join(self.strays)):
            return few and (measured or (varied and not any(map(_CODE.fullmatch, self.strays))))
        return few or (len(self.strays) <= MAX_STRAY_WORDS and (varied or (measured and hits > strays)))

    def type(self, tally: Tally) -> pa.DataType:
        """The one type that holds the values of every block."""
        if self.kind == "date":
            return pa.timestamp("us", common_zone({seen.tz for seen in tally.types}))
        if self.kind == "boolean":
            return pa.bool_()
        return pa.int64() if tally.types == {pa.int64()} and tally.hits == self.rows else pa.float64()


def _example(cells: pa.ChunkedArray, lines: NDArray[np.int64], at: int) -> Example:
    return int(lines[at]), cells[at].as_py()


def _first_difference(
    first: pa.ChunkedArray, second: pa.ChunkedArray, cells: pa.ChunkedArray, lines: NDArray[np.int64]
) -> Example | None:
    if len(first) in (first.null_count, second.null_count):
        return None
    if first.type != second.type:
        common = pa.timestamp("us") if pa.types.is_timestamp(first.type) else pa.float64()
        first, second = first.cast(common, safe=False), second.cast(common, safe=False)
    at = pc.index(pc.not_equal(first, second), True).as_py()
    return None if at < 0 else _example(cells, lines, at)
