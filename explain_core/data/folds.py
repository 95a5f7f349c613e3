"""Which rows each refit is fitted on, and which it predicts."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from paribus.explain_core.data.duplicates import duplicate_groups
from paribus.explain_core.data.table import ReferenceTable
from paribus.explain_core.utils.arrays import Floats, Mask, Positions

FOLDS = 5
#: With groups and time, each of this many periods is split into as many folds.
_FOLDS_EACH_WAY = 3
#: Refits on fewer rows than this share would err much more than the model does.
_EARLIEST_SHARE = 0.4


class Fold(NamedTuple):
    fit: Mask
    held_out: Mask


def folds(
    table: ReferenceTable, y: pd.Series, *, stratify: bool, groups: Positions | None, time: Floats | None
) -> list[Fold]:
    """A refit never sees a held-out row's group, its duplicates or, given a `time`, any row as late as it."""
    known = y.notna().to_numpy()
    if time is not None and groups is None:
        return _forward_in_time(time, known, FOLDS)
    units = duplicate_groups(table.data, y) if groups is None else groups
    count = FOLDS if time is None else _FOLDS_EACH_WAY
    fold_of = _dealt(units, table.shuffled[known[table.shuffled]], y if stratify else None, count)
    by_unit = [Fold(known & (fold_of != fold), known & (fold_of == fold)) for fold in range(count)]
    if time is not None:
        periods = _forward_in_time(time, known, count)
        by_unit = [Fold(a.fit & b.fit, a.held_out & b.held_out) for a in periods for b in by_unit]
    return [fold for fold in by_unit if fold.held_out.any()]


def is_late(time: Floats, known: Mask) -> Mask:
    """The rows that have enough earlier ones to refit on. Only they get a residual."""
    late: Mask = known & (time >= _period_starts(time[known], 1)[0])
    return late


def _forward_in_time(time: Floats, known: Mask, count: int) -> list[Fold]:
    starts = _period_starts(time[known], count)
    return [
        Fold(known & (time < start), known & (time >= start) & (time < end))
        for start, end in zip(starts, [*starts[1:], np.inf], strict=True)
    ]


def _period_starts(time: Floats, count: int) -> Floats:
    """Periods with about equally many rows. Rows of the same time stay together, and the first has none."""
    starts = np.quantile(time, np.linspace(_EARLIEST_SHARE, 1, count + 1)[:-1], method="higher")
    return np.unique(np.maximum(starts, time.min(where=time > time.min(), initial=time.max())))


def _dealt(units: Positions, order: Positions, classes: pd.Series | None, count: int) -> Positions:
    """Each row's fold. Units are dealt out by class and size, so that folds get their share of each."""
    firsts = order[~pd.Series(units[order]).duplicated().to_numpy()]
    keys = [-np.bincount(units)[units[firsts]]]
    if classes is not None:
        keys.append(classes.iloc[firsts].factorize()[0])
    fold_of_unit = np.full(units.max() + 1, -1)
    fold_of_unit[units[firsts[np.lexsort(keys)]]] = np.arange(len(firsts)) % count
    fold_of: Positions = fold_of_unit[units]
    return fold_of
