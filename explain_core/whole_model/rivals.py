"""Several models that are judged on the same reference rows."""

from collections.abc import Sequence

from paribus.explain_core.context import Context
from paribus.explain_core.utils.errors import ParibusError


def require_same_rows(contexts: Sequence[Context]) -> None:
    first, *others = contexts
    for other in others:
        if not other.table.data.index.equals(first.table.data.index):
            raise ParibusError(
                f"{first.label!r} and {other.label!r} have different reference rows. "
                "Models that are shown together need the same rows, in the same order."
            )


def distinct_labels(contexts: Sequence[Context]) -> list[str]:
    """The models' labels, numbered where they repeat."""
    given = [one.label for one in contexts]
    return [
        label if given.count(label) == 1 else f"{label} {given[: place + 1].count(label)}"
        for place, label in enumerate(given)
    ]
