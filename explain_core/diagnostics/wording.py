"""Phrases that the checks and the notes share."""

from paribus.explain_core.context import Context
from paribus.explain_core.models.amounts import size
from paribus.explain_core.models.target import Target
from paribus.explain_core.utils.formatting import number


def differences(target: Target, first: float, *others: float) -> list[str]:
    """Sizes of differences between predictions. For probabilities, the first names the unit of all."""
    if not target.is_probability:
        return [size(target, value) for value in (first, *others)]
    texts = [number(100 * abs(value), digits=2) for value in (first, *others)]
    return [f"{texts[0]} percentage points", *texts[1:]]


def kind_of_average(context: Context) -> str:
    """To follow a sentence's averages, if they are not plain means."""
    adapter = context.predictor.adapter
    return " (as geometric means)" if adapter.transform and adapter.quantile is None else ""


def too_low_or_high(residual: float) -> str:
    return "too low" if residual > 0 else "too high"


def similar_cases(context: Context, count: float) -> str:
    """The neighbours that count as evidence."""
    if context.sampling.groups is None:
        return f"{count:,.0f} similar cases"
    return f"similar cases from {count:,.0f} different groups"


def more_than(rank: float) -> str:
    """At most 99%, since the rank comes from a sample.

    >>> more_than(0.968), more_than(1.0)
    ('(more than 96% of cases)', '(more than 99% of cases)')
    """
    return f"(more than {min(int(100 * rank + 1e-9), 99)}% of cases)"
