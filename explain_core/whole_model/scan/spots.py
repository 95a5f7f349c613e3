"""Finds regions on one half of the rows, and keeps those that the other half confirms."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from paribus.explain_core.context import Context, once_per_context
from paribus.explain_core.statistics.mean_test import ALPHA
from paribus.explain_core.utils.arrays import Floats, Positions
from paribus.explain_core.whole_model.scan.measures import BiasMeasure, ErrorMeasure, SpotEstimate
from paribus.explain_core.whole_model.scan.result import MIN_ROWS, Scan, Spot
from paribus.explain_core.whole_model.scan.rules import Rule, rule_text
from paribus.explain_core.whole_model.scan.splits import Split, splits

# The share of a spot's effect that must be left once the biases found before it are taken out.
_MIN_NEW = 0.25


@once_per_context
def find_spots(context: Context) -> Scan:
    context.require_honest_residuals("A scan")
    table, residuals = context.table, context.residuals
    rows = table.shuffled[residuals.known[table.shuffled]]
    spots: list[Spot] = []
    if len(rows) >= 2 * MIN_ROWS:
        parts = splits(table, rows)
        shapes = context.noise_shapes
        bias = BiasMeasure(residuals.observed, residuals.predicted, context.target.is_probability, shapes)
        error = ErrorMeasure(bias.observed, bias.predicted, bias.is_probability)
        spots = _confirmed(parts, bias, bias)
        # A bias makes errors large too, which is no second finding.
        spots += _confirmed(parts, error, _without(error, spots))
    return Scan(context.label, context.target, tuple(sorted(spots, key=_harm, reverse=True)), len(rows))


def _confirmed(
    parts: Sequence[Split], plain: BiasMeasure | ErrorMeasure, net: BiasMeasure | ErrorMeasure
) -> list[Spot]:
    """Regions that stand out in the residuals as they are, and `net` of like biases found before them."""
    candidates = [(part, found) for part in parts for found in part.candidates(net.signal(part.searched))]
    # The p-values are one-sided, and a confirmed effect's 95% range must exclude 0.
    level = ALPHA / max(len(candidates), 2)
    spots: list[Spot] = []
    nets = {1: net, -1: net}
    for part, (rule, direction, _) in sorted(candidates, key=lambda pair: -pair[1].surprise):
        inside, net = part.meets(rule), nets[direction]
        if inside.sum() < MIN_ROWS:
            continue
        estimates = [measure.estimate(part.kept, inside) for measure in dict.fromkeys([plain, net])]
        confirming = [one for one in estimates if one and one.effect * direction > 0 and one.pvalue < level]
        if len(confirming) < len(estimates) or confirming[-1].effect / confirming[0].effect < _MIN_NEW:
            continue
        found, shorter = confirming[0], part.pruned(rule, net.signal(part.kept), direction)
        wider = plain.estimate(part.kept, part.meets(shorter)) if shorter != rule else None
        if wider and wider.effect * direction > 0 and wider.pvalue < level:
            rule, found = shorter, wider
        spots.append(_spot(plain, rule, part.all_rows(rule), found))
        if plain.kind == "bias":
            nets[direction] = _without(net, spots[-1:])
    return _distinct(spots)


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


def _without(measure: BiasMeasure | ErrorMeasure, biases: Sequence[Spot]) -> BiasMeasure | ErrorMeasure:
    """The measure with those biases taken out of the predictions."""
    predicted = measure.predicted.copy()
    for spot in biases:
        predicted[spot.rows] += np.mean(measure.observed[spot.rows] - predicted[spot.rows])
    return replace(measure, predicted=np.clip(predicted, 0, 1) if measure.is_probability else predicted)


def _spot(measure: BiasMeasure | ErrorMeasure, rule: Rule, rows: Positions, found: SpotEstimate) -> Spot:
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
