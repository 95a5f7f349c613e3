"""Decides what to send for a request: only the cards that changed, and quick ones before slow ones."""

from contextlib import nullcontext
from dataclasses import replace
from itertools import dropwhile

from paribus.callbacks.app_state import AppState
from paribus.callbacks.card import Card, Draft, Priority
from paribus.callbacks.cards import CARDS, prediction
from paribus.callbacks.failures import message_for
from paribus.callbacks.jobs import IsSuperseded
from paribus.callbacks.lookahead import CHANGE_SECONDS
from paribus.callbacks.own_data import own_data
from paribus.callbacks.page_results import PageResults
from paribus.callbacks.painting import Painting, Request
from paribus.callbacks.rendering import is_finished, is_slow, key_of, rendered, slow_slot
from paribus.callbacks.upcoming import upcoming
from paribus.components import answer
from paribus.components.view import TABS, View, parse_view
from paribus.explain_core.models.change import as_one_question
from paribus.explain_core.utils.errors import ModelError, ParibusError

#: With this many other pages active, all that is in sight comes in one reply, and the rest can wait.
_CROWD = 3
#: The places whose cards show the link itself, and so must follow it even when it can't be used.
_FORMS = ("sidebar", "popover")


def paint(state: AppState, request: Request, is_superseded: IsSuperseded = lambda: False) -> Painting:
    others = state.lookahead.other_pages(request.page)
    with state.lookahead.serving(request.page), as_one_question(CHANGE_SECONDS):
        painting = _paint(state, request, others >= _CROWD, is_superseded)
    if painting.upcoming and request.polls and not others and not is_superseded():
        state.lookahead.start(painting.upcoming)
    return painting


def _paint(state: AppState, request: Request, is_crowded: bool, is_superseded: IsSuperseded) -> Painting:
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
        due = _paint_cards(painting, results, cards, is_crowded, is_superseded)
        painting.state["canWait"] = is_crowded and all(card.priority >= Priority.BELOW_FOLD for card in due)
        if not due or painting.state["canWait"]:
            _ = results.workspace.walks_requested
        painting.upcoming = None if blockers else upcoming(results, view, cards, due)
    painting.state |= {"tab": tab, "stale": bool(blockers), "empty": results is None}
    return painting


@as_one_question()
def _open(state: AppState, view: View, request: Request) -> PageResults | None:
    """A new prediction begins a new question, so no earlier check of the model counts here."""
    workspace = state.workspace(view)
    if workspace is None:
        return None
    results = PageResults(workspace, view)
    if request.painted.get(prediction.CARD.name) != key_of(results, prediction.CARD.depends_on):
        results.explainer.context.predictor.require_unchanged()  # a cached result would not notice
    return results


def _blockers(results: PageResults) -> list[str]:
    """Why there can be no prediction for what was asked."""
    try:
        _ = results.prediction
    except Exception as error:
        return [*results.selection.errors.values(), message_for(error)]
    return list(results.selection.errors.values())


def _paint_cards(
    painting: Painting, results: PageResults, cards: list[Card], is_crowded: bool, is_superseded: IsSuperseded
) -> list[Card]:
    """Paint one stage, and stop before a card that would hold up those that are ready. Gives the rest."""
    painting.wanted |= {card.name: key_of(results, card.depends_on) for card in cards}
    due = sorted((card for card in cards if painting.is_due(card.name)), key=lambda card: card.priority)
    slow = {card for card in due if is_slow(results, card)}
    stages = {card: _stage(results, card, is_crowded) for card in due}
    # A card may be quick only because a slow one before it has done its work, such as a refit.
    for card in dropwhile(lambda card: card not in slow, due):
        stages[card] = max(stages[card], 1)
    due.sort(key=stages.__getitem__)
    previous = None
    while due and not is_superseded():
        card = due[0]
        if previous and (card in slow or stages[card] != stages[previous]):
            break
        is_limited = card in slow and painting.request.polls
        with slow_slot(results, card) if is_limited else nullcontext(True) as free:
            if not free:
                break
            _add_card(painting, results, card, card)
        painting.sent[card.name] = painting.wanted[card.name]
        previous = due.pop(0)
    held_up = list(dropwhile(lambda card: card not in slow, due))
    for card in cards:
        if card.draft is None or is_superseded():
            continue
        # A full card includes its draft, so a change to the rest of it doesn't bring the draft back.
        draft, key = f"{card.name} draft", key_of(results, card.draft.depends_on)
        if card.name in painting.sent:
            painting.sent[draft] = key
        elif card in held_up and painting.request.painted.get(draft) != key:
            _add_card(painting, results, card, card.draft)
            painting.sent |= {draft: key, card.name: ""}
    return due


def _stage(results: PageResults, card: Card, is_crowded: bool) -> int:
    """The answer and whatever is ready come first, then the rest of what is in sight, then what is below."""
    if card.priority >= Priority.BELOW_FOLD:
        return 2
    # On a crowded server each request waits in a queue, and may reach a worker that must start afresh.
    if is_crowded and not is_slow(results, card):
        return 0
    return int(is_slow(results, card) or (card.place in TABS and not is_finished(results, card)))


def _add_card(painting: Painting, results: PageResults, card: Card, version: Card | Draft) -> None:
    try:
        content = rendered(results, card, version)
    except Exception as error:
        content = card.unavailable(message_for(error))
        if isinstance(error, ModelError) or not isinstance(error, ParibusError):
            painting.failed.append(card.name)
    painting.content[card.name] = content
