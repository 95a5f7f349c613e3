"""Asks of each model whether it was fitted on the rows, and shows the answers beside the verdict."""

from dash import html

from paribus.callbacks.card import Card, Priority
from paribus.callbacks.dependencies import RESIDUALS
from paribus.callbacks.page_results import PageResults
from paribus.components.widgets import Node, button, group

_ANSWERS = {
    "held-out": "was not fitted on these rows",
    "training": "was fitted on these rows, so it is refitted to check it",
}


def _question(label: str) -> Node:
    key, why = f"reference.{label}", " Rows that it has seen make it look better than it is."
    parts = [
        html.P([html.B(f"Was {label} fitted on any of these rows?"), why]),
        button("No, they are new to it", {key: "held-out"}, "primary"),
        button("Yes, refit it to check", {key: "training"}, "primary"),
    ]
    return group(parts, "question")


def _answer(label: str, answer: str) -> Node:
    # An empty answer, since none would leave the one that an earlier link gave for all models.
    again = button("Change", {f"reference.{label}": ""}, "link", f"Change the answer for {label}")
    return html.P([f"You said that {label} {_ANSWERS[answer]}. ", again], className="small")


def _render(results: PageResults) -> Node:
    answers = dict(results.view.reference)
    labels = [one.label for one in (results.explainer, *results.rivals)]
    return [
        *map(_question, results.awaiting_reference),
        *(_answer(label, answers[label]) for label in labels if label in answers),
    ]


CARD = Card(
    name="reference",
    place="verdict",
    depends_on=RESIDUALS,
    render=_render,
    priority=Priority.FIRST,
    can_be_slow=False,
)
