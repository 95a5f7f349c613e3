"""How strongly some quantities depend on each of many columns, one column at a time."""

from collections.abc import Iterable

import numpy as np

from paribus.explain_core.data.table import ReferenceTable
from paribus.explain_core.utils.arrays import Floats, Positions

_BINS = 8
_MIN_ROWS_OF_A_LEVEL = 20


def bins_of(codes: Floats, is_category: bool) -> Positions:
    """A bin for each level, or for each eighth of the numbers. Missing values and rare levels share bin 0.

    >>> bins_of(np.array([5.0, np.nan, 7.0, 5.0]), is_category=False).tolist()
    [6, 0, 13, 6]
    """
    known = ~np.isnan(codes)
    bins = np.zeros(len(codes), dtype=np.intp)
    if is_category:
        _, level, counts = np.unique(codes[known], return_inverse=True, return_counts=True)
        bins[known] = np.where(counts[level] >= _MIN_ROWS_OF_A_LEVEL, level + 1, 0)
    elif known.any():
        ordered = np.sort(codes[known])
        edges = ordered[np.arange(1, _BINS) * len(ordered) // _BINS]
        # Counting from both sides gives a very common value, such as 0, a bin to itself.
        values = codes[known]
        bins[known] = 1 + (edges[:, None] < values).sum(axis=0) + (edges[:, None] <= values).sum(axis=0)
    return bins


def binned_columns(table: ReferenceTable, rows: Positions) -> list[Positions]:
    """`bins_of` each of the table's variables, in these rows."""
    return [bins_of(column.codes[rows], column.is_category) for column in table.columns.values()]


def standardised(values: Floats, bins: Positions) -> Floats:
    """With a mean of 0 and a variance of 1 within each bin, or all 0 in a bin where they don't vary."""
    counts = np.bincount(bins)[bins]
    centred = values - np.bincount(bins, values)[bins] / counts
    spread = np.sqrt(np.bincount(bins, centred**2)[bins] / counts)
    scores: Floats = centred / np.where(spread > 1e-9 * np.abs(values).max(), spread, np.inf)
    return scores


def associations(scores: Floats, columns: Iterable[Positions]) -> Floats:
    """For each binned column, how much the mean of standardised `scores` differs between its bins.

    This is the chi-squared statistic of a one-way analysis of variance, made about standard normal by
    Wilson and Hilferty's cube root, so that columns with more and fewer bins compare.
    """
    found = []
    for bins in columns:
        counts = np.bincount(bins)
        filled = counts > 0
        statistic = (np.bincount(bins, scores)[filled] ** 2 / counts[filled]).sum()
        freedom = max(1, filled.sum() - 1)
        variance = 2 / (9 * freedom)
        found.append((np.cbrt(statistic / freedom) - 1 + variance) / np.sqrt(variance))
    return np.array(found)
