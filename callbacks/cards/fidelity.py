"""The neighbours' residuals beside those of all rows, with two tests."""

import math

from dash import html

from paribus.callbacks.card import Card, Priority
from paribus.callbacks.dependencies import NEIGHBOURS
from paribus.callbacks.page_results import PageResults
from paribus.components.widgets import Node, reading, small
from paribus.explain_core.plots.fidelity import fidelity_figure
from paribus.explain_core.statistics.two_sample import Significance
from paribus.explain_core.utils.formatting import number, p_value

_READING = "A residual is how far the outcome was above (blue) or below (red) the prediction."
_CAVEAT = (
    "These two tests ask only whether the residuals look different here. They often do for a perfect "
    "model too, so the checks at the top don't rest on them. "
)


def _render(results: PageResults) -> Node:
    fidelity = results.diagnosis.fidelity
    return [
        reading(_READING),
        CARD.chart(fidelity_figure(fidelity)),
        html.Dl([_test("Kolmogorov-Smirnov", "D", fidelity.ks), _test("Wilcoxon", "W", fidelity.wilcoxon)]),
        small(_CAVEAT + fidelity.residuals.description),
    ]


def _test(name: str, symbol: str, outcome: Significance) -> Node:
    found = f"{symbol} = {number(outcome.statistic)}, {p_value(outcome.pvalue)}"
    return html.Div([html.Dt(name), html.Dd("too few rows" if math.isnan(outcome.pvalue) else found)])


CARD = Card(
    name="fidelity",
    title="Errors here and elsewhere",
    place="prediction",
    depends_on=NEIGHBOURS,
    render=_render,
    report=_render,
    numbers=lambda results: results.diagnosis.fidelity.frame(),
    priority=Priority.BELOW_FOLD,
)
