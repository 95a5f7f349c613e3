"""The conditions under which a model's code runs: the user's scikit-learn settings, and thread locks."""

import gc
import inspect
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from functools import partial
from threading import Lock, RLock
from typing import Any
from weakref import WeakValueDictionary

import pandas as pd

from paribus.explain_core.models.adapters import Adapter
from paribus.explain_core.models.answers import ask
from paribus.explain_core.utils.arrays import Floats
from paribus.explain_core.utils.caching import lazy

#: How many functions and wrappers deep a shared model is looked for.
_MAX_DEPTH = 3

_locks: "WeakValueDictionary[int, RLock]" = WeakValueDictionary()
_making_locks = Lock()


class Caller:
    """Runs a model's code as it ran when the explainer was made, in any thread or process."""

    def __init__(self, adapter: Adapter) -> None:
        self.adapter = adapter
        #: Whether the model can't take a single row, as when it squeezes its answer.
        self.needs_two_rows = False
        # scikit-learn keeps its settings by thread, and a pipeline may rely on them.
        self._settings = sys.modules["sklearn"].get_config() if "sklearn" in sys.modules else None

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_locks"}

    def for_adapter(self, adapter: Adapter) -> "Caller":
        """A caller with the same settings, for another view of the same model."""
        other = Caller(adapter)
        other.needs_two_rows, other._settings = self.needs_two_rows, self._settings
        return other

    def ask(self, rows: pd.DataFrame) -> Floats:
        """The model's answer as a matrix, which may hold NaN."""
        with self.turn():
            if len(rows) == 1 and self.needs_two_rows:
                return ask(self.adapter, rows.take([0, 0]))[:1]
            return ask(self.adapter, rows)

    def settings(self) -> AbstractContextManager[object]:
        """The user's settings alone, for work on a copy of the model that no other thread has."""
        if self._settings is None:
            return nullcontext()
        from sklearn import config_context

        context: AbstractContextManager[object] = config_context(**self._settings)
        return context

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Applies the user's settings, and locks the model unless it is known to be thread-safe."""
        with ExitStack() as stack:
            for lock in self._locks:
                stack.enter_context(lock)
            stack.enter_context(self.settings())
            yield

    @lazy
    def _locks(self) -> "list[RLock]":
        """One for each part of the model, so that two functions around one model take turns too."""
        adapter = self.adapter
        roots = [] if adapter.thread_safe else [adapter.model, adapter.predict_function]
        keys = {id(part) for root in roots for part in _parts(root, _MAX_DEPTH)}
        with _making_locks:
            # Every thread takes them in the same order, which rules out a deadlock.
            return [_locks.setdefault(key, RLock()) for key in sorted(keys)]


def _parts(thing: object, depth: int) -> Iterator[object]:
    """The thing and the objects that it refers to, without modules, classes and constants."""
    if inspect.ismodule(thing) or isinstance(thing, type | str | int | float | None):
        return
    yield thing
    for inner in _referents(thing) if depth else ():
        yield from _parts(inner, depth - 1)


def _referents(thing: object) -> list[object]:
    if inspect.ismethod(thing):
        return [thing.__self__]
    if isinstance(thing, partial):
        return [thing.func, *thing.args, *thing.keywords.values()]
    if inspect.isfunction(thing):
        names = [thing.__globals__.get(name) for name in thing.__code__.co_names]
        # A variable that has not been assigned yet has a cell with no contents.
        cells = [value for cell in thing.__closure__ or () for value in gc.get_referents(cell)]
        return [*names, *cells, *(thing.__defaults__ or ())]
    is_model = callable(thing) or hasattr(type(thing), "predict") or hasattr(type(thing), "predict_proba")
    return list(getattr(thing, "__dict__", {}).values()) if is_model else []
