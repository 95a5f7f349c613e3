"""What the range means, in words for the page and the command line."""

import numpy as np

from paribus.explain_core.diagnostics.interval.outcome import outcome_space
from paribus.explain_core.diagnostics.neighbourhoods import Neighbourhoods
from paribus.explain_core.models.amounts import beside_threshold, span
from paribus.explain_core.models.decision import Decision
from paribus.explain_core.models.target import Target

Ends = tuple[float, float]


def interval_meaning(neighbourhoods: Neighbourhoods) -> str:
    """What the range of one observation promises."""
    context = neighbourhoods.context
    if context.target.is_probability:
        return "This case's true probability lies in such a range 9 times in 10."
    often = f"{'at least ' if outcome_space(context).has_ties else ''}9 times in 10"
    if context.sampling.exposure is not None:
        return f"The outcome per unit lies in such a range {often}, with rows weighted by their exposure."
    return f"The outcome lies in such a range {often}."


def interval_remarks(
    neighbourhoods: Neighbourhoods, interval: Ends, mean_interval: Ends | None, decision: Decision | None
) -> list[str]:
    """What else a reader should know of one observation's range, a short sentence each."""
    target, prediction = neighbourhoods.context.target, float(neighbourhoods.predictions[0])
    remarks = []
    if decision and (crossing := _crossing(target, decision, prediction, interval, mean_interval)):
        remarks.append(crossing)
    if mean_interval:
        remarks.append(f"The average for such cases is likely {span(target, *mean_interval)}.")
    if way := _direction(neighbourhoods, mean_interval or interval):
        remarks.append(f"Similar rows turned out {way} than predicted.")
    return remarks


def _direction(neighbourhoods: Neighbourhoods, ends: Ends) -> str | None:
    """Only where the range excludes the prediction, and the neighbours' mean residual is on that side.

    That must hold both for the neighbours that are shown and for the weighted, independent ones.
    """
    prediction = neighbourhoods.predictions[0]
    if ends[0] <= prediction <= ends[1]:
        return None
    residuals, weights = neighbourhoods.context.residuals.differences, neighbourhoods.context.sampling.weights
    counted = neighbourhoods.independent.rows[0]
    means = np.array(
        [
            residuals[neighbourhoods.rows[0]].mean(),
            np.average(residuals[counted], weights=None if weights is None else weights[counted]),
        ]
    )
    if prediction < ends[0]:
        return "higher" if (means > 0).all() else None
    return "lower" if (means < 0).all() else None


def _crossing(
    target: Target, decision: Decision, prediction: float, interval: Ends, mean_interval: Ends | None
) -> str | None:
    def ends_across(ends: Ends) -> list[float]:
        return [end for end in ends if decision.is_above(end) != decision.is_above(prediction)]

    if len(across := ends_across(interval)) == 2:
        subject = "The whole range is"
    elif mean_interval and (of_mean := ends_across(mean_interval)):
        subject, across = "Even the average may be", of_mean
    elif across:
        subject = "The range reaches"
    else:
        return None
    side = "above" if decision.is_above(across[0]) else "below"
    if across[-1 if side == "above" else 0] == decision.threshold:
        side = "up to" if subject.endswith("reaches") else "at"
    threshold = beside_threshold(target, decision.threshold, prediction, *across)[0]
    word = decision.word_for(across[0])
    return f"{subject} {side} the limit of {threshold}{f', which means “{word}”' if word else ''}."
