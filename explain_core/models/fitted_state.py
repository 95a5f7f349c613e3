"""Notices when a model is fitted again in place, as by running a notebook's cell twice."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from paribus.explain_core.utils.errors import ModelError

_BOOSTERS = ("_Booster", "_predictors")


class FittedState:
    """Remembers the objects that `fit` left on a model. Another `fit` puts new ones in their place."""

    def __init__(self, model: Any) -> None:
        self._model = model
        self._learnt = [
            (part, name, value, len(value) if isinstance(value, list) else None)
            for part in _parts(model)
            for name, value in getattr(part, "__dict__", {}).items()
            if (name in _BOOSTERS or (name.endswith("_") and not name.startswith("_")))
            and (isinstance(value, list | np.ndarray) or hasattr(value, "__dict__"))
        ]

    def __reduce__(self) -> tuple[type, tuple[Any]]:
        return FittedState, (self._model,)  # not every pickler keeps identities

    def check(self) -> None:
        for part, name, value, length in self._learnt:
            if vars(part).get(name) is not value or (length is not None and len(value) != length):
                raise ModelError(
                    "The model was fitted again after this explainer was made. Make a new Explainer."
                )


def _parts(model: Any) -> Iterator[Any]:
    if hasattr(model, "get_params"):
        yield model
        for _, step in getattr(model, "steps", ()):
            yield from _parts(step)
