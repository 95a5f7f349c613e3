"""Conditions on one column, and the bins that they are made of."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from paribus.explain_core.data.columns import CategoryColumn, Column
from paribus.explain_core.data.rounding import round_cut
from paribus.explain_core.utils.arrays import Floats, Mask, Positions
from paribus.explain_core.whole_model.subset import Subset

_MAX_LEVELS = 250
_MAX_VALUES = 26
# A cut is the roundest value between two of these quantiles.
_QUANTILES = np.array([0.003, 0.008, 0.015, 0.035, *np.arange(0.075, 0.93, 0.05), 0.965, 0.985, 0.992, 0.997])


class Bins:
    """A column's common levels and then the rest, or its ranges between round cuts."""

    def __init__(self, column: Column, sample: Positions, min_rows: int) -> None:
        self.column = column
        codes = column.codes[sample]
        known = np.sort(codes[~np.isnan(codes)])
        if column.is_category:
            levels, counts = np.unique(known, return_counts=True)
            common = np.argsort(-counts, kind="stable")[:_MAX_LEVELS]
            self.marks: Floats = np.sort(levels[common[2 * counts[common] >= min_rows]])
        else:
            self.marks = _cuts(column, known)
        #: The bin of missing values, which is the last.
        self.missing = len(self.marks) + 1
        self.of_sample = self.locate(codes).astype(np.uint8)

    def locate(self, codes: Floats) -> Positions:
        if isinstance(self.column, CategoryColumn):
            bins = np.full(len(self.column.levels) + 1, len(self.marks))
            bins[self.marks.astype(int)], bins[-1] = np.arange(len(self.marks)), self.missing
            located: Positions = bins[np.nan_to_num(codes, nan=-1).astype(int)]
            return located
        return np.where(np.isnan(codes), self.missing, np.searchsorted(self.marks, codes, "right"))

    def runs(self) -> Positions:
        """The start and the exclusive end of each run of bins that can be written as one condition."""
        if self.column.is_category:
            starts = np.arange(len(self.marks))
            stops = starts + 1
        else:
            starts, stops = np.triu_indices(self.missing + 1, 1)
        return np.array([[*starts, self.missing], [*stops, self.missing + 1]])


@dataclass(frozen=True)
class Condition:
    """A column's value lies in one of the `chosen` bins or, if `negated`, in none of them."""

    bins: Bins
    chosen: tuple[int, ...]
    negated: bool = False

    def holds_in(self, located: Positions) -> Mask:
        inside = np.full(self.bins.missing + 1, self.negated)
        inside[list(self.chosen)] = not self.negated
        return inside.take(located)

    def holds_at(self, rows: Positions) -> Mask:
        codes = self.bins.column.codes[rows]
        if bounds := self.subset.bounds:  # far quicker than finding each row's bin
            return (codes >= bounds[0]) & (codes < bounds[1])
        return self.holds_in(self.bins.locate(codes))

    @property
    def is_two_sided(self) -> bool:
        return (
            not self.bins.column.is_category
            and self.chosen[0] > 0
            and self.chosen[-1] < self.bins.missing - 1
        )

    def simpler(self) -> list["Rule"]:
        """What could stand in its place: nothing, or just one of its two ends."""
        ends = (
            [range(self.chosen[-1] + 1), range(self.chosen[0], self.bins.missing)]
            if self.is_two_sided
            else []
        )
        return [(), *((Condition(self.bins, tuple(run)),) for run in ends)]

    @property
    def subset(self) -> Subset:
        bins = self.bins
        if self.chosen == (bins.missing,):
            return Subset(bins.column, (np.nan,), self.negated)
        if bins.column.is_category:
            return Subset(bins.column, tuple(bins.marks[list(self.chosen)].tolist()), self.negated)
        edges = [-np.inf, *bins.marks.tolist(), np.inf]
        return Subset(bins.column, bounds=(edges[self.chosen[0]], edges[self.chosen[-1] + 1]))


Rule = tuple[Condition, ...]


def subsets(rule: Rule) -> tuple[Subset, ...]:
    return tuple(condition.subset for condition in rule)


def _cuts(column: Column, known: Floats) -> Floats:
    """Ascending values at which a new bin starts."""
    distinct = known[np.append(True, np.diff(known) > 0)] if len(known) else known
    ends = distinct
    if len(distinct) > _MAX_VALUES:
        ends = known[(_QUANTILES * len(known)).astype(int)]
        # A value that many rows share, such as 0, gets a bin of its own.
        at = np.searchsorted(distinct, ends[1:][np.diff(ends) == 0])
        ends = np.unique([*ends, *distinct.take([at - 1, at + 1], mode="clip").ravel()])
    cuts = [round_cut(column, low, high) for low, high in pairwise(ends.tolist())]
    return np.array(cuts, dtype=float)
