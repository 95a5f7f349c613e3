"""The neighbours' average residual, for more and more neighbours."""

from paribus.callbacks.card import Card, Priority
from paribus.callbacks.dependencies import NEIGHBOURS
from paribus.callbacks.page_results import PageResults, require_honest_residuals
from paribus.components.widgets import Node, reading
from paribus.explain_core.plots.bias import bias_figure

_READING = (
    "How far the neighbours' outcomes lie above their predictions. If the band misses zero, that is clear."
)


def _render(results: PageResults) -> Node:
    require_honest_residuals(results.explainer)
    return [reading(_READING), CARD.chart(bias_figure(results.diagnosis.bias_by_k))]


CARD = Card(
    name="bias",
    title="Too high or too low, near and further out",
    place="prediction",
    depends_on=NEIGHBOURS,
    render=_render,
    report=_render,
    numbers=lambda results: results.diagnosis.bias_by_k.frame(),
    priority=Priority.BELOW_FOLD,
)
