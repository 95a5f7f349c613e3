"""Divides rows by one column: into its levels, into bands between round values, or into periods."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from paribus.explain_core.data.columns import CategoryColumn, Column
from paribus.explain_core.data.rounding import round_cut
from paribus.explain_core.utils.arrays import Floats, Positions
from paribus.explain_core.utils.formatting import MISSING
from paribus.explain_core.whole_model.subset import Subset, code_text

#: Smaller levels are pooled, and smaller bands joined to the next.
MIN_GROUP_ROWS = 20
OTHER = "(other)"
_MAX_LEVELS, _MAX_VALUES, _MAX_BANDS, _MAX_PERIODS = 60, 12, 10, 24
_ROWS_PER_BAND = 50
#: From the finest, with the days in each.
_PERIODS = {"D": 1, "M": 30.4, "Q": 91.3, "Y": 365.25}


class Part(NamedTuple):
    #: The column's own value, or else a description.
    name: Any
    subset: Subset


class Partition(NamedTuple):
    parts: list[Part]
    #: The part of each row.
    codes: Positions

    def members(self, rows: Positions) -> list[Positions]:
        order = np.argsort(self.codes.astype(np.uint8), kind="stable")
        return np.split(rows[order], np.bincount(self.codes).cumsum()[:-1])


def partition(column: Column, rows: Positions, write: Callable[[float], str] | None = None) -> Partition:
    """`write` turns the code at a band's edge into text."""
    codes = column.codes[rows]
    missing = np.isnan(codes)
    if isinstance(column, CategoryColumn):
        return _levels(column, np.where(missing, len(column.levels), codes).astype(np.intp))
    parts: list[Part] = []
    cuts: Floats = np.empty(0)
    if not missing.all():
        ascending = np.sort(codes[~missing])
        cuts, names = _periods(ascending) if column.kind == "date" else (_cuts(column, ascending), {})
        cuts = _far_enough_apart(cuts, ascending)
        for low, high in pairwise([-np.inf, *cuts.tolist(), np.inf]):
            start, end = ascending.searchsorted([low, high])
            first, last = ascending[[start, end - 1]].tolist()
            name = (
                _period_name(names, first, last)
                if names
                else _band_name(column, low, high, first, last, write)
            )
            parts.append(Part(name, Subset(column, bounds=(low, high))))
    located = np.where(missing, len(parts), cuts.searchsorted(codes, "right"))
    return Partition(parts + [Part(MISSING, Subset(column, (np.nan,)))] * bool(missing.any()), located)


def _levels(column: CategoryColumn, codes: Positions) -> Partition:
    """The last code stands for a missing value."""
    counts = np.bincount(codes, minlength=len(column.levels) + 1)
    largest = np.argsort(-counts, kind="stable")[:_MAX_LEVELS]
    shown = np.sort(largest[counts[largest] >= MIN_GROUP_ROWS])
    names, own = [*column.levels[shown[shown < len(column.levels)]], MISSING], shown.astype(float)
    own[shown == len(column.levels)] = np.nan
    parts = [Part(name, Subset(column, (code,))) for name, code in zip(names, own.tolist(), strict=False)]
    if counts[shown].sum() < len(codes):
        parts.append(Part(OTHER, Subset(column, tuple(own.tolist()), negated=True)))
    places = np.full(len(counts), len(shown))
    places[shown] = np.arange(len(shown))
    return Partition(parts, places[codes])


def _cuts(column: Column, ascending: Floats) -> Floats:
    """Where each band but the first starts: at each value if there are few, or else near quantiles."""
    distinct: Floats = ascending[np.append(True, np.diff(ascending) > 0)]
    if len(distinct) <= _MAX_VALUES:
        return distinct[1:]
    bands, cuts = int(np.clip(len(ascending) // _ROWS_PER_BAND, 2, _MAX_BANDS)), []
    for band in range(1, bands):
        low, high = ascending[
            ((band + np.array([-0.25, 0.25])) / bands * len(ascending)).astype(int)
        ].tolist()
        if low == high:  # a value that many rows share, such as 0, gets a band of its own
            cuts.append(low)
            low, high = low, float(distinct.take(distinct.searchsorted(low) + 1, mode="clip"))
        cuts.append(round_cut(column, low, high))
    return np.unique(cuts)


def _periods(ascending: Floats) -> tuple[Floats, dict[float, str]]:
    """Where each calendar period but the first starts, and the name of the period from each start."""
    most = np.clip(len(ascending) // _ROWS_PER_BAND, 4, _MAX_PERIODS)
    first, last = np.floor(ascending[[0, -1]]).astype(np.int64).astype("datetime64[D]")
    days = float(ascending[-1] - ascending[0])
    unit = next((unit for unit, length in _PERIODS.items() if days <= 3 * most * length), "Y")
    periods = pd.period_range(str(first), str(last), freq=unit)
    # Three months are a quarter, which reads better than a range of months.
    if unit in "MQ" and len(periods) > most:
        periods = periods.asfreq("Q" if unit == "M" else "Y").unique()
    starts = periods.asfreq("D", "S").asi8.astype(float)
    names = dict(zip(starts.tolist(), map(str, periods), strict=True))
    return starts[:: -(-len(starts) // _MAX_PERIODS)][1:], names


def _far_enough_apart(cuts: Floats, ascending: Floats) -> Floats:
    kept, start = [], 0
    for cut, end in zip(cuts.tolist(), ascending.searchsorted(cuts).tolist(), strict=True):
        if min(end - start, len(ascending) - end) >= MIN_GROUP_ROWS:
            kept.append(cut)
            start = end
    return np.array(kept, dtype=float)


def _period_name(names: dict[float, str], first: float, last: float) -> str:
    ends = (names[max(start for start in names if start <= code)] for code in (first, last))
    return " to ".join(dict.fromkeys(ends))


def _band_name(
    column: Column, low: float, high: float, first: float, last: float, write: Callable[[float], str] | None
) -> Any:
    """The band runs from `low` to under `high`, and its rows from `first` to `last`."""
    if first == last:
        return write(first) if write else column.decode(np.array([first])).tolist()[0]
    start, end = (
        "" if np.isinf(code) else write(code) if write else code_text(column, code) for code in (low, high)
    )
    if start and end:
        return f"{start} to <{end}"
    return f"≥{start}" if start else f"<{end}" if end else "all"
