"""The limits in force for one search, and the sentence that says them."""

from collections.abc import Hashable, Mapping
from typing import Any

from paribus.explain_core.context import Context, once_per_context
from paribus.explain_core.data.change_limits import FREE, Limit, assumed_limit, read_limits
from paribus.explain_core.utils.formatting import joined

_MAX_NAMED = 12


def stated_limits(context: Context, given: Any) -> dict[Hashable, Limit]:
    """The explainer's limits, with those of one call in their place."""
    return {
        **context.limits,
        **read_limits(context.table, given, context.unread.columns, context.predictor.derived_columns),
    }


@once_per_context
def assumed_limits(context: Context) -> Mapping[Hashable, Limit]:
    found = {name: assumed_limit(column) for name, column in context.table.columns.items()}
    return {name: limit for name, limit in found.items() if limit.assumed}


def describe_limits(context: Context, limits: Mapping[Hashable, Limit]) -> list[str]:
    """A sentence for the stated limits, and one for the assumed ones."""
    sentences, columns = [], {**context.table.columns, **context.predictor.derived_columns}
    leads = {False: "Constraints", True: "Assumed from the names, unless you say otherwise"}
    for assumed, lead in leads.items():
        by_rule: dict[str, list[str]] = {}
        for name, limit in limits.items():
            if limit.assumed == assumed and limit != FREE:
                by_rule.setdefault(_in_words(limit), []).append(columns[name].label)
        parts = [f"{joined(labels, _MAX_NAMED)} {words}" for words, labels in by_rule.items()]
        sentences += [f"{lead}: {'; '.join(parts)}."] * bool(parts)
    return sentences


def _in_words(limit: Limit) -> str:
    if limit.codes is not None:
        return f"can become {limit.text.strip('|').replace('|', ' or ')}" if limit.codes else "can't change"
    way, _, bounds = limit.text.partition(" ") if limit.direction else ("", "", limit.text)
    low, _, high = bounds.partition("..")
    ends = [f"at least {low}"] * bool(low) + [f"at most {high}"] * bool(high)
    within = f"{low} to {high}" if low and high else "".join(ends)
    if not way:
        return f"can become {within or 'anything'}"
    return f"can only go {way}" + f" ({within})" * bool(within)
