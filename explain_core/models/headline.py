"""A prediction, and the decision that is taken on it, in one sentence."""

import re

from paribus.explain_core.models.amounts import amounts
from paribus.explain_core.models.decision import Decision
from paribus.explain_core.models.target import Target
from paribus.explain_core.utils.formatting import with_unit


def headline(target: Target, prediction: float, decision: Decision | None) -> str:
    """
    >>> default = Target("probability", "y", (False, True), True, given_label="default")
    >>> headline(default, 0.3412, Decision(0.2, "Approved", "Declined"))
    'Declined: 34.1% chance of default, above the 20% limit.'
    >>> headline(Target("value", "price", unit="$"), 212_000, None)
    'The predicted price is $212,000.'
    """
    value, *limit = _written(target, prediction, decision)
    what = f"{value} {target.title}" if target.is_probability else f"the {target.title} is {value}"
    if decision is not None:
        what += f", {_relation(prediction, decision)} the {limit[0]} limit"
    word = decision and decision.word_for(prediction)
    return f"{word}: {what}." if word else f"{what[0].upper()}{what[1:]}."


def dissent(target: Target, model: str, prediction: float, decision: Decision) -> str:
    """What another model says, whose prediction is on the other side.

    >>> dissent(Target("probability"), "Forest", 0.12, Decision(0.2, "Approved", "Declined"))
    'Forest would decide otherwise: Approved, at 12.0%.'
    """
    value = _written(target, prediction, decision)[0]
    return f"{model} would decide otherwise: {side(prediction, decision)}, at {value}."


def side(prediction: float, decision: Decision) -> str:
    """The user's word for the prediction's side, or else "above the limit" or the like."""
    return decision.word_for(prediction) or f"{_relation(prediction, decision)} the limit"


def with_target_unit(target: Target, text: str) -> str:
    """Probabilities and scores are not in the outcome's unit."""
    return with_unit(text, target.unit if target.output == "value" and not target.score_name else "")


def _relation(prediction: float, decision: Decision) -> str:
    return "at" if prediction == decision.threshold else "above" if decision.is_above(prediction) else "below"


def _written(target: Target, prediction: float, decision: Decision | None) -> list[str]:
    """The prediction and any threshold, with enough digits to tell them apart."""
    value, *limit = amounts(target, prediction, *([decision.threshold] if decision else []))
    return [
        with_target_unit(target, text) for text in (value, *(re.sub(r"\.0+%", "%", one) for one in limit))
    ]
