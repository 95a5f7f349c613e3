"""A prediction, and the decision that is taken on it, in one sentence."""

from paribus.explain_core.models.amounts import amount, beside_threshold
from paribus.explain_core.models.decision import Decision
from paribus.explain_core.models.target import Target
from paribus.explain_core.utils.formatting import capitalised


def headline(target: Target, prediction: float, decision: Decision | None) -> str:
    """
    >>> default = Target("probability", "y", (False, True), True, given_label="default")
    >>> headline(default, 0.3412, Decision(0.2, "Approved", "Declined"))
    'Declined: 34.1% chance of default, above the 20% limit.'
    >>> headline(Target("value", "price", unit="$"), 212_000, None)
    'The predicted price is $212,000.'
    """
    limit, value = (
        beside_threshold(target, decision.threshold, prediction)
        if decision
        else (None, amount(target, prediction))
    )
    what = f"{value} {target.title}" if target.is_probability else f"the {target.title} is {value}"
    if decision is not None:
        what += f", {_relation(prediction, decision)} the {limit} limit"
    word = decision and decision.word_for(prediction)
    return f"{word}: {what}." if word else f"{capitalised(what)}."


def dissent(target: Target, model: str, prediction: float, decision: Decision) -> str:
    """What another model says, whose prediction is on the other side.

    >>> dissent(Target("probability"), "Forest", 0.12, Decision(0.2, "Approved", "Declined"))
    'Forest would decide otherwise: Approved, at 12.0%.'
    """
    value = beside_threshold(target, decision.threshold, prediction)[1]
    return f"{model} would decide otherwise: {side(prediction, decision)}, at {value}."


def side(prediction: float, decision: Decision) -> str:
    """The user's word for the prediction's side, or else "above the limit" or the like."""
    return decision.word_for(prediction) or f"{_relation(prediction, decision)} the limit"


def _relation(prediction: float, decision: Decision) -> str:
    return "at" if prediction == decision.threshold else "above" if decision.is_above(prediction) else "below"
