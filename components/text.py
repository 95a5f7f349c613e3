"""Predictions in the page's words."""

from paribus.explain_core.outcomes import Target
from paribus.explain_core.wording import number


def amount(target: Target, value: float) -> str:
    """A prediction: a percentage for probabilities."""
    return f"{value:.1%}" if target.is_probability else number(value, digits=4)


def difference(target: Target, value: float) -> str:
    """A change or a residual, with its sign."""
    if target.is_probability:
        return f"{round(100 * value, 1) + 0.0:+.1f} pts".replace("-", "−")
    return number(value, signed=True)


def sign_class(value: float) -> str:
    return "positive" if value > 0 else "negative" if value < 0 else ""
