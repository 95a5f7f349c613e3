"""Errors that a user can act on, and help with wording them."""

from collections.abc import Iterable
from itertools import islice


class ParibusError(ValueError):
    """Bad input. The message names the cause and what would be valid, and is safe to show as it is."""


class ModelError(ParibusError):
    """The model could not be loaded, raised, or gave something that is not a prediction."""


class ModelChangedError(ModelError):
    """The model no longer answers as it did when the explainer was made."""


def listing(values: Iterable[object], most: int = 12) -> str:
    """Quote some values for a message.

    >>> listing(["a", "b", "c"], most=2)
    "'a', 'b', ..."
    """
    shown = [repr(value) if isinstance(value, str) else str(value) for value in islice(values, most + 1)]
    return ", ".join(shown if len(shown) <= most else [*shown[:most], "..."])
