"""Finds duplicate rows, which must share a fold or a refit would be tested on rows that it saw."""

import numpy as np
import pandas as pd

from paribus.explain_core.utils.arrays import Positions

_MIN_DISTINCT = 50
_MIN_SHARE_DISTINCT = 0.1


def duplicate_groups(rows: pd.DataFrame, y: pd.Series) -> Positions:
    """For each row, the position of the first row that it is a copy of, or else its own.

    Rows with few and coarse columns repeat by chance, and then their outcomes differ. Such rows don't
    count as duplicates, since each refit needs some of every kind.

    >>> rows = pd.DataFrame({"x": [*range(60), 7]})
    >>> int(duplicate_groups(rows, rows["x"])[-1])
    7
    """
    own, known = np.arange(len(rows)), np.flatnonzero(y.notna())
    prints = pd.util.hash_pandas_object(rows, index=False).to_numpy()[known]
    _, firsts, group = np.unique(prints, return_index=True, return_inverse=True)
    if not max(_MIN_DISTINCT, _MIN_SHARE_DISTINCT * len(known)) <= len(firsts) < len(known):
        return own
    outcomes, first = y.factorize()[0][known], firsts[group]
    repeats = first != np.arange(len(known))
    differ = (outcomes != outcomes[first])[repeats].mean()
    by_chance = 1 - ((np.bincount(outcomes) / len(known)) ** 2).sum()
    if differ <= 0.1 * by_chance:
        own[known] = np.where(outcomes == outcomes[first], known[first], known)
    return own
