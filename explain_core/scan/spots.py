"""Finds regions on one half of the rows, and keeps those that the other half confirms."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from paribus.explain_core.arrays import Floats, Mask, Positions
from paribus.explain_core.mean_test import ALPHA, NoiseShapes
from paribus.explain_core.scan.measures import Bias, Error, Estimate
from paribus.explain_core.scan.result import FEWEST_ROWS, Scan, Spot
from paribus.explain_core.scan.rules import Bins, Rule, rule_text
from paribus.explain_core.scan.search import RuleSearch, Signal

if TYPE_CHECKING:
    from paribus.explain_core.explainer import Explainer

_MOST_VALUES = 5_000_000
_MOST_SEARCHED = 200_000
_FEWEST_SEARCHED = 5_000
_ROUNDS = 8
_LEAST_SURPRISE = 6.0


def find_spots(explainer: "Explainer") -> Scan:
    explainer.require_honest_residuals("A scan")
    table, residuals = explainer.table, explainer.residuals
    rows = table.shuffled[residuals.known[table.shuffled]]
    spots: list[Spot] = []
    if len(rows) >= 2 * FEWEST_ROWS:
        # Rows that a big table's search has no time for go to confirming.
        most = int(np.clip(_MOST_VALUES // len(table.names), _FEWEST_SEARCHED, _MOST_SEARCHED))
        searched, kept = map(np.sort, np.split(rows, [min(len(rows) // 2, most)]))
        fewest = max(FEWEST_ROWS // 2, math.ceil(FEWEST_ROWS * len(searched) / len(kept)))
        search = RuleSearch([Bins(column, searched, fewest) for column in table.columns.values()], fewest)
        halves = _Halves(search, searched, kept)
        shapes = explainer.cache.get("noise shapes", lambda: NoiseShapes(residuals))
        bias = Bias(residuals.observed, residuals.predicted, explainer.target.is_probability, shapes)
        spots = halves.spots(bias, bias)
        # A bias makes errors large too, which is no second finding.
        unbiased = Error(bias.observed, _corrected(bias, spots), bias.is_probability)
        spots += halves.spots(unbiased, Error(bias.observed, bias.predicted, bias.is_probability))
    return Scan(explainer.label, explainer.target, tuple(sorted(spots, key=_harm, reverse=True)), len(rows))


@dataclass(frozen=True, eq=False)
class _Halves:
    search: RuleSearch
    searched: Positions
    kept: Positions

    def spots(self, sought: Bias | Error, reported: Bias | Error) -> list[Spot]:
        """Regions that stand out by both measures."""
        candidates = dict(self._candidates(sought.signal(self.searched)))
        spots = []
        for rule, direction in candidates.items():
            inside = _meets(rule, self.kept)
            if inside.sum() < FEWEST_ROWS:
                continue
            level = ALPHA / len(candidates)
            estimates = [measure.estimate(self.kept, inside) for measure in dict.fromkeys([reported, sought])]
            confirming = [
                one for one in estimates if one and one.effect * direction > 0 and one.pvalue < level
            ]
            if len(confirming) == len(estimates):
                rows = np.sort(np.append(self.kept[inside], self.searched[self.search.rows(rule)]))
                spots.append(_spot(reported, rule, rows, confirming[0]))
        return _distinct(spots)

    def _candidates(self, signal: Signal) -> Iterator[tuple[Rule, float]]:
        """Rules with their directions. Each one's effect is taken out before the next is looked for."""
        left = signal
        for _ in range(_ROUNDS):
            rule = self.search.best(left)
            rows = self.search.rows(rule)
            if left.surprise_at(rows) < _LEAST_SURPRISE:
                return
            shift, values = float(left.values[rows].mean()), left.values.copy()
            if shift * signal.values[rows].sum() > 0 and signal.surprise_at(rows) >= _LEAST_SURPRISE:
                yield rule, shift
            values[rows] -= shift
            left = replace(left, values=values)


def _meets(rule: Rule, rows: Positions) -> Mask:
    inside = np.ones(len(rows), dtype=bool)
    for condition in rule:
        inside[inside] = condition.holds_at(rows[inside])
    return inside


def _harm(spot: Spot) -> float:
    """About how much squared error the spot adds."""
    return len(spot.rows) * spot.effect * (spot.effect + 2 * (spot.usual or 0))


def _distinct(spots: Sequence[Spot]) -> list[Spot]:
    """Drops a spot that mostly lies in worse ones, unless it is clearly more extreme than they are."""
    kept: list[Spot] = []
    for spot in sorted(spots, key=_harm, reverse=True):
        least = min(abs(spot.low), abs(spot.high))
        covered = np.zeros(len(spot.rows), dtype=bool)
        for other in kept:
            shared = np.isin(spot.rows, other.rows, assume_unique=True)
            stands_out = least > 1.25 * abs(other.effect) and 2 * shared.sum() < len(other.rows)
            if spot.effect * other.effect > 0 and not stands_out:
                covered |= shared
        if covered.mean() < 0.5:
            kept.append(spot)
    return kept


def _corrected(bias: Bias, spots: Sequence[Spot]) -> Floats:
    """The predictions, with each spot's bias taken out."""
    predicted = bias.predicted.copy()
    for spot in spots:
        predicted[spot.rows] += np.mean(bias.observed[spot.rows] - predicted[spot.rows])
    return np.clip(predicted, 0, 1) if bias.is_probability else predicted


def _spot(measure: Bias | Error, rule: Rule, rows: Positions, found: Estimate) -> Spot:
    residuals = measure.residuals[rows]
    misses = np.abs(residuals) if measure.kind == "error" else residuals * np.sign(found.effect)
    figures = found.effect, found.low, found.high, found.usual
    typical = _typical(rule, rows, misses)
    return Spot(measure.kind, rule_text(rule), rows, *figures, typical, measure.is_probability)


def _typical(rule: Rule, rows: Positions, misses: Floats) -> int:
    """A row that shows the fault about as much as is usual here, and lies well inside the region."""
    target = misses.mean()
    showing = np.flatnonzero(misses > 0) if (misses > 0).any() else np.arange(len(rows))
    usual = showing[np.argsort(np.abs(misses[showing] - target), kind="stable")[: len(showing) // 5 + 1]]
    off_centre = np.zeros(len(usual))
    for column in (condition.bins.column for condition in rule if not condition.bins.column.is_category):
        codes = np.sort(column.codes[rows])
        off_centre += np.abs(np.searchsorted(codes, column.codes[rows[usual]]) - len(rows) / 2)
    return int(rows[usual[off_centre.argmin()]])
