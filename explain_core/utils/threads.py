"""Work on the next items of a stream while the caller uses the present one."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def ahead(
    work: Callable[[Item], Result], items: Iterable[Item], threads: int = 2
) -> Generator[tuple[Item, Result], None, None]:
    """Each item with its result, in order. Unlike `Executor.map`, it holds only a few items at a time.

    >>> list(ahead(len, ["a", "bc"]))
    [('a', 1), ('bc', 2)]
    """
    with ThreadPoolExecutor(threads) as pool:
        started = ((item, pool.submit(work, item)) for item in items)
        for item, result in read_ahead(started, lambda: threads + 1):
            yield item, result.result()


def read_ahead(jobs: Iterable[Item], limit: Callable[[], int]) -> Iterator[Item]:
    """Keeps `limit()` jobs started, and no more, so that memory does not grow with their number.

    `jobs` must start each one only when it is asked for it, as a generator does.
    """
    waiting: deque[Item] = deque()
    for job in jobs:
        waiting.append(job)
        while len(waiting) >= limit():
            yield waiting.popleft()
    while waiting:
        yield waiting.popleft()
