"""Likely typing slips in a text column. Levels are never respelt, so these are only pointed out."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator

import pandas as pd

from paribus.explain_core.utils.errors import listing

_MIN_NUMBERS = 10
#: A column with more levels is ids or free text, and its first ones show what it holds.
_MAX_LEVELS = 20_000


def slips(values: pd.Series) -> Iterator[str]:
    """A sentence for each kind of slip that the column seems to hold."""
    if values.dtype.kind != "O":
        return
    if words := words_among_numbers(values):
        yield f"{values.name!r} is text, not numbers, because it holds {listing(words, most=3)}."
    spellings = defaultdict(list)
    for level in _levels(values):
        spellings[" ".join(unicodedata.normalize("NFKC", level).casefold().split())].append(level)
    if alike := next((group for group in spellings.values() if len(group) > 1), None):
        yield f"{values.name!r} keeps apart levels that look alike, such as {listing(alike, most=3)}."


def words_among_numbers(values: pd.Series, *, however_many: bool = False) -> list[str]:
    """The values that are not numbers, if most of the others are."""
    levels = _levels(values)
    words = levels[pd.to_numeric(levels, errors="coerce").isna()].tolist()
    return words if however_many or len(levels) - len(words) > max(_MIN_NUMBERS, len(words)) else []


def _levels(values: pd.Series) -> pd.Series:
    known = values.dropna()
    return (
        (known.astype(str) if known.dtype == object else known)
        .drop_duplicates()
        .head(_MAX_LEVELS)
        .astype(str)
    )
