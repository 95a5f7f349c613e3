"""The models against each other on all rows, and the regions where each is better."""

from functools import partial

from dash import html

from paribus.callbacks.card import Card, Priority
from paribus.callbacks.dependencies import RESIDUALS
from paribus.callbacks.model_links import may_report, rows_meeting
from paribus.callbacks.page_results import PageResults, require_honest_residuals
from paribus.components.model_tables import link
from paribus.components.view import MODEL_TAB
from paribus.components.widgets import Node, reading, small
from paribus.explain_core.explainer import compare
from paribus.explain_core.plots.comparison import comparison_figure
from paribus.explain_core.utils.formatting import count
from paribus.explain_core.whole_model.comparison import Comparison


def _comparison(results: PageResults) -> Comparison:
    require_honest_residuals(results.explainer, *results.rivals)
    return compare([results.explainer, *results.rivals])


def _content(results: PageResults, *, on_page: bool) -> Node:
    if not results.rivals:
        return None
    comparison = _comparison(results)
    items = [
        html.Li(
            [
                html.Div([html.B(region.rule), html.P(comparison.finding(region))]),
                html.Span(
                    link(
                        count(len(region.rows), "row"),
                        rows_meeting(results, region.conditions) if on_page else None,
                    ),
                    className="size",
                ),
            ]
        )
        for region in comparison.regions
        if on_page or may_report(results, region.conditions)
    ]
    regions = [html.H3("Where each is better"), html.Ol(items, className="spots")] if items else []
    return [
        reading("How far each model is behind the best, row for row: a line that crosses 0 may be chance."),
        html.P(comparison.message, className="finding"),
        CARD.chart(comparison_figure(comparison, results.view.width)),
        *regions,
        *(
            []
            if comparison.regions
            else [small("No region was confirmed in which one model gains more than elsewhere.")]
        ),
    ]


CARD = Card(
    name="challengers",
    title="Which model is better overall",
    place=MODEL_TAB,
    depends_on=(*RESIDUALS, "width"),
    render=partial(_content, on_page=True),
    report=partial(_content, on_page=False),
    numbers=lambda results: _comparison(results).frame(),
    wide=True,
    priority=Priority.BELOW_FOLD,
)
