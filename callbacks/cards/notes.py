"""Remarks on the data and the residuals, at the foot of the page."""

from paribus.callbacks.card import Card
from paribus.callbacks.dependencies import RESIDUALS
from paribus.callbacks.page_results import PageResults
from paribus.components import answer
from paribus.components.widgets import Node
from paribus.explain_core.utils.errors import ParibusError


def remarks(results: PageResults) -> list[str]:
    """What a reader should know about the data and the residuals."""
    explainer = results.explainer
    return [
        *results.review.remarks,
        explainer.context.why_no_residuals or explainer.context.residuals.description,
    ]


def _render(results: PageResults) -> Node:
    try:
        lines = remarks(results)
    except ParibusError:  # a refit failed, and the user still needs the button that undoes it
        lines = results.review.remarks
    return answer.notes(lines, results.view.reference is not None)


CARD = Card(name="notes", place="footer", depends_on=RESIDUALS, render=_render, can_be_slow=False)
