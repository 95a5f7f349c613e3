"""The rows in two parts: rules are searched for on one, and the other is kept to judge them."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from paribus.explain_core.data.table import ReferenceTable
from paribus.explain_core.utils.arrays import Mask, Positions
from paribus.explain_core.whole_model.scan.result import MIN_ROWS
from paribus.explain_core.whole_model.scan.rules import Bins, Rule
from paribus.explain_core.whole_model.scan.search import RuleSearch, Signal

_MAX_VALUES = 5_000_000
_MAX_SEARCHED = 200_000
_MIN_SEARCHED = 5_000
_ROUNDS = 8
_MIN_SURPRISE = 6.0
_MAX_SWAPPED = 5_000


class Candidate(NamedTuple):
    rule: Rule
    direction: int
    surprise: float


class Split:
    def __init__(self, table: ReferenceTable, searched: Positions, kept: Positions) -> None:
        self.searched, self.kept = np.sort(searched), np.sort(kept)
        fewest = max(MIN_ROWS // 2, math.ceil(MIN_ROWS * len(searched) / len(kept)))
        self._search = RuleSearch(
            [Bins(one, self.searched, fewest) for one in table.columns.values()], fewest
        )

    def candidates(self, signal: Signal) -> Iterator[Candidate]:
        """From the searched rows' signal. Each rule's effect is taken out before the next is looked for."""
        left, tried = signal, set()
        for _ in range(_ROUNDS):
            rule = self._search.best(left)
            rows = self._search.rows(rule)
            if rule in tried or (surprise := left.surprise_at(rows)) < _MIN_SURPRISE:
                return
            tried.add(rule)
            shift, values = float(left.values[rows].mean()), left.values.copy()
            if shift * signal.values[rows].sum() > 0 and signal.surprise_at(rows) >= _MIN_SURPRISE:
                yield Candidate(rule, 1 if shift > 0 else -1, surprise)
            values[rows] -= shift
            left = replace(left, values=values)

    def meets(self, rule: Rule) -> Mask:
        """Which of the kept rows meet the rule."""
        inside = np.ones(len(self.kept), dtype=bool)
        for condition in rule:
            inside[inside] = condition.holds_at(self.kept[inside])
        return inside

    def all_rows(self, rule: Rule) -> Positions:
        return np.sort(np.append(self.kept[self.meets(rule)], self.searched[self._search.rows(rule)]))

    def pruned(self, rule: Rule, signal: Signal, direction: int) -> Rule:
        """The rule without conditions and cuts that add next to nothing in the kept rows' signal."""

        def strength(rule: Rule) -> float:
            rows = np.flatnonzero(self.meets(rule))
            return signal.surprise_at(rows) if signal.values[rows].sum() * direction > 0 else 0.0

        for condition in rule:
            at, enough = rule.index(condition), 0.98 * strength(rule)
            options = ((*rule[:at], *simpler, *rule[at + 1 :]) for simpler in condition.simpler())
            rule = next((option for option in options if strength(option) >= enough), rule)
        return rule


def splits(table: ReferenceTable, shuffled: Positions) -> list[Split]:
    """A small table's halves take both roles in turn. A big table's search leaves most rows for judging."""
    most = int(np.clip(_MAX_VALUES // len(table.names), _MIN_SEARCHED, _MAX_SEARCHED))
    first, second = np.split(shuffled, [min(len(shuffled) // 2, most)])
    swapped = [Split(table, second, first)] if len(shuffled) <= _MAX_SWAPPED else []
    return [Split(table, first, second), *swapped]
