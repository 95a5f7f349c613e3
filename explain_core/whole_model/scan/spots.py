"""Scans the model's variables, and then the columns that it doesn't read for what those leave unexplained."""

from collections.abc import Sequence

import numpy as np

from paribus.explain_core.context import Context, once_per_context
from paribus.explain_core.diagnostics.prediction_errors import prediction_errors
from paribus.explain_core.whole_model.actual_vs_predicted import groups_off
from paribus.explain_core.whole_model.scan.confirmation import Confirmation
from paribus.explain_core.whole_model.scan.measures import BiasMeasure, ErrorMeasure
from paribus.explain_core.whole_model.scan.result import Scan, Spot
from paribus.explain_core.whole_model.scan.splits import splits
from paribus.explain_core.whole_model.unread import unread_columns

#: The highest probability of a false spot in each search. The unread columns have their own level, so
#: that the variables lose no power to them.
_BIAS_ALPHA, _ERROR_ALPHA, _UNREAD_ALPHA = 0.04, 0.03, 0.005
#: Among groups a search nearly always finds some rule to test, so it needs a stricter level.
_GROUPED_BIAS_ALPHA = 0.02


@once_per_context
def find_spots(context: Context) -> Scan:
    context.require_honest_residuals("A scan")
    unread, errors = unread_columns(context), prediction_errors(context)
    spots = _scanned(context, [], with_unread=False)
    if unread.usable:
        spots += _scanned(context, spots, with_unread=True)
    spots.sort(key=lambda spot: (spot.unread, -_added_error(context, spot)))
    names = tuple(context.table.names), tuple(unread.usable), dict(unread.left_out)
    return Scan(context.label, context.target, tuple(spots), len(errors.rows), *names)


def _scanned(context: Context, earlier: Sequence[Spot], *, with_unread: bool) -> list[Spot]:
    """The spots that the `earlier` ones don't explain."""
    errors, unread = prediction_errors(context), unread_columns(context).usable if with_unread else {}
    parts = splits(
        context, [*(context.table.columns | unread).values()], errors.residuals.known, errors.groups
    )
    if not parts:
        return []
    alpha = _UNREAD_ALPHA if unread else _BIAS_ALPHA if errors.groups is None else _GROUPED_BIAS_ALPHA
    biases = [spot for spot in earlier if spot.kind == "bias"]
    bias, error = BiasMeasure(errors, context.sampling), ErrorMeasure(errors, context.sampling)
    # A group of one column needs no search, so all rows can judge it.
    groups = groups_off(context, tuple(unread))
    found = _distinct(
        context, Confirmation(context, bias, biases, unread).spots(parts, alpha, groups), earlier
    )
    # A bias makes errors large too, which is no second finding.
    large = Confirmation(context, error, [*biases, *found], unread).spots(parts, min(alpha, _ERROR_ALPHA))
    found += _distinct(context, large, earlier)
    return found


def _added_error(context: Context, spot: Spot) -> float:
    """The root of about how much squared error the spot adds."""
    weight, size = prediction_errors(context).weights[spot.rows].sum(), abs(spot.effect)
    return float(np.sqrt(weight * size) * np.sqrt(size + 2 * (spot.usual or 0)))


def _distinct(context: Context, spots: Sequence[Spot], earlier: Sequence[Spot]) -> list[Spot]:
    """Drops a spot that mostly lies in worse or `earlier` ones, unless it is clearly more extreme."""
    kept: list[Spot] = []
    for spot in sorted(spots, key=lambda spot: -_added_error(context, spot)):
        least = min(abs(spot.low), abs(spot.high))
        covered = np.zeros(len(spot.rows), dtype=bool)
        # Biases were confirmed net of the earlier ones already.
        for other in kept + [one for one in earlier if one.kind == spot.kind == "error"]:
            shared = np.isin(spot.rows, other.rows, kind="table")
            stands_out = least > 1.25 * abs(other.effect) and 2 * shared.sum() < len(other.rows)
            if (spot.effect > 0) == (other.effect > 0) and not stands_out:
                covered |= shared
        if covered.mean() < 0.5:
            kept.append(spot)
    return kept
