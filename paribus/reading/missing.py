"""Codes for missing values, such as -999: those that the caller names, and likely ones."""

import re
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator, Mapping

import pandas as pd

from paribus.explain_core.utils.errors import listing
from paribus.reading.names import find_column
from paribus.reading.notes import Fix, Note
from paribus.reading.options import ReadOptions

_CODE = re.compile(r"-?(9+[789]|8{3,}|7{3,})(\.9+)?|-9|-[1-9]0{2,}")


def codes_by_column(names: list[Hashable], options: ReadOptions) -> dict[Hashable, list[str]]:
    """The codes that the caller named, as text. In a mapping, the key None stands for every column."""
    given, codes = options.get("missing"), defaultdict(list)
    for typed, own in (given if isinstance(given, Mapping) else {None: given}).items():
        for name in () if own is None else names if typed is None else [find_column(names, typed)]:
            codes[name] += map(
                str, own if isinstance(own, Collection) and not isinstance(own, str) else [own]
            )
    return dict(codes)


def without_codes(frame: pd.DataFrame, codes: dict[Hashable, list[str]]) -> pd.DataFrame:
    """Numbers are compared by value, so that -200 also finds -200,0."""
    for name, values in frame.items() if codes else ():
        own = pd.Series(codes.get(name, []), dtype=object)
        if values.dtype.kind in "iuf":
            own = pd.to_numeric(own.str.replace(",", "."), errors="coerce").dropna()
        if (found := (values.astype(str) if values.dtype.kind == "M" else values).isin(own)).any():
            frame[name] = values.mask(found)
    return frame


def likely_codes(frame: pd.DataFrame) -> Iterator[Note]:
    """They stay numbers, because a model may have been fitted on them."""
    columns = defaultdict(list)
    for name, values in frame.items():
        for code in {values.min(), values.max()} if values.dtype.kind in "iuf" else ():
            if _CODE.fullmatch(text := str(code).removesuffix(".0")):
                low, high = values[values != code].astype(float).agg(["min", "max"])
                far = max(low - code, code - high) > high - low or (code < -9 and low >= 0)
                if far and high > low:
                    columns[text].append(name)
    for text, names in columns.items():
        fix = Fix("missing", [float(text) if "." in text else int(text)], "read it as missing")
        found = f"{text} lies far from the other values of {listing(names)}, like a code for a missing value."
        yield Note(f"{found} It is kept as a number.", (fix,), tuple(names))
