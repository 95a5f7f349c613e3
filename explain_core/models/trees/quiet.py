"""Ignores warnings in one thread. `warnings.catch_warnings` would ignore those of every thread."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_state = threading.local()
# One thread at a time, since scikit-learn saves and restores the filters as it works.
_lock = threading.Lock()


class _MatchesInQuietThread(type):
    def __subclasscheck__(cls, category: type) -> bool:
        return getattr(_state, "quiet", False)


class _AnyInQuietThread(Warning, metaclass=_MatchesInQuietThread):
    """To a filter, this is the parent of every warning in the quiet thread, and of none in any other."""


@contextmanager
def quiet() -> Iterator[None]:
    with _lock:
        _state.quiet = True
        warnings.simplefilter("ignore", _AnyInQuietThread)
        try:
            yield
        finally:
            _state.quiet = False
            with suppress(ValueError):
                warnings.filters.remove(("ignore", None, _AnyInQuietThread, None, 0))  # type: ignore[attr-defined]
