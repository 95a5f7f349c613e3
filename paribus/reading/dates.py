"""Dates, with or without a time, in the spellings that files have."""

from datetime import date

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from paribus.reading.blocks import cast_or_none

# Two-digit years count from here, as in POSIX, until the whole column has been seen.
FIRST_YEAR = 1969
_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {name[:end]: str(at) for at, name in enumerate(_MONTHS.split(), 1) for end in (3, 4, 9)}
_HOURS = {f"{hour:02}am": f"{hour % 12:02}" for hour in range(13)}
_HOURS |= {f"{hour:02}pm": str(hour % 12 + 12) for hour in range(24)}
_UTC = dict.fromkeys(["z", "utc", "gmt", "+00:00", "-00:00"], "UTC")
_join = pc.binary_join_element_wise  # Its last argument is the separator.

_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_DAY, _YEAR = r"(\d\d?)(?:st|nd|rd|th)?", r"(\d{4}|\d\d)"
# Each spelling, with the order of its year, month and day. None leaves the order to `day_first`.
_SPELLINGS = {
    r"(\d{4})[-/.](\d\d?|[a-z]{3})[-/.](\d\d?)": r"\1 \2 \3",
    rf"{_DAY}\.?[-/ ]?([a-z]{{3,9}})\.?,?[-/ ]?{_YEAR}": r"\3 \2 \1",
    rf"([a-z]{{3,9}})\.?[-/ ]{_DAY}(?:, ?|[-/ ]){_YEAR}": r"\3 \1 \2",
    r"(\d\d?)(?:[-/]|\. ?)(\d\d?)(?:[-/]|\. ?)(\d{4})": None,
    # With a short year, only slashes go with single digits: 1.2.10 is a version and 3-2-11 a score.
    r"(\d\d?)/(\d\d?)/(\d\d)": None,
    r"(\d\d)[-.](\d\d)[-.](\d\d)": None,
}
# A date that has been respelled as <year month day>, and its time.
_PARTS = (
    r"^<(?P<year>\d+) (?P<month>\w+) (?P<day>\d+)>"
    r"(?:(?:t|,? +| at |:)(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,](?P<us>\d{1,6})\d*)?)?"
    r"[ \x{202f}]?(?P<half>[ap]m)? ?(?P<zone>z|utc|gmt|[+-]\d\d(?::?\d\d)?)?)?$"
)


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
    for spelling, order in _SPELLINGS.items():
        order = order or (r"\3 \2 \1" if day_first else r"\3 \1 \2")
        words = pc.replace_substring_regex(words, f"^{_WEEKDAY}{spelling}", f"<{order}>", max_replacements=1)
    year, month, day, hour, minute, second, micro, half, zone = pc.extract_regex(words, _PARTS).flatten()
    hour, minute, second = (pc.utf8_lpad(part, 2, "0") for part in (hour, minute, second))
    years = {f"{full % 100:02}": str(full) for full in range(first_year, first_year + 100)}
    day = _join(_replaced(year, years), _replaced(month, _MONTH_NUMBERS), day, "-")
    time = _join(_replaced(_join(hour, half, ""), _HOURS), minute, second, ":")
    zone = pc.replace_substring_regex(zone, r"^([+-]\d\d):?(\d\d)$", r"\1:\2")
    zone = _replaced(pc.replace_substring_regex(zone, r"^([+-]\d\d)$", r"\1:00"), _UTC)
    iso = _join(day, "T", time, ".", pc.utf8_rpad(micro, 6, "0"), _replaced(zone, {"UTC": ""}), "")
    # pandas checks the calendar and applies the offsets.
    moments = pa.array(pd.to_datetime(iso.to_pandas(), format="ISO8601", utc=True, errors="coerce"))
    zones = {one or None for one in pc.unique(zone.filter(moments.is_valid())).to_pylist()}
    return moments.cast(common_type(zones)).take(pc.index_in(cells, distinct))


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


def common_type(zones: set[str | None]) -> pa.DataType:
    return pa.timestamp("us", next(iter(zones), None) if len(zones) <= 1 else "UTC")


def _replaced(words: pa.Array, others: dict[str, str]) -> pa.Array:
    places = pc.index_in(words, pa.array(list(others)))
    return pc.coalesce(pa.array(list(others.values())).take(places), words)
