"""The checks that say whether the prediction can be trusted."""

from paribus.callbacks.card import Card
from paribus.callbacks.dependencies import NEIGHBOURS
from paribus.callbacks.page_results import PageResults
from paribus.components import answer
from paribus.components.widgets import Node


def _render(results: PageResults) -> Node:
    return answer.checks(results.diagnosis, results.awaiting_reference)


CARD = Card(
    name="checks",
    place="verdict",
    depends_on=NEIGHBOURS,
    render=_render,
    report=lambda results: answer.checks(results.diagnosis),
)
