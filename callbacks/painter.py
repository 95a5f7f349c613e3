"""Decides what to send for a request: only the cards that changed, and quick ones before slow ones."""

import time
from collections.abc import Hashable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from threading import BoundedSemaphore

from paribus.callbacks.app_state import AppState
from paribus.callbacks.card import Card, Draft, Priority
from paribus.callbacks.cards import CARDS, prediction
from paribus.callbacks.dependencies import SOURCE, Dependencies, values_of
from paribus.callbacks.failures import message_for
from paribus.callbacks.jobs import IsSuperseded
from paribus.callbacks.own_data import own_data
from paribus.callbacks.page_results import PageResults
from paribus.callbacks.painting import Painting, Request, fingerprint
from paribus.components import answer
from paribus.components.view import TABS, View, parse_view
from paribus.components.widgets import Node, as_data
from paribus.explain_core.utils.errors import ModelError, ParibusError

#: Sending the quick cards first costs a request and a second drawing, which pays only from here on.
_SLOW_SECONDS = 0.3
_MAX_SLOW_THREADS = 2
#: The places whose cards show the link itself, and so must follow it even when it can't be used.
_FORMS = ("sidebar", "popover")


def paint(state: AppState, request: Request, is_superseded: IsSuperseded = lambda: False) -> Painting:
    painting = Painting(request)
    view = replace(parse_view(request.query), width=request.width)
    limit = state.uploads.MAX_BYTES if state.uploads else 0
    painting.state = {"uploadLimit": limit, "server": state.instance}
    has_result = prediction.CARD.name in request.painted
    results, trouble = None, None
    try:
        results = _open(state, view, request)
    except Exception as error:
        trouble = message_for(error)
        if isinstance(error, ModelError) and has_result and not view.upload:
            painting.add_frame("notice", answer.notice([trouble], True))
            painting.state |= {"tab": view.tab, "stale": True, "empty": False}
            return painting
    tabs = [tab for tab in TABS if (state.uploads if tab == "own" else results)]
    tab = view.tab if view.tab in tabs else next(iter(tabs), "none")
    problems = [
        *(results.view if results else view).problems,
        *([trouble] if trouble and tab != "own" else []),
    ]
    blockers = _blockers(results) if results else []

    painting.add_frame("notice", answer.notice([*problems, *blockers], bool(blockers)))
    painting.add_frame("tabs", answer.tabs(tab, tabs))
    if tab == "own" and state.uploads:
        painting.add_frame("own", own_data(state.uploads, view, trouble))
    if results is not None:
        cards = [card for card in CARDS if card.render and (card.place == tab or card.place not in TABS)]
        if blockers and has_result:
            # While an entry can't be used, the last good result stays, and the page shows it as stale.
            cards = [card for card in cards if card.place in _FORMS or card.name not in request.painted]
        _paint_cards(painting, results, cards, is_superseded)
    painting.state |= {"tab": tab, "stale": bool(blockers), "empty": results is None}
    return painting


def _open(state: AppState, view: View, request: Request) -> PageResults | None:
    workspace = state.workspace(view)
    if workspace is None:
        return None
    results = PageResults(workspace, view)
    if request.painted.get(prediction.CARD.name) != _key(results, prediction.CARD.depends_on):
        results.explainer.context.predictor.require_unchanged()  # a cached result would not notice
    return results


def _blockers(results: PageResults) -> list[str]:
    """Why there can be no prediction for what was asked."""
    try:
        _ = results.diagnosis.prediction
    except Exception as error:
        return [*results.selection.errors.values(), message_for(error)]
    return list(results.selection.errors.values())


def _paint_cards(
    painting: Painting, results: PageResults, cards: list[Card], is_superseded: IsSuperseded
) -> None:
    """Paint by priority, and stop before a card that would hold up those that are ready."""
    painting.wanted |= {card.name: _key(results, card.depends_on) for card in cards}
    due = sorted((card for card in cards if painting.is_due(card.name)), key=lambda card: card.priority)
    previous = None
    while due and not is_superseded():
        card = due[0]
        is_slow = _is_slow(results, card)
        if previous and (is_slow or previous.priority < Priority.BELOW_FOLD <= card.priority):
            break
        with _slot_for(results, card) if is_slow and painting.request.polls else nullcontext(True) as free:
            if not free:
                break
            _add_card(painting, results, card, card)
        painting.sent[card.name] = painting.wanted[card.name]
        previous = due.pop(0)
    for card in cards:
        if card.draft is None or is_superseded():
            continue
        # A full card includes its draft, so a change to the rest of it doesn't bring the draft back.
        draft, key = f"{card.name} draft", _key(results, card.draft.depends_on)
        if card.name in painting.sent:
            painting.sent[draft] = key
        elif card in due and painting.request.painted.get(draft) != key:
            _add_card(painting, results, card, card.draft)
            painting.sent |= {draft: key, card.name: ""}
    if not due:
        _ = results.workspace.walks_requested


def _key(results: PageResults, depends_on: Dependencies) -> str:
    return fingerprint((results.workspace.fingerprint, values_of(results.view, (*SOURCE, *depends_on))))


def _work(results: PageResults, version: Card | Draft) -> Hashable:
    """What the time to render a card mostly depends on."""
    return version, results.view.model, results.view.reference


@contextmanager
def _slot_for(results: PageResults, card: Card) -> Iterator[bool]:
    """Whether a slow card may start. During a refit, further threads would only queue behind it."""
    slots = results.workspace.slow_slots.setdefault(_work(results, card), BoundedSemaphore(_MAX_SLOW_THREADS))
    free = slots.acquire(blocking=False)
    try:
        yield free
    finally:
        if free:
            slots.release()


def _is_slow(results: PageResults, card: Card) -> bool:
    """Whether it was slow last time. The first time, any card that can be slow is taken to be."""
    last = results.workspace.seconds.get(_work(results, card))
    return card.can_be_slow and (last is None or last > _SLOW_SECONDS)


def _add_card(painting: Painting, results: PageResults, card: Card, version: Card | Draft) -> None:
    """`version` is the card itself, or its draft."""

    def render() -> Node:
        assert version.render is not None
        start = time.perf_counter()
        try:
            return as_data(card.titled(version.render(results)))
        finally:
            results.workspace.seconds[_work(results, version)] = time.perf_counter() - start

    try:
        content = results.workspace.rendered.get((version, _key(results, version.depends_on)), render)
    except Exception as error:
        content = card.unavailable(message_for(error))
        if isinstance(error, ModelError) or not isinstance(error, ParibusError):
            painting.failed.append(card.name)
    painting.content[card.name] = content
