"""A random-looking order of rows that depends on their values, and not on how the table was sorted."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from paribus.explain_core.utils.arrays import Floats, Positions

Hashes = NDArray[np.uint64]
_ODD = np.uint64(0x9E3779B97F4A7C15)


def content_order(columns: Iterable[Floats], length: int, outcomes: pd.Series | None = None) -> Positions:
    """Row positions, ordered by a hash of each row's codes. `outcomes` only matter among equal rows.

    >>> codes = np.arange(5.0)
    >>> codes[content_order([codes], 5)].tolist() == codes[::-1][content_order([codes[::-1]], 5)].tolist()
    True
    """
    hashes = np.zeros(length, dtype=np.uint64)
    for codes in columns:
        # Both zeros, and all NaNs, must have the same bits.
        hashes = _mixed(hashes, np.where(np.isnan(codes), np.inf, codes + 0.0).view(np.uint64))
    # Equal rows are numbered, so that they scatter. Their outcomes decide which row gets which number.
    among_equals = np.arange(length)
    if outcomes is not None:
        with_outcome = _mixed(hashes, _outcome_keys(outcomes, hashes))
        among_equals = np.argsort(_mixed(with_outcome, _occurrences(with_outcome)))
    hashes = hashes[among_equals]
    return among_equals[np.argsort(_mixed(hashes, _occurrences(hashes)))]


def _outcome_keys(outcomes: pd.Series, hashes: Hashes) -> NDArray[Any]:
    """A number per outcome that depends neither on its scale nor on how a class is spelt."""
    ranks, distinct = outcomes.factorize(sort=outcomes.dtype.kind != "O", use_na_sentinel=False)
    if len(distinct) > 2 and outcomes.dtype.kind != "O":
        # Ranked among equal rows only, so that one wrong outcome moves no row that differs from its own.
        return pd.Series(ranks).groupby(hashes, sort=False).rank("dense").to_numpy(np.uint64)
    of_class = np.zeros(len(distinct), dtype=np.uint64)
    np.add.at(of_class, ranks, hashes | np.uint64(1))
    return of_class.take(ranks)


def _mixed(hashes: Hashes, values: NDArray[Any]) -> Hashes:
    return pd.util.hash_array(hashes * _ODD + values.astype(np.uint64) + _ODD)


def _occurrences(hashes: Hashes) -> Positions:
    """How many equal hashes come before each one."""
    return pd.Series(hashes).groupby(hashes, sort=False).cumcount().to_numpy()
