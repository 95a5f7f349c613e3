"""Which fields of the view a result depends on, and a cache that goes by them."""

from collections.abc import Callable
from dataclasses import fields
from functools import wraps
from typing import Concatenate, ParamSpec, Protocol, TypeAlias, TypeVar

from paribus.callbacks.workspace import Workspace
from paribus.components.view import View

#: Names of fields of `View`.
Dependencies: TypeAlias = tuple[str, ...]

MODEL: Dependencies = ("model", "target_class", "kept")
RESIDUALS: Dependencies = (*MODEL, "reference", "independent")
CASE: Dependencies = (*MODEL, "case")
NEIGHBOURS: Dependencies = (*CASE, "reference", "independent", "k", "metric", "distance_variables")
GRID: Dependencies = ("grid", "points", "range")
#: These choose the workspace, so everything depends on them without saying so.
SOURCE: Dependencies = ("upload", "target", "id_column", "reading")
EVERYTHING: Dependencies = tuple(field.name for field in fields(View))


class _HasView(Protocol):
    view: View
    workspace: Workspace


P = ParamSpec("P")
R = TypeVar("R", bound=_HasView)
T = TypeVar("T")


def values_of(view: View, names: Dependencies) -> tuple[object, ...]:
    return tuple(getattr(view, name) for name in names)


def cached_by(*names: str) -> Callable[[Callable[Concatenate[R, P], T]], Callable[Concatenate[R, P], T]]:
    """Share a function's result between requests whose views agree in the named fields.

    The function takes the `PageResults` first, and any other arguments must be hashable. The
    function itself is part of the key, so two functions never get each other's results.
    """

    def decorate(compute: Callable[Concatenate[R, P], T]) -> Callable[Concatenate[R, P], T]:
        @wraps(compute)
        def cached(results: R, /, *args: P.args, **kwargs: P.kwargs) -> T:
            key = (compute, values_of(results.view, names), args, tuple(kwargs.items()))
            value: T = results.workspace.results.get(key, lambda: compute(results, *args, **kwargs))
            return value

        return cached

    return decorate
