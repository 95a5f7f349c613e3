"""Runs work in background threads, so that long work never holds one of the server's few threads."""

from collections.abc import Callable, Hashable
from concurrent.futures import Future
from contextvars import copy_context
from dataclasses import dataclass, field
from threading import BoundedSemaphore, Event, Lock, Thread
from typing import Generic, TypeAlias, TypeVar

from paribus.explain_core.utils.caching import Cache
from paribus.explain_core.utils.progress import listening

T = TypeVar("T")
#: Tells a job whether a newer one has replaced it, so that it can stop early.
IsSuperseded: TypeAlias = Callable[[], bool]

#: How long a request waits for its job. Once `_MAX_WAITING` are waiting, others wait only briefly.
_WAIT_SECONDS, _BRIEF_SECONDS, _MAX_WAITING = 1.0, 0.1, 3
#: A call to a model can't be interrupted, so superseded jobs may still be running. These bound them.
MAX_JOBS_PER_CLIENT, _MAX_JOBS = 8, 128


@dataclass(eq=False)
class _Job(Generic[T]):
    request: object
    outcome: Future[T] = field(default_factory=Future)
    #: Set when it is done or superseded.
    released: Event = field(default_factory=Event)
    progress: str = ""


@dataclass(eq=False)
class _Client(Generic[T]):
    latest: _Job[T] | None = None
    running: list[_Job[T]] = field(default_factory=list)


class Jobs(Generic[T]):
    """Each client, such as a browser tab, has one job that counts: the one for its latest request."""

    def __init__(self) -> None:
        self._clients: Cache[_Client[T]] = Cache(256)
        self._running = 0
        self._lock = Lock()
        self._waiting = BoundedSemaphore(_MAX_WAITING)

    def result(self, name: Hashable, request: object, work: Callable[[IsSuperseded], T]) -> T | None:
        """What `work` returns or raises, or None if it isn't done. An equal request later collects it."""
        client = self._clients.get(name, _Client)
        with self._lock:
            if client.latest is not None and client.latest.request != request:
                client.latest.released.set()
                client.latest = None
            if client.latest is None:
                if len(client.running) >= MAX_JOBS_PER_CLIENT or self._running >= _MAX_JOBS:
                    return None
                client.latest = self._start(client, _Job(request), work)
            job = client.latest
        may_wait = self._waiting.acquire(blocking=False)
        job.released.wait(_WAIT_SECONDS if may_wait else _BRIEF_SECONDS)
        if may_wait:
            self._waiting.release()
        with self._lock:
            if client.latest is not job or not job.outcome.done():
                return None
            client.latest = None
        return job.outcome.result()

    def progress(self, name: Hashable) -> str:
        """What that client's oldest job is doing, since later ones may be waiting for its result."""
        client = self._clients.find(name) or _Client()
        return next((job.progress for job in client.running.copy() if job.progress), "Working")

    def _start(self, client: _Client[T], job: _Job[T], work: Callable[[IsSuperseded], T]) -> _Job[T]:
        def report(what: str, done: int, total: int) -> None:
            job.progress = what if total == 1 else f"{what}: step {done + 1:,} of {total:,}"

        def run() -> None:
            try:
                with listening(report):
                    job.outcome.set_result(work(job.released.is_set))
            except BaseException as error:
                job.outcome.set_exception(error)
            with self._lock:
                self._running -= 1
                client.running.remove(job)
            job.released.set()

        # The context holds Flask's request. A daemon thread, unlike a pool's, doesn't delay Ctrl-C.
        Thread(target=copy_context().run, args=[run], daemon=True).start()
        self._running += 1
        client.running.append(job)
        return job
