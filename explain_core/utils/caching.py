"""Compute-once helpers that are safe under a threaded server and survive pickling."""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from threading import Lock, RLock
from typing import Any, Generic, Self, TypeVar, overload

T = TypeVar("T")


class lazy(Generic[T]):
    """A property computed on first read. Concurrent readers wait for that one computation.

    `functools.cached_property` won't do: it locks the whole class on Python 3.11, and nothing after.
    """

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self._compute = compute
        self._locks: dict[int, RLock] = {}
        self.__doc__ = compute.__doc__

    @overload
    def __get__(self, instance: None, owner: type) -> Self: ...
    @overload
    def __get__(self, instance: object, owner: type) -> T: ...
    def __get__(self, instance: object, owner: type) -> Self | T:
        if instance is None:
            return self
        name, values = self._compute.__name__, vars(instance)
        try:
            with self._locks.setdefault(id(instance), RLock()):
                if name not in values:
                    values[name] = self._compute(instance)
        finally:
            self._locks.pop(id(instance), None)
        value: T = values[name]
        return value


class _Entry(Generic[T]):
    def __init__(self, compute: Callable[[], T]) -> None:
        self._compute = compute

    @lazy
    def value(self) -> T:
        value = self._compute()
        self._compute = lambda: value  # lets go of whatever the computation held on to
        return value


class Cache(Generic[T]):
    """Keeps the `size` values used most recently. It is pickled empty.

    >>> cache = Cache(size=2)
    >>> cache.get("a", lambda: 1), cache.get("a", lambda: 2)
    (1, 1)
    """

    def __init__(self, size: int) -> None:
        self._size = size
        self._entries: OrderedDict[Hashable, _Entry[T]] = OrderedDict()
        self._lock = Lock()

    def get(self, key: Hashable, compute: Callable[[], T]) -> T:
        """The value kept under `key`, computed first if there is none."""
        with self._lock:
            entry = self._entries.setdefault(key, _Entry(compute))
            self._entries.move_to_end(key)
            if len(self._entries) > self._size:
                self._entries.popitem(last=False)
        try:
            return entry.value
        except BaseException:
            with self._lock:
                self._entries.pop(key, None)
            raise

    def find(self, key: Hashable) -> T | None:
        """The value kept under `key`, if there is one."""
        with self._lock:
            if key not in self._entries:
                return None
            self._entries.move_to_end(key)
            entry = self._entries[key]
        return entry.value

    def __reduce__(self) -> tuple[type, tuple[int]]:
        return Cache, (self._size,)
