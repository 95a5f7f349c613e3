"""The models' errors on the same neighbours."""

from dash import html

from paribus.callbacks.card import Card, Priority
from paribus.callbacks.dependencies import NEIGHBOURS, cached_by
from paribus.callbacks.page_results import PageResults, require_honest_residuals
from paribus.components.widgets import Node, reading
from paribus.explain_core.explainer import contexts_of
from paribus.explain_core.plots.comparison import comparison_figure
from paribus.explain_core.whole_model.comparison import Comparison, compare_near

_READING = (
    "How far each model is behind the best on the same neighbours: a line that crosses 0 may be chance."
)


@cached_by(*NEIGHBOURS)
def _comparison(results: PageResults) -> Comparison:
    models = [results.explainer, *results.rivals]
    require_honest_residuals(*models)
    return compare_near(contexts_of(models), results.diagnosis.neighbourhoods)


def _render(results: PageResults) -> Node:
    if not results.rivals:
        return None
    comparison = _comparison(results)
    return [
        reading(_READING),
        html.P(comparison.message, className="finding"),
        CARD.chart(comparison_figure(comparison)),
    ]


CARD = Card(
    name="comparison",
    title="Which model is better here",
    place="prediction",
    depends_on=NEIGHBOURS,
    render=_render,
    report=_render,
    numbers=lambda results: _comparison(results).frame(),
    priority=Priority.LAST,
)
