"""Progress of long work: a bar on stderr, unless the caller listens for it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeAlias, TypeVar

T = TypeVar("T")
Listener: TypeAlias = Callable[[str, int, int], None]

_listener: ContextVar[Listener | None] = ContextVar("progress_listener", default=None)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    """Call `listener(what, done, total)` for the work done inside, in place of drawing bars."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def track(steps: Sequence[T], what: str) -> Iterator[T]:
    """Yield the steps, and report how far they are. A bar shows after a second, on a terminal."""
    if (listener := _listener.get()) is not None:
        for done, step in enumerate(steps):
            listener(what, done, len(steps))
            yield step
    elif len(steps) < 2:
        yield from steps
    else:
        from tqdm import tqdm

        yield from tqdm(steps, desc=what, delay=1, leave=False, disable=None)
