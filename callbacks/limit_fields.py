"""The limits that are typed on the page, and the form for them."""

from collections.abc import Hashable, Iterable

from dash import html

from paribus.callbacks.page_results import PageResults
from paribus.components.controls import Control, Controls, control
from paribus.components.widgets import Node, small
from paribus.explain_core.data.change_limits import FREE, read_limit
from paribus.explain_core.data.columns import Column
from paribus.explain_core.utils.errors import ParibusError
from paribus.explain_core.what_if.limits import assumed_limits

#: With more variables, the form has those that are limited or proposed: any other needs no limit yet.
_MAX_FIELDS = 24
_HELP = "Type fixed, free, up or down, a range such as 500..2000, or the allowed values as a|b."


def typed_limits(results: PageResults) -> tuple[dict[Hashable, str], dict[Hashable, str]]:
    """The link's rules, and the errors of those that can't be read. Such a variable is left unchanged."""
    rules, errors = {}, {}
    for typed, rule in results.view.limits:
        if typed in results.names and rule.strip():
            name = results.names[typed]
            try:
                rules[name] = read_limit(results.explainer.context.table.columns[name], rule).text
            except ParibusError as error:
                rules[name], errors[name] = "fixed", f"{error} Until then, it counts as fixed."
    return rules, errors


def limit_fields(results: PageResults, proposed: Iterable[Hashable]) -> Node:
    context, (rules, errors) = results.explainer.context, typed_limits(results)
    defaults, typed = {**assumed_limits(context), **context.limits}, dict(results.view.limits)
    names = context.table.names
    if len(names) > _MAX_FIELDS:
        wanted = {*rules, *proposed, *list(defaults)[:_MAX_FIELDS]}
        names = [name for name in names if name in wanted]
    fields = [
        _field(
            context.table.columns[name], typed.get(str(name)), defaults.get(name, FREE).text, errors.get(name)
        )
        for name in names
    ]
    title = "Constraints: what may change" + " (one can't be read)" * bool(errors)
    parts: list[Node] = [html.Summary(title), small(_HELP), Controls("limits", fields)]
    return html.Details(parts, className="limits")


def _field(column: Column, typed: str | None, default: str, error: str | None) -> Control:
    words = ["fixed", "free"] + ["up", "down"] * (not column.is_category)
    # An empty field shows all suggestions, where a filled one shows only those that match it.
    field = control("text", f"limit.{column.name}", column.label, typed or "", default="", error=error)
    return field | {"placeholder": default, "suggestions": words}
