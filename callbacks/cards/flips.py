"""The smallest changes that take the prediction across a threshold, within limits that the user can set."""

from collections.abc import Callable, Hashable

import pandas as pd
from dash import html

from paribus.callbacks.card import Card, Priority
from paribus.callbacks.dependencies import CASE, MODEL, NEIGHBOURS, cached_by
from paribus.callbacks.limit_fields import limit_fields, typed_limits
from paribus.callbacks.page_results import PageResults
from paribus.callbacks.threshold import threshold_field
from paribus.components.controls import Controls
from paribus.components.view import Change
from paribus.components.widgets import Node, action, button, group, reading, small
from paribus.explain_core.diagnostics.recourse import Recourse, RecourseOption
from paribus.explain_core.models.amounts import beside_threshold, difference
from paribus.explain_core.utils.errors import ModelError
from paribus.explain_core.utils.formatting import exact_text
from paribus.explain_core.what_if.edits import Edit
from paribus.explain_core.what_if.flips import nearest_across
from paribus.explain_core.what_if.goal import Goal, usual_threshold
from paribus.explain_core.what_if.limits import assumed_limits

_READING = "The smallest plausible changes, up to three together, that cross the threshold."
_CAVEAT = "These describe the model, not causes in the world."


def _render(results: PageResults) -> Node:
    field = threshold_field(results.view.threshold, _default_threshold(results), results.target)
    findings, shown = [], []
    if not field.get("error"):
        findings = _findings(results, results.review.name_of)
        shown = [edit.variable for option in _recourse(results).options for edit in option.edits]
    parts = [Controls("threshold", [field]), group(findings), limit_fields(results, shown)]
    return [reading(_READING), *parts, small(_CAVEAT)]


def _report(results: PageResults) -> Node:
    return [reading(_READING), *_findings(results, results.name_row_in_report), small(_CAVEAT)]


@cached_by(*MODEL)
def _default_threshold(results: PageResults) -> float:
    """Where no decision says otherwise, a score's sign counts, and an amount's median."""
    if (usual := usual_threshold(results.target)) is not None:
        return usual
    if results.target.output != "value":
        return 0.0
    return float(f"{pd.Series(results.explainer.context.reference_predictions).median():.3g}")


@cached_by(*CASE, "threshold", "limits")
def _recourse(results: PageResults) -> Recourse:
    threshold = _default_threshold(results) if results.threshold is None else results.threshold
    return results.explainer.recourse(results.observation, threshold, typed_limits(results)[0])


def _findings(results: PageResults, name_row: Callable[[int], str] | None) -> list[Node]:
    """Without `name_row`, no other row is named."""
    result = _recourse(results)
    lead = f"To take it {result.destination}:"
    if not result.options:
        lead = f"{result.none_found} that takes it {result.destination}."
    if results.threshold is None and results.target.output == "value":
        lead = f"No threshold is set, so this one is about the median prediction. {lead}"
    return [
        html.P(lead, className="finding"),
        html.Ul([_option(results, result, option) for option in result.options], className="flips"),
        *_beyond_reach(results, result),
        *_nearest(results, result, name_row),
        *map(small, [*result.limit_notes, *result.caveats]),
    ]


def _option(results: PageResults, result: Recourse, option: RecourseOption) -> Node:
    # With the page's own settings, the verdict is the one that shows after "Try it".
    verdict = results.explainer.diagnose(option.observation, **results.neighbour_options).verdict
    moved = difference(result.target, option.prediction - result.prediction)
    changes = {f"set.{name}": exact_text(new) for name, new in option.changes.items()}
    trust = html.P(f"After that: {verdict.summary}", className=f"small {verdict.status}")
    return html.Li(
        [
            group([_edit(edit, results.withheld) for edit in option.edits]),
            html.Span(f"{result.written[option.prediction]} ({moved})"),
            action("Try it", "try", changes, "link"),
            trust,
        ]
    )


def _edit(edit: Edit, withheld: tuple[Hashable, ...]) -> Node:
    """A level of a withheld variable may identify another row."""
    movement = "→ another value, not shown here" if edit.variable in withheld else edit.movement
    fix: Change = {f"limit.{name}": "fixed" for name in edit.columns}
    keep = button("leave as it is", fix, "link keep", f"Find ways that leave {edit.label} as it is")
    return html.P(["so " if edit.follows else None, html.B(edit.label), f" {movement} ", keep])


def _beyond_reach(results: PageResults, result: Recourse) -> list[Node]:
    """A reviewer needs to know if the decision turns on age or sex, though that is no advice."""
    context, typed = results.explainer.context, typed_limits(results)[0]
    names = [name for name in assumed_limits(context) if name not in typed and name not in context.limits]
    try:
        changes = (
            results.explainer.flips(results.observation, result.threshold, names).changes if names else ()
        )
    except ModelError:  # the search for options has said so already
        return []
    labels = " or ".join(change.label for change in changes if not change.actionable)
    return [html.P(f"A different {labels} alone would also flip it, but that is no choice.")] * bool(labels)


def _nearest(results: PageResults, result: Recourse, name_row: Callable[[int], str] | None) -> list[Node]:
    goal = Goal(result.threshold, result.prediction)
    row, _, prediction = nearest_across(results.explainer.context, results.observation, goal)
    if row is None or prediction is None:
        return [html.P("No real row is predicted on the other side.")]
    if name_row is None:
        return []
    nearest = f"{name_row(row)}, at {beside_threshold(result.target, result.threshold, prediction)[1]}"
    link = action("Open it", "open", row, "link")
    return [html.P([f"The nearest real row on the other side is {nearest}. ", link])]


CARD = Card(
    name="flips",
    title="What would flip it",
    place="prediction",
    depends_on=(*NEIGHBOURS, "threshold", "limits"),
    render=_render,
    report=_report,
    priority=Priority.LAST,
)
