"""Dates, with or without a time, in the spellings that files have."""

from datetime import date

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from paribus.reading.blocks import cast_or_none, only

# Two-digit years count from here, as in POSIX, until the whole column has been seen.
FIRST_YEAR = 1969
_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_MONTH_NUMBERS = {name[:length]: number for number, name in enumerate(_MONTHS, 1) for length in (3, 4, 9)}
_MONTH_NUMBERS |= {f"{number:0{width}}": number for number in range(1, 13) for width in (1, 2)}

_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_TIME = (
    r"(?:(?:t|,? +| at |:)(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d+))?)?"
    r"[ \x{202f}]?(?P<half>[ap]m)? ?(?P<zone>z|utc|gmt|[+-]\d\d(?::?\d\d)?)?)?"
)
_CLEAR = [
    r"(?P<year>\d{4})[-/.](?P<month>\d\d?|[a-z]{3})[-/.](?P<day>\d\d?)",
    rf"{_DAY}\.?[-/ ]?(?P<month>[a-z]{{3,9}})\.?,?[-/ ]?{_YEAR}",
    rf"(?P<month>[a-z]{{3,9}})\.?[-/ ]{_DAY}(?:, ?|[-/ ]){_YEAR}",
]
# With a short year, only slashes go with single digits: 1.2.10 is a version and 3-2-11 a score.
_ORDERED = [
    r"(?P<{0}>\d\d?)(?:[-/]|\. ?)(?P<{1}>\d\d?)(?:[-/]|\. ?)(?P<year>\d\d\d\d)",
    r"(?P<{0}>\d\d?)/(?P<{1}>\d\d?)/(?P<year>\d\d)",
    r"(?P<{0}>\d\d)[-.](?P<{1}>\d\d)[-.](?P<year>\d\d)",
]


def parse_dates(cells: pa.ChunkedArray, day_first: object, first_year: int = FIRST_YEAR) -> pa.ChunkedArray:
    """Timestamps. A cell that is not a date becomes null.

    Times keep their offset from UTC if they share one, and are given in UTC if not.

    >>> parse_dates(pa.chunked_array([["1/2/24 1:30 PM", "Feb 30, 2024"]]), True).to_pylist()
    [datetime.datetime(2024, 2, 1, 13, 30), None]
    """
    if (moments := cast_or_none(cells, pa.timestamp("us"))) is not None:
        return moments
    distinct = pc.unique(cells)
    words = pc.utf8_lower(pc.utf8_trim_whitespace(distinct))
    order = ("day", "month") if day_first else ("month", "day")
    iso = pa.nulls(len(words), pa.string())
    zones = pa.nulls(len(words), pa.string())
    for spelling in _CLEAR + [pattern.format(*order) for pattern in _ORDERED]:
        pattern = f"^{_WEEKDAY}{spelling}{_TIME}$"
        if pc.any(pc.match_substring_regex(words, pattern)).as_py():
            found = pc.extract_regex(words, pattern)
            parts = {field.name: pc.struct_field(found, field.name) for field in found.type}
            iso, zones = pc.coalesce(iso, _iso(parts, first_year)), pc.coalesce(zones, _zones(parts["zone"]))
            if iso.null_count == words.null_count:
                break
    if iso.null_count == len(iso):
        return pa.chunked_array([pa.nulls(len(cells), pa.timestamp("us"))])
    iso = pc.binary_join_element_wise(iso, pc.fill_null(pc.replace_substring(zones, "UTC", ""), ""), "")
    # pandas checks the calendar and applies the offsets.
    moments = pa.array(pd.to_datetime(iso.to_pandas(), format="ISO8601", utc=True, errors="coerce"))
    zone = common_zone(set(pc.unique(zones.filter(moments.is_valid())).to_pylist()))
    return moments.cast(pa.timestamp("us", zone)).take(pc.index_in(cells, distinct))


def has_order(cells: pa.ChunkedArray) -> bool:
    """Whether it could matter if the day comes first."""
    return bool(pc.any(pc.match_substring_regex(cells, r"^\D*\d\d?[-/.] ?\d")).as_py())


def short_years(cells: pa.ChunkedArray, moments: pa.ChunkedArray) -> set[int]:
    """The years, from 0 to 99, that are written with two digits."""
    short = moments.filter(pc.invert(pc.match_substring_regex(cells, r"^[^:]*\d{4}"))).drop_null()
    return {year % 100 for year in pc.unique(pc.year(short)).to_pylist()}


def place_years(short: set[int]) -> list[int]:
    """Two-digit years in full: close together and near today, and in the past rather than the future.

    >>> place_years({39, 72, 5})
    [1939, 1972, 2005]
    """
    now = date.today().year
    placings = [sorted(first + (year - first) % 100 for year in short) for first in range(now - 150, now + 4)]

    def cost(years: list[int]) -> float:
        distance = max(2 * (years[-1] - now), (now - years[-1]) / 2)
        return years[-1] - years[0] + distance

    return min((years for years in placings if years[0] < now + 4), key=cost)


def common_zone(zones: set[str | None]) -> str | None:
    return next(iter(zones), None) if len(zones) <= 1 else "UTC"


def _iso(parts: dict[str, pa.Array], first_year: int) -> pa.Array:
    """Respell dates as 2024-01-31T13:30:00.000000."""
    year, half = parts["year"], parts["half"]
    years = pa.array([str(first_year + later) for later in range(100)])
    year = pc.coalesce(years.take(pc.index_in(year, pc.utf8_slice_codeunits(years, -2))), year)
    month = pa.array(list(_MONTH_NUMBERS.values())).take(
        pc.index_in(parts["month"], pa.array(list(_MONTH_NUMBERS)))
    )
    hour = pc.utf8_lpad(parts["hour"], 2, "0").cast(pa.int64())
    hour = pc.if_else(pc.and_(pc.not_equal(half, ""), pc.equal(hour, 12)), 0, hour)
    hour = pc.if_else(pc.and_(pc.equal(half, "pm"), pc.less(hour, 12)), pc.add(hour, 12), hour)
    month, day, hour, minute, second = (
        pc.utf8_lpad(part.cast(pa.string()), 2, "0")
        for part in (month, parts["day"], hour, parts["minute"], parts["second"])
    )
    fraction = pc.utf8_rpad(pc.utf8_slice_codeunits(parts["fraction"], 0, 6), 6, "0")
    pieces = year, "-", month, "-", day, "T", hour, ":", minute, ":", second, ".", fraction
    return pc.binary_join_element_wise(*pieces, "")


def _zones(written: pa.Array) -> pa.Array:
    """Respell zones as +01:00 or UTC. Where none is written, null."""
    zones = only(written, pc.not_equal(written, ""))
    zones = pc.replace_substring_regex(zones, r"^([+-]\d\d)$", r"\100")
    zones = pc.replace_substring_regex(zones, r"^([+-]\d\d)(\d\d)$", r"\1:\2")
    return pc.replace_substring_regex(zones, r"^(z|utc|gmt|[+-]00:00)$", "UTC")
