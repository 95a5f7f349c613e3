"""The table at the front of a report on several cases."""

from collections.abc import Sequence

from dash import html

from paribus.callbacks.cards.contributions import against_all
from paribus.callbacks.page_results import PageResults
from paribus.components.widgets import Node
from paribus.explain_core.models.amounts import amounts, span
from paribus.explain_core.models.headline import side
from paribus.explain_core.utils.errors import ParibusError
from paribus.explain_core.utils.formatting import capitalised
from paribus.explain_core.utils.progress import track


def pack_summary(cases: Sequence[PageResults]) -> Node:
    lines = [_line(number, case) for number, case in enumerate(track(cases, "Reviewing the cases"), 1)]
    head = html.Thead(html.Tr([html.Th(name) for name in lines[0]]))
    body = html.Tbody([html.Tr([html.Td(cell) for cell in line.values()]) for line in lines])
    return [html.H2("Summary"), html.Div(html.Table([head, body]), className="table")]


def _line(number: int, results: PageResults) -> dict[str, Node]:
    found, target, decision = results.diagnosis, results.target, results.decision
    value, *_ = amounts(target, found.prediction, *([decision.threshold] if decision else []))
    line: dict[str, Node] = {
        "Case": html.A(f"{number}. {results.selection.description}", href=f"#answer-{number}"),
        capitalised(target.title): value,
        "90% range": span(target, *found.interval) if found.interval else "None",
    }
    if decision:
        line["Decision"] = side(found.prediction, decision)
    try:
        line["Why"] = against_all(results).summary_for(decision)
    except ParibusError as error:
        line["Why"] = str(error)
    return line | {"Can it be trusted?": html.Span(found.verdict.summary, className=found.verdict.status)}
