"""Does work that a page will probably ask for next, while nobody is waiting for the server."""

import time
from collections import deque
from collections.abc import Hashable, Iterator
from contextlib import contextmanager, suppress
from threading import Condition, Thread

from paribus.explain_core.models.change import as_one_question
from paribus.explain_core.utils.progress import listening

#: Other pages count as active for this long after a reply.
_ACTIVE_SECONDS = 1.0
#: The replies to one change count as one question to the model, if they follow within this time.
CHANGE_SECONDS = 1.0


class Lookahead:
    """A plan is a generator. Before each step, it yields how long the server must have been idle."""

    def __init__(self) -> None:
        self._changed = Condition()
        self._requests = 0
        self._replies: deque[tuple[float, Hashable]] = deque(maxlen=32)
        self._plan: Iterator[float] | None = None

    @contextmanager
    def serving(self, page: Hashable) -> Iterator[None]:
        """Around each request. It ends any plan, after the step that is running."""
        with self._changed:
            self._requests += 1
            self._plan = None
            self._changed.notify_all()
        try:
            yield
        finally:
            with self._changed:
                self._requests -= 1
                self._replies.append((time.monotonic(), page))
                self._changed.notify_all()

    def other_pages(self, page: Hashable) -> int:
        """How many others have just been served."""
        since = time.monotonic() - _ACTIVE_SECONDS
        with self._changed:
            return len({other for when, other in self._replies if when > since} - {page})

    def start(self, plan: Iterator[float]) -> None:
        with self._changed:
            self._plan = plan
            self._changed.notify_all()
        Thread(target=self._follow, args=[plan], daemon=True).start()

    def _follow(self, plan: Iterator[float]) -> None:
        # A request for the same work meets the same error, and reports it.
        with listening(lambda *_: None), suppress(Exception), as_one_question(CHANGE_SECONDS):
            for idle_seconds in plan:
                with self._changed:
                    self._changed.wait_for(lambda: self._plan is not plan, idle_seconds)
                    if self._plan is not plan or self._requests:
                        return
