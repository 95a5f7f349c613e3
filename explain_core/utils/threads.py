"""Work on the next items of a stream while the caller uses the present one."""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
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
    started: deque[tuple[Item, Future[Result]]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for item in items:
            started.append((item, pool.submit(work, item)))
            if len(started) > threads:
                oldest, result = started.popleft()
                yield oldest, result.result()
        yield from ((item, result.result()) for item, result in started)
