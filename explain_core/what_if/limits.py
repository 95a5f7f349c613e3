"""The limits in force for one search, and the sentence that says them."""

from collections.abc import Hashable, Mapping
from typing import Any

from paribus.explain_core.context import Context, once_per_context
from paribus.explain_core.data.change_limits import FREE, Limit, assumed_limit, read_limits
from paribus.explain_core.data.table import ReferenceTable

_MAX_NAMED = 12


def stated_limits(context: Context, given: Any) -> dict[Hashable, Limit]:
    """The explainer's limits, with those of one call in their place."""
    return {**context.limits, **read_limits(context.table, given, context.unread.columns)}


@once_per_context
def assumed_limits(context: Context) -> Mapping[Hashable, Limit]:
    found = {name: assumed_limit(column) for name, column in context.table.columns.items()}
    return {name: limit for name, limit in found.items() if limit.assumed}


def describe_limits(table: ReferenceTable, limits: Mapping[Hashable, Limit]) -> list[str]:
    """A sentence for the stated limits, and one for the assumed ones."""
    sentences = []
    for assumed, lead in ((False, "Limits"), (True, "Assumed from the names, unless you set a limit")):
        parts = [
            f"{table.columns[name].label} {_in_words(limit)}"
            for name, limit in limits.items()
            if limit.assumed == assumed and limit != FREE
        ]
        more = [f"and {len(parts) - _MAX_NAMED:,} more"] * (len(parts) > _MAX_NAMED)
        sentences += [f"{lead}: {'; '.join(parts[:_MAX_NAMED] + more)}."] * bool(parts)
    return sentences


def _in_words(limit: Limit) -> str:
    if limit.codes is not None:
        return f"can become {limit.text.strip('|').replace('|', ' or ')}" if limit.codes else "is fixed"
    way, _, bounds = limit.text.partition(" ") if limit.direction else ("", "", limit.text)
    low, _, high = bounds.partition("..")
    ends = [f"at least {low}"] * bool(low) + [f"at most {high}"] * bool(high)
    within = f"{low} to {high}" if low and high else "".join(ends)
    if not way:
        return f"can become {within or 'anything'}"
    return f"only goes {way}" + f" ({within})" * bool(within)
