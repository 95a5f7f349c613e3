"""A beam search for the rule whose rows' values have the sum with the largest z-score."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from paribus.explain_core.utils.arrays import Floats, Positions
from paribus.explain_core.whole_model.scan.rules import Bins, Condition, Rule

_MAX_CONDITIONS = 3
_MAX_LEVELS = 4
_BEAM = 3
# What a second cut, or one more level, has to add to a squared z-score.
_EXTRA = 4.0


@dataclass(frozen=True)
class Signal:
    """For each sampled row, a value that is 0 on average if nothing is wrong, and its variance then."""

    values: Floats
    variances: Floats
    #: The rows' weights, which the values and variances already include.
    weights: Floats
    only_positive: bool = False

    def squared_z(self, sums: Floats, variances: Floats) -> Floats:
        squares: Floats = (np.maximum(sums, 0) if self.only_positive else sums) ** 2
        return squares / np.maximum(variances, 1e-300)

    def squared_z_at(self, rows: Positions) -> float:
        return float(self.squared_z(self.values[rows].sum(), self.variances[rows].sum()))


def winsorised(values: Floats) -> Floats:
    """Clipped at a high quantile and scaled to at most 1, so that a few outliers don't lead the search."""
    sizes = np.abs(values)
    reach = float(np.quantile(sizes, 1 - 10 / max(len(values), 200)) or sizes.max() or 1)
    return np.clip(values, -reach, reach) / reach


class RuleSearch:
    """Every condition is a run of bins, so all are scored at once from running totals over all columns."""

    def __init__(self, bins: Sequence[Bins], min_rows: int) -> None:
        self._bins, self._min_rows = list(bins), min_rows
        self._located = np.array([one.of_sample for one in bins])
        self._offsets = np.cumsum([0, *(one.missing + 1 for one in bins)])
        runs = [one.runs() for one in bins]
        self._column = np.repeat(np.arange(len(bins)), [run.shape[1] for run in runs])
        starts, stops = np.hstack(runs)
        missing = np.array([one.missing for one in bins])[self._column]
        levelled = np.array([one.column.is_category for one in bins])[self._column]
        self._extra = _EXTRA * (~levelled & (starts > 0) & (stops < missing))
        self._starts, self._stops = np.array([starts, stops]) + self._offsets[self._column]
        #: Levels are also tried as "is not".
        self._negatable = np.flatnonzero(levelled)
        #: Per condition. It is a little less than the best one gains on noise, as rules are pruned later.
        self._penalty = 1.5 * math.log(10 * len(bins))

    def rows(self, rule: Rule) -> Positions:
        inside = np.ones(self._located.shape[1], dtype=bool)
        for condition in rule:
            inside &= condition.holds_in(condition.bins.of_sample)
        return np.flatnonzero(inside)

    def best(self, signal: Signal) -> Rule:
        """The rule with the largest squared z-score, less a penalty on each condition."""
        scores: dict[Rule, float] = {(): self._score((), signal)}
        beam: list[Rule] = [()]
        for _ in range(_MAX_CONDITIONS):
            longer = {rule: self._score(rule, signal) for one in beam for rule in self._extended(one, signal)}
            # A rule that falls a whole condition's penalty behind is unlikely to catch up.
            floor = max(scores.values()) - self._penalty
            beam = [rule for rule in sorted(longer, key=lambda r: -longer[r])[:_BEAM] if longer[rule] > floor]
            scores |= longer
        return self._polished(max(scores, key=scores.__getitem__), signal)

    def _polished(self, rule: Rule, signal: Signal) -> Rule:
        """Each condition was chosen before those after it, so it is chosen again, or dropped."""
        for condition in rule:
            others = tuple(other for other in rule if other is not condition)
            options = [others, rule, *self._extended(others, signal)]
            options += [wider for one in options[1:] for wider in self._widened(one, signal)]
            rule = max(options, key=lambda option: self._score(option, signal))
        return tuple(sorted(rule, key=lambda condition: self._bins.index(condition.bins)))

    def _score(self, rule: Rule, signal: Signal) -> float:
        rows = self.rows(rule)
        if len(rows) < self._min_rows:
            return -np.inf
        return signal.squared_z_at(rows) - sum(self._penalty + _EXTRA * _extras(one) for one in rule)

    def _extended(self, rule: Rule, signal: Signal) -> Iterator[Rule]:
        """The rule with the best condition on each of the few most promising other columns."""
        totals = self._totals(self.rows(rule), signal, slice(None))
        running = np.hstack([np.zeros((3, 1)), totals.cumsum(axis=1)])
        inside = running.take(self._stops, axis=1) - running.take(self._starts, axis=1)
        outside = running[:, self._offsets[1], None] - inside[:, self._negatable]
        counts, sums, variances = np.hstack([inside, outside])
        run = np.append(np.arange(len(self._column)), self._negatable)
        scores = np.where(
            counts >= self._min_rows, signal.squared_z(sums, variances) - self._extra[run], -np.inf
        )
        columns = self._column[run]
        for condition in rule:
            scores[columns == self._bins.index(condition.bins)] = -np.inf
        for _ in range(_BEAM):
            best = int(scores.argmax())
            if scores[best] == -np.inf:
                return
            scores[columns == columns[best]] = -np.inf
            chosen = np.arange(self._starts[run[best]], self._stops[run[best]]) - self._offsets[columns[best]]
            yield (*rule, Condition(self._bins[columns[best]], tuple(chosen.tolist()), best != run[best]))

    def _widened(self, rule: Rule, signal: Signal) -> Iterator[Rule]:
        """The rule with more levels in its last condition: those most like the first one."""
        last = rule[-1]
        if not last.bins.column.is_category or last.negated or last.chosen == (last.bins.missing,):
            return
        place = self._bins.index(last.bins)
        counts, sums, _ = self._totals(self.rows(rule[:-1]), signal, slice(place, place + 1))[:, :-2]
        alike = np.sign(sums[last.chosen[0]]) * sums / np.maximum(counts, self._min_rows)
        order = np.argsort(-alike, kind="stable").tolist()
        for size in range(2, min(_MAX_LEVELS, len(order) - 1) + 1):
            yield (*rule[:-1], Condition(last.bins, tuple(sorted(order[:size]))))

    def _totals(self, rows: Positions, signal: Signal, columns: slice) -> Floats:
        """The count, sum and variance in each bin of some columns, end to end."""
        values, variances = signal.values[rows], signal.variances[rows]
        parts = []
        for bins, located in zip(self._bins[columns], self._located[columns].take(rows, axis=1), strict=True):
            located, size = located.astype(np.intp), bins.missing + 1
            parts.append([np.bincount(located, each, size) for each in (None, values, variances)])
        return np.hstack(parts)


def _extras(condition: Condition) -> int:
    return len(condition.chosen) - 1 if condition.bins.column.is_category else int(condition.is_two_sided)
