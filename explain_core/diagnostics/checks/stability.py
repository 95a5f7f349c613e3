"""Stability: how far the neighbours' predictions lie from this one, against what is usual at its level."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from paribus.explain_core.context import Context, once_per_context
from paribus.explain_core.diagnostics.baseline import NOTABLE_RATIO, baseline, is_unusual, rank, why_no_rank
from paribus.explain_core.diagnostics.checks.base import Description, Findings, Status
from paribus.explain_core.diagnostics.neighbourhoods import Neighbourhoods
from paribus.explain_core.diagnostics.wording import differences
from paribus.explain_core.neighbours import Metric
from paribus.explain_core.statistics.levels import LevelCurve
from paribus.explain_core.utils.arrays import Floats

TITLE = "Consistency"
QUESTION = "Do similar cases get similar predictions?"

_MIN_BAND_ROWS = 50
#: A floor on the usual spread, as a share of the predictions' mean deviation, so tiny spreads pass.
_MIN_USUAL = 0.05


class _UsualSpread(NamedTuple):
    by_level: LevelCurve
    #: Each baseline neighbourhood's spread over the usual one at its level.
    ratios: Floats


def measure(neighbourhoods: Neighbourhoods) -> Findings:
    if obstacle := why_no_rank(neighbourhoods):
        return Findings.blocked(neighbourhoods, ("spread", "usual", "rank"), obstacle)
    context, own = neighbourhoods.context, neighbourhoods.predictions
    spread = np.abs(context.reference_predictions[neighbourhoods.rows] - own[:, None]).mean(axis=1)
    # A model may round one row differently from a whole table.
    spread[spread <= 1e-12 * np.abs(own)] = 0
    by_level, elsewhere = _usual_spread(context, neighbourhoods.metric, neighbourhoods.size)
    usual = by_level(own)
    ranks = rank(_ratio(spread, usual), elsewhere)
    return Findings.of(is_unusual(spread, usual, ranks), {"spread": spread, "usual": usual, "rank": ranks})


@once_per_context
def _usual_spread(context: Context, metric: Metric, size: int) -> _UsualSpread:
    sampled, predictions = baseline(context, metric, size), context.reference_predictions
    levels, spreads = predictions[sampled.sample], sampled.spread(size)
    predictions = predictions[context.predictor.usable]
    least = _MIN_USUAL * float(np.abs(predictions - predictions.mean()).mean())
    by_level = LevelCurve(
        levels,
        lambda band: max(float(np.median(spreads[band])), least),
        _MIN_BAND_ROWS,
        (predictions.min(), predictions.max()),
    )
    return _UsualSpread(by_level, _ratio(spreads, by_level(levels)))


def _ratio(spread: Floats, usual: Floats) -> Floats:
    return np.divide(spread, usual, out=np.where(spread > 0, np.inf, 0), where=usual > 0)


def describe(neighbourhoods: Neighbourhoods, status: Status, figures: Mapping[str, float]) -> Description:
    spread, usual = differences(neighbourhoods.context.target, figures["spread"], figures["usual"])
    size = f"{spread} from this one on average, against a usual {usual} for such predictions"
    if status == "warn":
        summary = "Similar cases get unusually different predictions"
        return Description(f"{summary}.", f"{summary}: {size}.", "predictions vary unusually much")
    if not figures["spread"]:
        summary = "Similar cases all get the same prediction as this one."
        return Description(summary, summary)
    summary = "Predictions for similar cases differ no more than usual."
    if figures["spread"] > NOTABLE_RATIO * figures["usual"]:
        summary = "Predictions for similar cases differ somewhat, but within the usual range."
    return Description(summary, f"Predictions for similar cases lie {size}.")
