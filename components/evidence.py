"""The cards that back the answer up, each with one sentence on how to read it."""

import math
from collections.abc import Callable, Sequence

from dash import html

from paribus.components.widgets import Chart, Control, Controls, Node, action, button, card
from paribus.explain_core.diagnostics.diagnosis import Diagnosis
from paribus.explain_core.diagnostics.fidelity import Fidelity
from paribus.explain_core.models.amounts import amount, difference
from paribus.explain_core.models.target import Target
from paribus.explain_core.plots.bias import bias_figure
from paribus.explain_core.plots.comparison import comparison_figure
from paribus.explain_core.plots.fidelity import fidelity_figure
from paribus.explain_core.plots.profiles import ProfileChart
from paribus.explain_core.statistics.two_sample import Significance
from paribus.explain_core.utils.formatting import exact_text, number, p_value, value_text
from paribus.explain_core.what_if.flips import Flips
from paribus.explain_core.whole_model.comparison import Comparison

TITLES = {
    "profiles": "What would change it",
    "flips": "What would flip it",
    "comparison": "Which model is better here",
    "fidelity": "Errors here and elsewhere",
    "bias": "Bias, near and further out",
    "neighbours": "The most similar rows",
    "rows": "All rows",
    "pair": "Two variables at once",
    "spots": "Where the model is weak",
    "own": "Explore your own table",
}


def unavailable(name: str, why: str) -> Node:
    """What a section shows in place of its result."""
    return [*([html.H2(TITLES[name])] if name in TITLES else []), html.P(why, className="empty")]


def profiles(chart: ProfileChart, width: int, live: bool = True, problems: Sequence[str] = ()) -> Node:
    if chart.centred:
        reading = "Each curve is centred on its own mean: where they overlap, the variable acts alike on all."
    else:
        dot = ": click it to move the dot." if live else ", and the dot is where it is now."
        reading = f"Each curve is the prediction if only that value changed{dot}"
    if chart.residual_bars:
        reading += " Grey curves are similar rows, and bars lead to their real outcomes."
    elif chart.stability is not None:
        reading += " Grey curves are similar rows."
    measure = "Non-additivity is how far, in shape," if chart.centred else "Spread is how far"
    remarks = [
        *problems,
        *([f"{measure} the similar rows' curves are from this one, on average."] if chart.stability else []),
    ]
    figure = Chart("profiles", TITLES["profiles"], chart.figure(width))
    return card(TITLES["profiles"], reading, figure, *(html.P(line, className="small") for line in remarks))


def fidelity(result: Fidelity) -> Node:
    def test(name: str, symbol: str, outcome: Significance) -> Node:
        found = f"{symbol} = {number(outcome.statistic)}, {p_value(outcome.pvalue)}"
        return html.Div([html.Dt(name), html.Dd("too few rows" if math.isnan(outcome.pvalue) else found)])

    reading = "A residual is how far the outcome was above (blue) or below (red) the prediction."
    caveat = (
        "These two tests ask only whether the residuals look different here. They often do for a perfect "
        "model too, so the checks at the top don't rest on them. "
    )
    return card(
        TITLES["fidelity"],
        reading,
        Chart("fidelity", TITLES["fidelity"], fidelity_figure(result)),
        html.Dl([test("Kolmogorov-Smirnov", "D", result.ks), test("Wilcoxon", "W", result.wilcoxon)]),
        html.P(caveat + result.residuals.description, className="small"),
    )


def bias(diagnosis: Diagnosis) -> Node:
    reading = "The neighbours' average residual, with its range: where that leaves zero, the model is off."
    return card(TITLES["bias"], reading, Chart("bias", TITLES["bias"], bias_figure(diagnosis.bias_by_k)))


def comparison(result: Comparison) -> Node:
    return card(
        TITLES["comparison"],
        "How far each model is behind the best on the same neighbours: a line that crosses 0 may be chance.",
        html.P(result.message, className="finding"),
        Chart("comparison", TITLES["comparison"], comparison_figure(result)),
    )


def flips(result: Flips | None, threshold: Control, call_row: Callable[[int], str] | None) -> Node:
    """`result` is None while the threshold can't be read. Without `call_row`, no other row is named."""
    reading = "The smallest plausible changes of one value that cross a threshold."
    findings = [] if result is None else _flip_findings(result, call_row)
    caveat = html.P("These describe the model, not causes in the world.", className="small")
    return card(TITLES["flips"], reading, Controls("threshold", [threshold]), *findings, caveat)


def _moved(target: Target, value: float, before: float) -> str:
    return f"{amount(target, value)} ({difference(target, value - before)})"


def _flip_findings(result: Flips, call_row: Callable[[int], str] | None) -> list[Node]:
    target = result.target
    changes = [
        html.Li(
            [
                html.Span(
                    [
                        html.B(str(change.variable)),
                        f" {value_text(change.current)} → {value_text(change.value)}",
                    ]
                ),
                html.Span(_moved(target, change.prediction, result.prediction)),
                button("Try it", {f"set.{change.variable}": exact_text(change.value)}, "link"),
            ]
        )
        for change in result.changes[:5]
    ]
    goal = (
        f"{'below' if result.prediction >= result.threshold else 'up to'} {amount(target, result.threshold)}"
    )
    lead = (
        f"To take it {goal}:"
        if changes
        else f"No plausible change of one value was found that takes it {goal}."
    )
    parts: list[Node] = [html.P(lead, className="finding"), html.Ul(changes, className="flips")]
    if result.nearest_row is None or result.nearest_prediction is None:
        parts.append(html.P("No real row is predicted on the other side."))
    elif call_row is not None:
        nearest = f"{call_row(result.nearest_row)}, at {amount(target, result.nearest_prediction)}"
        link = action("Open it", "open", int(result.nearest_row), "link")
        parts.append(html.P([f"The nearest real row on the other side is {nearest}. ", link]))
    return parts
