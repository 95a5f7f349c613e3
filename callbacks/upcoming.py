"""What a page will ask for next: the rest of its cards, and then those of the next and previous rows."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from paribus.callbacks.card import Card, Priority
from paribus.callbacks.page_results import PageResults
from paribus.callbacks.rendering import is_slow, rendered
from paribus.components.view import Case, View
from paribus.explain_core.utils.errors import ParibusError

#: Work that began at once would hold up the thread that is sending the reply.
_SENDING_SECONDS = 0.005
#: Other rows wait until the browser, which may share the processor, has drawn this one.
_IDLE_SECONDS = 0.1
#: A card can't be interrupted, so none that is slower is rendered in advance.
_MAX_GUESSED_SECONDS = 1.0


def upcoming(results: PageResults, view: View, cards: list[Card], due: list[Card]) -> Iterator[float]:
    """A plan for `Lookahead`. `view` is as the link gives it, and `due` are the cards not yet sent."""
    for card in due:
        if is_slow(results, card):
            return
        yield _SENDING_SECONDS
        _prepare(results, card)
    # Someone who edits values will more likely edit another than step.
    if due or view.case.edits or view.tab == "own":
        return
    yield _IDLE_SECONDS
    for position in _adjacent_rows(results):
        other = PageResults(results.workspace, replace(view, case=Case(row=str(position))))
        for card in sorted(cards, key=lambda card: card.priority):
            if card.priority < Priority.LAST and not is_slow(other, card, _MAX_GUESSED_SECONDS):
                yield 0
                _prepare(other, card)


def _prepare(results: PageResults, card: Card) -> None:
    with suppress(ParibusError):  # the request for this card will show the message
        rendered(results, card, card)


def _adjacent_rows(results: PageResults) -> list[int]:
    order, place = results.stepping_order, results.stepping_place
    return [int(order[at]) for at in (place + 1, place - 1) if 0 <= at < len(order)]
