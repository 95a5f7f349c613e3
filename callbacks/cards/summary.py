"""The answer in plain words. Each sentence is a card, since each is ready at another time."""

from dash import html

from paribus.callbacks.card import Card, Priority, Render
from paribus.callbacks.cards.contributions import against_all
from paribus.callbacks.dependencies import CASE, NEIGHBOURS, Dependencies
from paribus.callbacks.page_results import PageResults
from paribus.components.widgets import Node
from paribus.explain_core.models.headline import dissent, headline
from paribus.explain_core.utils.errors import ParibusError


def _decision(results: PageResults) -> Node:
    return html.B(headline(results.target, results.prediction, results.decision))


def _reasons(results: PageResults) -> Node:
    try:
        return against_all(results).summary_for(results.decision)
    except ParibusError:  # the card of contributions says why
        return None


def _trust(results: PageResults) -> Node:
    verdict = results.diagnosis.verdict
    return html.Span(verdict.summary, className=verdict.status)


def _dissent(results: PageResults) -> Node:
    if (decision := results.decision) is None:
        return None
    sentences = []
    for rival in results.rivals:
        try:
            theirs = float(rival.predict(results.selection.edited(rival))[0])
        except ParibusError:
            continue  # it needs a value that this observation lacks
        if decision.is_above(theirs) != decision.is_above(results.prediction):
            sentences.append(dissent(results.target, rival.label, theirs, decision))
    return html.Span(" ".join(sentences), className="warn") if sentences else None


def _sentence(name: str, render: Render, depends_on: Dependencies, priority: Priority) -> Card:
    return Card(
        name=name,
        place="summary",
        depends_on=depends_on,
        render=render,
        report=render,
        priority=priority,
        can_be_slow=priority is not Priority.FIRST,
    )


DECISION = _sentence("decision", _decision, (*CASE, "threshold"), Priority.FIRST)
REASONS = _sentence("reasons", _reasons, (*CASE, "threshold"), Priority.LATE_IN_SIGHT)
TRUST = _sentence("trust", _trust, NEIGHBOURS, Priority.NORMAL)
DISSENT = _sentence("dissent", _dissent, (*CASE, "threshold"), Priority.LATE_IN_SIGHT)
