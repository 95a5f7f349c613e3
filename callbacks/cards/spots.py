"""The regions of the rows in which the model does badly."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from dash import html

from paribus.callbacks.card import Card
from paribus.callbacks.dependencies import RESIDUALS
from paribus.callbacks.model_links import may_report, rows_meeting
from paribus.callbacks.page_results import PageResults, require_honest_residuals
from paribus.components.model_tables import link
from paribus.components.view import MODEL_TAB
from paribus.components.widgets import Node, action, reading, small
from paribus.explain_core.plots.scan import scan_figure
from paribus.explain_core.utils.errors import listing
from paribus.explain_core.utils.formatting import capitalised, count
from paribus.explain_core.whole_model.scan import UNREAD_CAVEAT, Spot

_READING = "Regions where predictions are off, or where errors are large for such predictions."


def _content(results: PageResults, *, on_page: bool) -> Node:
    require_honest_residuals(results.explainer)
    scan = results.explainer.scan()
    spots = [spot if on_page or _may_show(results, spot) else _without_values(spot) for spot in scan.spots]
    parts = [reading(_READING), html.P(scan.summary, className="finding")]
    if read := [spot for spot in spots if not spot.unread]:
        parts.append(_listed(results, read, on_page))
    if unread := [spot for spot in spots if spot.unread]:
        parts += [
            html.H3("In columns that the model doesn't read"),
            reading(UNREAD_CAVEAT),
            _listed(results, unread, on_page),
        ]
    if len(spots) > 1:
        parts.append(CARD.chart(scan_figure(replace(scan, spots=tuple(spots)), results.view.width)))
    return [*parts, small(scan.scope)]


def _may_show(results: PageResults, spot: Spot) -> bool:
    return results.view.with_rows or (not spot.unread and may_report(results, spot.conditions))


def _without_values(spot: Spot) -> Spot:
    return replace(spot, rule=f"some values of {listing(one.column.name for one in spot.conditions)}")


def _listed(results: PageResults, spots: Sequence[Spot], on_page: bool) -> Node:
    items = []
    for spot in spots:
        rows = link(count(len(spot.rows), "row"), rows_meeting(results, spot.conditions) if on_page else None)
        parts = [
            html.Span(spot.title, className=f"badge {spot.kind}"),
            html.Div([html.B(spot.rule), html.P(capitalised(spot.finding))]),
            html.Span(rows, className="size"),
        ]
        if on_page:
            parts.append(
                action(
                    "Open a typical row",
                    "open",
                    spot.typical_row,
                    title=results.review.name_of(spot.typical_row),
                )
            )
        items.append(html.Li(parts))
    return html.Ol(items, className="spots")


CARD = Card(
    name="spots",
    title="Where the model is weak",
    place=MODEL_TAB,
    depends_on=(*RESIDUALS, "width"),
    render=partial(_content, on_page=True),
    report=partial(_content, on_page=False),
    numbers=lambda results: results.explainer.scan().frame(),
    wide=True,
)
