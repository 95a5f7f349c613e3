"""The rows in two parts: rules are searched for on one, and the other is kept to judge them."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from paribus.explain_core.context import Context
from paribus.explain_core.data.columns import Column
from paribus.explain_core.data.shuffling import content_order
from paribus.explain_core.utils.arrays import Mask, Positions
from paribus.explain_core.whole_model.scan.result import MIN_ROWS
from paribus.explain_core.whole_model.scan.rules import Bins, Rule
from paribus.explain_core.whole_model.scan.search import RuleSearch, Signal

_MAX_VALUES = 5_000_000
_MAX_SEARCHED = 200_000
_MIN_SEARCHED = 5_000
_MAX_KEPT = 400_000
_ROUNDS = 8
_MIN_SQUARED_Z = 6.0
_MAX_SWAPPED = 5_000


class Candidate(NamedTuple):
    rule: Rule
    direction: int
    squared_z: float


class Split:
    def __init__(self, columns: Sequence[Column], searched: Positions, kept: Positions) -> None:
        self.searched, self.kept = np.sort(searched), np.sort(kept)
        min_rows = max(MIN_ROWS // 2, math.ceil(MIN_ROWS * len(searched) / len(kept)))
        self._search = RuleSearch([Bins(one, self.searched, min_rows) for one in columns], min_rows)

    def candidates(self, signal: Signal) -> Iterator[Candidate]:
        """From the searched rows' signal. Each rule's effect is taken out before the next is looked for."""
        left, tried = signal, set()
        for _ in range(_ROUNDS):
            rule = self._search.best(left)
            rows = self._search.rows(rule)
            if rule in tried or (squared_z := left.squared_z_at(rows)) < _MIN_SQUARED_Z:
                return
            tried.add(rule)
            shift, values = float(left.values[rows].sum() / left.weights[rows].sum()), left.values.copy()
            if shift * signal.values[rows].sum() > 0 and signal.squared_z_at(rows) >= _MIN_SQUARED_Z:
                yield Candidate(rule, 1 if shift > 0 else -1, squared_z)
            values[rows] -= shift * left.weights[rows]
            left = replace(left, values=values)

    def meets(self, rule: Rule) -> Mask:
        """Which of the kept rows meet the rule."""
        return meeting(rule, self.kept)

    def pruned(self, rule: Rule, signal: Signal, direction: int) -> Rule:
        """The rule without conditions and cuts that add next to nothing in the kept rows' signal."""

        def strength(rule: Rule) -> float:
            rows = np.flatnonzero(self.meets(rule))
            return signal.squared_z_at(rows) if signal.values[rows].sum() * direction > 0 else 0.0

        for condition in rule:
            at, enough = rule.index(condition), 0.98 * strength(rule)
            options = ((*rule[:at], *simpler, *rule[at + 1 :]) for simpler in condition.simpler())
            rule = next((option for option in options if strength(option) >= enough), rule)
        return rule


def meeting(rule: Rule, rows: Positions) -> Mask:
    inside = np.ones(len(rows), dtype=bool)
    for condition in rule:
        inside &= condition.holds_at(rows)
    return inside


def splits(context: Context, columns: Sequence[Column], known: Mask, groups: Positions | None) -> list[Split]:
    """A small table's halves take both roles in turn. A big table's search leaves most rows for judging.

    No group has rows on both sides. Too few rows give no split.
    """
    rows = _shuffled(context, columns)
    rows = rows[known[rows]]
    if len(rows) < 2 * MIN_ROWS:
        return []
    most = int(np.clip(_MAX_VALUES // len(columns), _MIN_SEARCHED, _MAX_SEARCHED))
    end = min(len(rows) // 2, most)
    if groups is not None:
        rows = rows[np.argsort(groups[rows], kind="stable")]
        starts = np.flatnonzero(np.diff(groups[rows], prepend=-1))
        end = int(starts[np.abs(starts - end).argmin()])
    first, second = rows[:end], rows[end:][:_MAX_KEPT]
    pairs = [(first, second), (second, first)][: 1 + (len(rows) <= _MAX_SWAPPED)]
    return [Split(columns, *pair) for pair in pairs if min(map(len, pair)) >= MIN_ROWS]


def _shuffled(context: Context, columns: Sequence[Column]) -> Positions:
    """Rows with the same variables may differ in their weight or another column, which then orders them."""
    weights = context.sampling.weights
    if weights is None and len(columns) == len(context.table.names):
        return context.table.shuffled
    keys = [column.codes for column in columns] + ([] if weights is None else [weights])
    return content_order(keys, len(context.table), context.y)
