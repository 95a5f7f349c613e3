"""Finds regions on one half of the rows, and keeps those that the other half confirms."""

from collections.abc import Callable, Collection, Hashable, Sequence
from functools import partial

import numpy as np

from paribus.explain_core.context import Context
from paribus.explain_core.statistics.mean_test import ALPHA
from paribus.explain_core.utils.arrays import Floats, Positions
from paribus.explain_core.whole_model.actual_vs_predicted import Segment
from paribus.explain_core.whole_model.scan.measures import BiasMeasure, ErrorMeasure, SpotEstimate
from paribus.explain_core.whole_model.scan.result import MIN_ROWS, Spot
from paribus.explain_core.whole_model.scan.rules import subsets
from paribus.explain_core.whole_model.scan.splits import Candidate, Split, meeting
from paribus.explain_core.whole_model.subset import Subset, rule_text

#: The share of a spot's effect that must be left once the biases found before it are taken out.
_MIN_NEW = 0.25


class Confirmation:
    """A region must stand out in the residuals as they are, and net of like biases found before it.

    With `unread` columns, its rule must take one of them.
    """

    def __init__(
        self,
        context: Context,
        measure: BiasMeasure | ErrorMeasure,
        biases: Sequence[Spot],
        unread: Collection[Hashable],
    ) -> None:
        self._context, self._plain, self._unread = context, measure, unread
        #: By direction.
        self._net = dict.fromkeys((1, -1), measure.without(biases))

    def spots(self, parts: Sequence[Split], alpha: float, groups: Sequence[Segment] = ()) -> list[Spot]:
        """`groups` are known to be off already. They take their turn among the rules that a search finds."""
        candidates = [
            (part, found)
            for part in parts
            for found in part.candidates(self._net[1].signal(part.searched))
            if self._is_wanted(subsets(found.rule))
        ]
        # The p-values are one-sided, and a confirmed effect's 95% range must exclude 0.
        level = min(alpha / max(len(candidates), 1), ALPHA / 2)
        turns: list[tuple[float, Callable[[], Spot | None]]] = [
            (found.squared_z, partial(self._of_rule, part, found, level)) for part, found in candidates
        ]
        if groups:
            signal, rows = self._net[1].signal(self._plain.errors.rows), self._plain.errors.rows
            share = len(parts[0].searched) / len(rows)
            for group in groups:
                squared_z = share * signal.squared_z_at(rows.searchsorted(group.rows))
                turns.append((squared_z, partial(self._of_group, group)))
        spots = []
        for _, confirm in sorted(turns, key=lambda turn: -turn[0]):
            if spot := confirm():
                spots.append(spot)
                if spot.kind == "bias":
                    direction = 1 if spot.effect > 0 else -1
                    self._net[direction] = self._net[direction].without([spot])
        return spots

    def _is_wanted(self, conditions: Sequence[Subset]) -> bool:
        return not self._unread or any(one.column.name in self._unread for one in conditions)

    def _of_rule(self, part: Split, candidate: Candidate, level: float) -> Spot | None:
        rule, direction, _ = candidate
        inside, net = part.meets(rule), self._net[direction]
        if inside.sum() < MIN_ROWS:
            return None
        found = self._plain.estimate(part.kept, inside)
        if found is None or not _confirms(found, direction, level):
            return None
        if net is not self._plain and not _is_new(found, net.estimate(part.kept, inside), level):
            return None
        shorter = part.pruned(rule, net.signal(part.kept), direction)
        wider = self._plain.estimate(part.kept, part.meets(shorter)) if shorter != rule else None
        if wider and _confirms(wider, direction, level):
            rule, found = shorter, wider
        rows = self._plain.errors.rows
        return self._spot(subsets(rule), rows[meeting(rule, rows)], found)

    def _of_group(self, group: Segment) -> Spot | None:
        found = SpotEstimate(group.actual - group.predicted, group.low, group.high, group.pvalue / 2)
        left = self._net[1 if found.effect > 0 else -1].estimate(
            group.rows, np.ones(len(group.rows), dtype=bool)
        )
        return self._spot((group.subset,), group.rows, found) if _is_new(found, left, ALPHA / 10) else None

    def _spot(self, conditions: tuple[Subset, ...], rows: Positions, found: SpotEstimate) -> Spot:
        context, kind = self._context, self._plain.kind
        # Ties then go the same way however the table is sorted.
        shuffled = context.table.shuffled[np.isin(context.table.shuffled, rows, kind="table")]
        residuals = self._plain.errors.residuals.differences[shuffled]
        typical = _typical(
            conditions, shuffled, np.abs(residuals) if kind == "error" else residuals * np.sign(found.effect)
        )
        figures = found.effect, found.low, found.high, found.usual
        is_unread = any(one.column.name in self._unread for one in conditions)
        return Spot(
            kind, rule_text(conditions), rows, *figures, typical, context.target, conditions, is_unread
        )


def _confirms(found: SpotEstimate, direction: float, level: float) -> bool:
    return found.effect * direction > 0 and found.pvalue < level


def _is_new(found: SpotEstimate, left: SpotEstimate | None, level: float) -> bool:
    return left is not None and left.pvalue < level and left.effect / found.effect >= _MIN_NEW


def _typical(conditions: Sequence[Subset], rows: Positions, misses: Floats) -> int:
    """A row that shows the fault about as much as is usual here, and lies well inside the region."""
    target = misses.mean()
    showing = np.flatnonzero(misses > 0) if (misses > 0).any() else np.arange(len(rows))
    usual = showing[np.argsort(np.abs(misses[showing] - target), kind="stable")[: len(showing) // 5 + 1]]
    off_centre = np.zeros(len(usual))
    for column in (one.column for one in conditions if one.bounds):
        codes = np.sort(column.codes[rows])
        off_centre += np.abs(np.searchsorted(codes, column.codes[rows[usual]]) - len(rows) / 2)
    return int(rows[usual[off_centre.argmin()]])
