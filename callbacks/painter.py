"""Decides what to send for a request: only the cards that changed, and quick ones before slow ones."""

import hashlib
import time
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

from paribus.callbacks.app_state import AppState
from paribus.callbacks.card import Card, Draft, Priority
from paribus.callbacks.cards import CARDS, observation, prediction
from paribus.callbacks.dependencies import SOURCE, Dependencies, values_of
from paribus.callbacks.failures import message_for
from paribus.callbacks.own_data import own_data
from paribus.callbacks.page_results import PageResults
from paribus.components import answer
from paribus.components.view import TABS, View, parse_view
from paribus.components.widgets import Node, as_data

#: Sending the quick cards first costs a request and a second drawing, which pays only from here on.
_SLOW_SECONDS = 0.3


@dataclass(frozen=True)
class Request:
    query: str
    width: int
    #: A random name of the browser tab.
    page: str
    #: The fingerprint of what each slot shows now.
    painted: Mapping[str, str]

    @classmethod
    def checked(cls, data: Any) -> Self:
        kinds = {"query": str, "width": int, "page": str, "painted": dict}
        if not isinstance(data, dict) or not all(
            isinstance(data.get(name), kind) for name, kind in kinds.items()
        ):
            raise TypeError(f"A request for the page needs {', '.join(kinds)}.")
        return cls(data["query"], min(max(data["width"], 280), 4000), data["page"][:64], data["painted"])


@dataclass
class Painting:
    """The answer to one request. The page asks again until it holds every fingerprint that is `wanted`."""

    request: Request
    content: dict[str, Node] = field(default_factory=dict)
    wanted: dict[str, str] = field(default_factory=dict)
    sent: dict[str, str] = field(default_factory=dict)
    #: How the page as a whole should look.
    state: dict[str, Any] = field(default_factory=dict)

    @property
    def reply(self) -> dict[str, Any]:
        return {"query": self.request.query, "wanted": self.wanted, "sent": self.sent, **self.state}

    def is_due(self, slot: str) -> bool:
        return self.request.painted.get(slot) != self.wanted[slot]

    def add_frame(self, slot: str, content: Node) -> None:
        """Fill a slot that is no card. It is cheap to make, so its content serves as its fingerprint."""
        data = as_data(content)
        self.wanted[slot] = _fingerprint(data)
        if self.is_due(slot):
            self.content[slot], self.sent[slot] = data, self.wanted[slot]


def paint(state: AppState, request: Request) -> Painting:
    painting = Painting(request)
    view = replace(parse_view(request.query), width=request.width)
    results, trouble = _open(state, view)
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
        if blockers and prediction.CARD.name in request.painted:
            # While an entry can't be used, the last good result stays, and the page shows it as stale.
            cards = [card for card in cards if card is observation.CARD or card.name not in request.painted]
        _paint_cards(painting, results, cards)
    limit = state.uploads.MAX_BYTES if state.uploads else 0
    painting.state = {"tab": tab, "stale": bool(blockers), "empty": results is None, "uploadLimit": limit}
    return painting


def _open(state: AppState, view: View) -> tuple[PageResults | None, str | None]:
    """The view's results, or why there are none."""
    try:
        workspace = state.workspace(view)
        return None if workspace is None else PageResults(workspace, view), None
    except Exception as error:
        return None, message_for(error)


def _blockers(results: PageResults) -> list[str]:
    """Why there can be no prediction for what was asked."""
    try:
        _ = results.diagnosis.prediction
    except Exception as error:
        return [*results.selection.errors.values(), message_for(error)]
    return list(results.selection.errors.values())


def _paint_cards(painting: Painting, results: PageResults, cards: list[Card]) -> None:
    """Paint by priority, and stop before a card that would hold up those that are ready."""
    painting.wanted |= {card.name: _key(results, card.depends_on) for card in cards}
    due = sorted((card for card in cards if painting.is_due(card.name)), key=lambda card: card.priority)
    previous = None
    while due:
        card = due[0]
        if previous and (previous.priority < Priority.BELOW_FOLD <= card.priority or _is_slow(results, card)):
            break
        painting.content[card.name] = _rendered(results, card, card)
        painting.sent[card.name] = painting.wanted[card.name]
        previous = due.pop(0)
    for card in cards:
        if card.draft is None:
            continue
        # A full card includes its draft, so a change to the rest of it doesn't bring the draft back.
        draft, key = f"{card.name} draft", _key(results, card.draft.depends_on)
        if card.name in painting.sent:
            painting.sent[draft] = key
        elif card in due and painting.request.painted.get(draft) != key:
            painting.content[card.name] = _rendered(results, card, card.draft)
            painting.sent |= {draft: key, card.name: ""}
    if not due:
        _ = results.workspace.walks_requested


def _fingerprint(value: object) -> str:
    return hashlib.blake2s(repr(value).encode(errors="replace"), digest_size=8).hexdigest()


def _key(results: PageResults, depends_on: Dependencies) -> str:
    return _fingerprint(values_of(results.view, (*SOURCE, *depends_on)))


def _is_slow(results: PageResults, card: Card) -> bool:
    """Whether it was slow last time. The first time, any card that can be slow is taken to be."""
    last = results.workspace.seconds.get((card, results.view.model, results.view.reference))
    return card.can_be_slow and (last is None or last > _SLOW_SECONDS)


def _rendered(results: PageResults, card: Card, version: Card | Draft) -> Node:
    """`version` is the card itself, or its draft."""

    def render() -> Node:
        assert version.render is not None
        start = time.perf_counter()
        try:
            return as_data(card.titled(version.render(results)))
        finally:
            timing = (version, results.view.model, results.view.reference)
            results.workspace.seconds[timing] = time.perf_counter() - start

    try:
        return results.workspace.rendered.get((version, _key(results, version.depends_on)), render)
    except Exception as error:
        return card.unavailable(message_for(error))
