"""The prediction's 90% range, and the observed outcome."""

import pandas as pd

from paribus.callbacks.card import Card, Draft, Priority
from paribus.callbacks.dependencies import NEIGHBOURS
from paribus.callbacks.page_results import PageResults
from paribus.components import answer
from paribus.components.widgets import Node
from paribus.explain_core.diagnostics.interval import interval_meaning, interval_remarks
from paribus.explain_core.models.amounts import observed, span


def _outcome(results: PageResults) -> str:
    y, position = results.explainer.context.y, results.selection.position
    if results.selection.edits:
        return "Edited, so no observed outcome"
    if y is None or position is None or pd.isna(y.iloc[position]):
        return "No observed outcome"
    return f"Observed: {observed(results.target, y.iloc[position])}"


def _render(results: PageResults) -> Node:
    found, outcome = results.diagnosis, _outcome(results)
    if found.interval is None:
        return answer.interval(None, found.interval_message, [outcome])
    near = found.neighbourhoods
    remarks = interval_remarks(near, found.interval, found.mean_interval, results.decision)
    return answer.interval(span(found.target, *found.interval), interval_meaning(near), [*remarks, outcome])


def _draft(results: PageResults) -> Node:
    return answer.interval("…", "It is being learnt from the reference rows.", [_outcome(results)])


CARD = Card(
    name="interval",
    place="headline",
    depends_on=(*NEIGHBOURS, "threshold"),
    render=_render,
    report=_render,
    draft=Draft(NEIGHBOURS, _draft),
    priority=Priority.LATE_IN_SIGHT,
)
