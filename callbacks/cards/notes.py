"""Remarks on the data and the residuals, at the foot of the page."""

from paribus.callbacks.card import Card
from paribus.callbacks.cards.checks import BESIDE_CHECKS
from paribus.callbacks.dependencies import RESIDUALS
from paribus.callbacks.page_results import PageResults
from paribus.components import answer
from paribus.components.widgets import Node
from paribus.explain_core.diagnostics.notes import notes
from paribus.explain_core.utils.errors import ParibusError


def remarks(results: PageResults, *, on_page: bool = False) -> list[str]:
    """What a reader should know about the data and the residuals. A report names other rows only if asked."""
    context = results.explainer.context
    found = notes(context, name_rows=on_page or results.view.with_rows)
    return [
        *results.review.remarks,
        *(text for topic, text in found.items() if topic not in BESIDE_CHECKS),
        context.why_no_residuals or context.residuals.description,
        *(["The rows are treated as independent."] if results.view.independent and not on_page else []),
    ]


def _render(results: PageResults) -> Node:
    try:
        lines = remarks(results, on_page=True)
    except ParibusError:  # a refit failed, and the checks say so
        lines = results.review.remarks
    return answer.notes(lines)


CARD = Card(name="notes", place="footer", depends_on=RESIDUALS, render=_render, can_be_slow=False)
