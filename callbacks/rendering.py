"""Renders one card through the workspace's cache, and remembers how long it took."""

import time
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from threading import BoundedSemaphore, get_ident

from paribus.callbacks.card import Card, Draft
from paribus.callbacks.dependencies import SOURCE, Dependencies, values_of
from paribus.callbacks.page_results import PageResults
from paribus.callbacks.painting import fingerprint
from paribus.components.widgets import Node, as_data

#: A card that takes longer is not waited for by those before it.
SLOW_SECONDS = 0.3
_MAX_SLOW_THREADS = 2


def key_of(results: PageResults, depends_on: Dependencies) -> str:
    return fingerprint((results.workspace.fingerprint, values_of(results.view, (*SOURCE, *depends_on))))


def rendered(results: PageResults, card: Card, version: Card | Draft) -> Node:
    """`version` is the card itself, or its draft."""
    workspace, key = results.workspace, (version, key_of(results, version.depends_on))

    def render() -> Node:
        assert version.render is not None
        with _timed(results, version):
            return as_data(card.titled(version.render(results)))

    content = workspace.rendered.get(key, render)
    workspace.finished.get(key, lambda: True)
    return content


def is_finished(results: PageResults, card: Card) -> bool:
    return bool(results.workspace.finished.find((card, key_of(results, card.depends_on))))


def is_slow(results: PageResults, card: Card, seconds: float | None = None) -> bool:
    """Whether it took longer last time. The first time, any card that can be slow is taken to be."""
    if not card.can_be_slow or is_finished(results, card):
        return False
    last = results.workspace.seconds.get(_work(results, card))
    return last is None or last > (SLOW_SECONDS if seconds is None else seconds)


@contextmanager
def slow_slot(results: PageResults, card: Card) -> Iterator[bool]:
    """Whether a slow card may start. During a refit, further threads would only queue behind it."""
    slots = results.workspace.slow_slots.setdefault(_work(results, card), BoundedSemaphore(_MAX_SLOW_THREADS))
    free = slots.acquire(blocking=False)
    try:
        yield free
    finally:
        if free:
            slots.release()


@contextmanager
def _timed(results: PageResults, version: Card | Draft) -> Iterator[None]:
    """Divides the time among the threads at work, or under load every card would count as slow."""
    workspace, start, own_start = results.workspace, time.perf_counter(), time.thread_time()
    workspace.rendering.add(get_ident())
    threads = len(workspace.rendering)
    try:
        yield
    finally:
        share = (time.perf_counter() - start) / max(threads, len(workspace.rendering))
        workspace.seconds[_work(results, version)] = max(share, time.thread_time() - own_start)
        workspace.rendering.remove(get_ident())


def _work(results: PageResults, version: Card | Draft) -> Hashable:
    """What the time to render a card mostly depends on."""
    return version, results.view.model, results.view.reference
