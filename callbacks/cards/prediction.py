"""The prediction, and how far the edits have moved it."""

from paribus.callbacks.card import Card, Priority
from paribus.callbacks.dependencies import CASE
from paribus.callbacks.page_results import PageResults
from paribus.components import answer
from paribus.components.widgets import Node


def _render(results: PageResults) -> Node:
    selection, explainer = results.selection, results.explainer
    before = float(explainer.predict(results.original)[0]) if selection.edits else None
    heading = f"{selection.name}{', edited' if selection.edits else ''} · {explainer.label}"
    return answer.prediction(results.target, heading, results.prediction, before)


CARD = Card(
    name="prediction",
    place="headline",
    depends_on=CASE,
    render=_render,
    report=_render,
    priority=Priority.FIRST,
    can_be_slow=False,
)
