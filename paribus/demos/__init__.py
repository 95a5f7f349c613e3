"""Four tables with two fitted models each. They need no download."""

from importlib import import_module
from typing import TYPE_CHECKING

from paribus.explain_core.utils.errors import ParibusError, listing

if TYPE_CHECKING:
    from paribus.callbacks.review import Review

NAMES = ("titanic", "apartments", "wine", "loans")


def load(name: str = NAMES[0]) -> "Review":
    """The demo of this name.

    >>> load("wine").labels
    ['Random forest', 'Logistic regression']
    """
    if name not in NAMES:
        raise ParibusError(f"There is no demo {name!r}. Choose from {listing(NAMES)}.")
    review: Review = import_module(f"{__name__}.{name}").review()
    return review
