"""Try each way of reading a column on all of its cells, a block at a time."""

import re
from collections import Counter, defaultdict

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from paribus.reading import dates, numbers
from paribus.reading.blocks import Lines, as_mask, packed
from paribus.reading.options import Kind

# A cell, after the number of its line.
Example = tuple[int, str]
# The decimal marks, and the values of `day_first`.
WAYS: dict[Kind, tuple[object, ...]] = {"number": (".", ","), "boolean": (None,), "date": (True, False)}
# A column with more distinct values than this is not a short list of levels.
MAX_LEVELS = 10
MAX_STRAY_WORDS = 5
MAX_STRAY_SHARE = 0.05

# A number whose mark can only be a decimal mark.
_FRACTION = re.compile(r"-?(?=\d+(?P<mark>[.,]))(\d+[.,](\d\d?|\d{4,})|0[.,]\d+)")
_CODE = re.compile(r"[A-Za-z]+-?\d+\w*|\d+[A-Za-z]")
# Units that change the scale, so that a number without one can't be taken to have it.
_SCALE = re.compile(r"(?i)[%‰]|\W*(k|m|b|mn|bn|mio|mrd|tsd|thousand|million|billion|lakh|crore)\.?")


def unread(cells: pa.ChunkedArray, values: pa.ChunkedArray) -> NDArray[np.intp]:
    """Positions of the cells that gave no value, though they are not missing."""
    if values.null_count == cells.null_count:
        return np.empty(0, dtype=np.intp)
    lost = np.flatnonzero(as_mask(pc.and_(values.is_null(), cells.is_valid())))
    return lost[~as_mask(numbers.are_missing(cells.take(lost)))]


