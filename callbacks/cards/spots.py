"""The groups of rows on which the model does badly."""

from dash import html

from paribus.callbacks.card import Card
from paribus.callbacks.dependencies import RESIDUALS
from paribus.callbacks.page_results import PageResults, require_honest_residuals
from paribus.components.widgets import Node, action, reading
from paribus.explain_core.plots.scan import scan_figure
from paribus.explain_core.utils.formatting import count

_KINDS = {"bias": "Biased", "error": "Large errors"}
_READING = (
    "Groups of rows where the model does badly, found on one part of the data and confirmed on another."
)


def _render(results: PageResults) -> Node:
    require_honest_residuals(results.explainer)
    scan, name_row = results.explainer.scan(), results.review.name_of
    items = [
        html.Li(
            [
                html.Span(_KINDS[spot.kind], className=f"badge {spot.kind}"),
                html.Div([html.B(spot.rule), html.P(spot.finding.capitalize())]),
                html.Span(count(len(spot.rows), "row"), className="size"),
                action("Open a typical row", "open", int(spot.typical_row), title=name_row(spot.typical_row)),
            ]
        )
        for spot in scan.spots
    ]
    found = (
        [html.Ol(items, className="spots"), CARD.chart(scan_figure(scan, results.view.width))]
        if items
        else []
    )
    return [reading(_READING), html.P(scan.summary, className="finding"), *found]


CARD = Card(
    name="spots",
    title="Where the model is weak",
    place="spots",
    depends_on=(*RESIDUALS, "width"),
    render=_render,
    numbers=lambda results: results.explainer.scan().frame(),
    wide=True,
)
