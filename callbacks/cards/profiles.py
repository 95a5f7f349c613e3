"""The ceteris-paribus profiles, a panel for each variable."""

from collections.abc import Sequence
from dataclasses import replace

from paribus.callbacks.card import Card, Draft
from paribus.callbacks.curve_numbers import chart_numbers
from paribus.callbacks.curves import profile_chart
from paribus.callbacks.dependencies import CASE, GRID, NEIGHBOURS
from paribus.callbacks.page_results import PageResults
from paribus.components.controls import Controls, switch
from paribus.components.report import CHART_WIDTH
from paribus.components.view import MAX_PANELS
from paribus.components.widgets import Node, group, reading, small
from paribus.explain_core.plots.profile_chart import ProfileChart

#: A chart with more would be cut by a page break in print.
_PANELS_PER_SHEET = 6
_OVERLAYS = ("overlays", "all_classes", "pins", "threshold", "average")
_OWN_CURVES = (*CASE, *GRID, *_OVERLAYS, "variables", "bars", "centred", "width")


def _render(results: PageResults) -> Node:
    return [*_content(*profile_chart(results), results.view.width), _switch(results)]


def _draft(results: PageResults) -> Node:
    return [*_content(*profile_chart(results, in_full=False), results.view.width), _switch(results)]


def _switch(results: PageResults) -> Node:
    return Controls("average", [switch("average", "Show the average of all rows", results.view.average)])


def _report(results: PageResults) -> Node:
    chart, problems = profile_chart(results)
    return _content(replace(chart, call_row=results.name_row_in_report), problems, CHART_WIDTH, live=False)


def _content(chart: ProfileChart, problems: Sequence[str], width: int, live: bool = True) -> Node:
    if chart.centred:
        how_to_read = (
            "Each curve is centred on its own mean: where they overlap, the variable acts alike on all."
        )
    else:
        dot = ": drag the dot." if live else ", and the dot is where it is now."
        how_to_read = f"Each curve is the prediction if only that value changed{dot}"
    if chart.residual_bars:
        how_to_read += " Grey curves are similar rows; bars lead to their outcomes."
    elif chart.stability is not None:
        how_to_read += " Grey curves are similar rows."
    footnotes = list(problems)
    if chart.average is not None and chart.average.summary:
        footnotes.append(f"About the average: {chart.average.summary}")
    if spreads := [f"{chart.label(name)} {size}" for name in chart.variables if (size := chart.spread(name))]:
        measure = "Non-additivity is how far, in shape," if chart.centred else "Spread is how far"
        footnotes.append(
            f"{measure} the similar rows' curves are from this one, on average: {' · '.join(spreads)}."
        )
    step = len(chart.variables) if live else _PANELS_PER_SHEET
    parts = [
        replace(chart, variables=chart.variables[at : at + step])
        for at in range(0, len(chart.variables), step)
    ]
    return [
        reading(how_to_read),
        *(_drawn(part, width) for part in parts),
        group(list(map(small, footnotes)), "footnotes"),
    ]


def _drawn(chart: ProfileChart, width: int) -> Node:
    figure = chart.figure(width)
    # For assets/panels.js. Centred curves hold no predictions that the headline could follow.
    panels = [{"variable": str(name), "label": chart.label(name)} for name in chart.variables]
    figure["layout"]["meta"] = {"panels": panels, "draggable": not chart.centred, "maxPanels": MAX_PANELS}
    return CARD.chart(figure)


CARD = Card(
    name="profiles",
    title="What would change it",
    place="prediction",
    depends_on=(*_OWN_CURVES, *NEIGHBOURS, "alone"),
    render=_render,
    report=_report,
    numbers=lambda results: chart_numbers(profile_chart(results)[0], results.review.name_of),
    draft=Draft(_OWN_CURVES, _draft),
    wide=True,
)