class Trial:
    """Whether a column is of one kind, and which of its two `ways` it is written in.

    A way is dropped at the first cell that only the other reads. From then on, a cell that only the dropped
    way reads is a conflict. A stray is a cell that no way reads. A `fixed` kind holds in spite of both.
    """

    def __init__(self, kind: Kind, stated: object, fixed: bool) -> None:
        self.kind, self.fixed = kind, fixed
        self.ways = [way for way in WAYS[kind] if stated in (None, way)]
        self.first_year, self.divisor = dates.FIRST_YEAR, 1
        self.rows = self.hits = 0
        self.proof: Example | None = None  # The cell that decided the way.
        self.conflict: Example | None = None
        self.differs: Example | None = None  # The first cell that the two ways read differently.
        self.strays: Counter[str] = Counter()
        self.stray_lines: dict[int, str] = {}  # Only the first ones.
        self.units: dict[str, Example] = {}  # "" stands for a number without one.
        self.short_years: set[int] = set()
        self.last: dict[object, float | None] = {}  # By way, as are the next two.
        self.totals: defaultdict[object, float] = defaultdict(float)
        self._types: defaultdict[object, set[pa.DataType]] = defaultdict(set)
        self._levels: set[object] = set()
        self._codes = self._fractions = False

    def parse(self, cells: pa.ChunkedArray, way: object) -> numbers.Parsed:
        """The values, which are null where a cell can't be read in this way, and their units if any."""
        if cells.type != pa.string():
            return cells, None
        if self.kind == "number":
            return numbers.parse_numbers(cells, str(way))
        if self.kind == "date":
            return dates.parse_dates(cells, way, self.first_year), None
        return pc.index_in(pc.ascii_lower(cells), pa.array(["false", "true"])).cast(pa.bool_()), None

    def add(self, cells: pa.ChunkedArray, lines: Lines) -> pa.ChunkedArray | None:
        """Returns the values of the cells, unless it is still open how to read them."""
        is_open = len(self.ways) == 2 and self._way_matters(cells) and not self._decide(cells, lines)
        for way in self.ways:
            if is_open or way == self.ways[0]:
                values, units = self.parse(cells, way)
            self._types[way] |= {values.type} if values.null_count < len(values) else set()
            if self.kind == "number":
                self.totals[way] += pc.sum(values).as_py() or 0
                self.last[way] = values[-1].as_py()
        self.rows, self.hits = self.rows + len(cells), self.hits + len(values) - values.null_count
        if len(lost := unread(cells, values)):
            self._count_unread(cells.take(lost), lines[lost])
        if cells.type == pa.string() and values.null_count < len(values):
            self._describe(cells, (values, units), lines)
        return None if is_open or self.short_years or self.fixed else values

    def _way_matters(self, cells: pa.ChunkedArray) -> bool:
        if self.kind == "date":
            return bool(pc.any(pc.match_substring_regex(cells, r"^\D*\d\d?[-/.] ?\d")).as_py())
        return b"." in (text := packed(cells)[0]) or b"," in text

    def _decide(self, cells: pa.ChunkedArray, lines: Lines) -> bool:
        """Drop the way that reads fewer of the cells, unless both read the same ones."""
        first = cells[:8].fill_null("").to_pylist() if self.kind == "number" else []
        marks = {found["mark"]: at for at, cell in enumerate(first) if (found := _FRACTION.fullmatch(cell))}
        if len(marks) == 1:  # Most columns of numbers show it at once.
            way, at = marks.popitem()
        else:
            one, other = (self.parse(cells, way)[0].to_numpy() for way in self.ways)
            lead = pd.isna(other).astype(int) - pd.isna(one)
            if not lead.any():
                if not self.differs and (differ := (one < other) | (one > other)).any():
                    self.differs = _example(cells, lines, differ.argmax())
                return False
            way, at = (self.ways[0], lead.argmax()) if lead.sum() >= 0 else (self.ways[1], lead.argmin())
        self.ways, self.proof = [way], _example(cells, lines, at)
        return True

    def _count_unread(self, cells: pa.ChunkedArray, lines: Lines) -> None:
        other = WAYS[self.kind][WAYS[self.kind].index(self.ways[0]) - 1]
        conflicts = as_mask(self.parse(cells, other)[0].is_valid())
        if conflicts.any():
            self.conflict = self.conflict or _example(cells, lines, conflicts.argmax())
            self.hits += 0 if self.fixed else int(conflicts.sum())
        strays = pc.utf8_trim_whitespace(cells.filter(~conflicts)).to_pylist()
        self.strays.update([""] * len(strays) if self.fixed else strays)
        if len(self.stray_lines) < 1000:
            self.stray_lines.update(zip(lines[~conflicts][:1000].tolist(), strays, strict=False))

    def _describe(self, cells: pa.ChunkedArray, parsed: numbers.Parsed, lines: Lines) -> None:
        values, units = parsed
        for part in (values[: 2 * MAX_LEVELS], values):  # The first few are often enough.
            if len(self._levels) <= MAX_LEVELS:
                self._levels |= set(pc.unique(part)[: MAX_LEVELS + 2].to_pylist()) - {None}
        if self.kind == "date":
            self.short_years |= dates.short_years(cells, values)
        elif self.kind == "number":
            self._fractions = self._fractions or bool((np.floor(found := values.to_numpy()) < found).any())
            self._codes = self._codes or (not self._fractions and numbers.has_codes(cells, values))
            # Zero is the same in every unit, so it need not have one.
            if units is not None:
                units = pc.coalesce(units, pc.if_else(values.cast(pa.bool_()), "", None))
                for unit in pc.unique(units).drop_null()[:MAX_LEVELS].to_pylist():
                    self.units.setdefault(unit, _example(cells, lines, pc.index(units, unit).as_py()))
            elif "" not in self.units and (bare := abs(values.to_numpy()) > 0).any():
                self.units[""] = _example(cells, lines, bare.argmax())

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
        return not self.fixed and ((many and self.rows > 1000) or len(self.units) > MAX_LEVELS)

    def holds(self) -> bool:
        """Whether the column is of this kind. A word among a few whole numbers is a level: 2, 4, more."""
        hits, strays = self.hits, self.strays.total()
        if self.fixed or not hits or (self._codes and not self._fractions):
            return self.fixed
        few = strays <= MAX_STRAY_SHARE * hits or (strays == 1 and hits > 2)
        varied = len(self._levels) > MAX_LEVELS
        measured = self._fractions or any(self.units) or self.kind == "date"
        if self.strays and re.search(r"\d", "".join(self.strays)):
            return few and (measured or (varied and not any(map(_CODE.fullmatch, self.strays))))
        return few or (len(self.strays) <= MAX_STRAY_WORDS and (varied or (measured and hits > strays)))

    def type(self, rows: int) -> pa.DataType:
        """The one type that holds the values of every block."""
        types, is_full = self._types[self.ways[0]], self.hits == rows
        if self.kind == "number":
            return pa.int64() if types == {pa.int64()} and is_full else pa.float64()
        return pa.bool_() if self.kind == "boolean" else dates.common_type({seen.tz for seen in types})


def _example(cells: pa.ChunkedArray, lines: Lines, at: int | np.intp) -> Example:
    return int(lines[at]), cells[int(at)].as_py()
