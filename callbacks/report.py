"""Gathers the cards that have a `report` into one HTML file."""

from collections.abc import Hashable
from datetime import date

import numpy as np

from paribus.callbacks.card import Card
from paribus.callbacks.cards import CARDS
from paribus.callbacks.cards.context import describe_table
from paribus.callbacks.page_results import PageResults
from paribus.components.report import document
from paribus.components.widgets import Node
from paribus.explain_core.data.columns import CategoryColumn
from paribus.explain_core.profiles.grids import MAX_LEVELS
from paribus.explain_core.utils.errors import ParibusError


def report_html(results: PageResults) -> str:
    """Unless the view asks for them, the report holds no other row's id, values or outcome."""
    if not results.view.with_rows:
        results = results.without(_identifying(results))
    answer = [card for card in CARDS if card.place in ("headline", "verdict")]
    return document(
        title=f"Review of {results.selection.description}",
        context=f"{describe_table(results)} · {date.today().isoformat()}",
        note=results.view.note,
        headline=[_content(card, results) for card in answer if card.place == "headline"],
        checks=[_content(card, results) for card in answer if card.place == "verdict"],
        cards={card.name: _content_or_reason(card, results) for card in CARDS if card not in answer},
    )


def _content(card: Card, results: PageResults) -> Node:
    return card.report and card.titled(card.report(results))


def _content_or_reason(card: Card, results: PageResults) -> Node:
    try:
        return _content(card, results)
    except ParibusError as error:
        return card.unavailable(str(error))


def _identifying(results: PageResults) -> list[Hashable]:
    """Variables with so many levels, such as names, that showing some could identify other rows."""
    table = results.explainer.context.table
    return [
        name
        for name, column in table.columns.items()
        if isinstance(column, CategoryColumn)
        and np.count_nonzero(column.counts) > min(MAX_LEVELS, len(table) / 2)
    ]
