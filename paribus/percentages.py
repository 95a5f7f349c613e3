"""Whether 8.9% means 8.9 or 0.089, which a file doesn't say and a model depends on."""

from collections.abc import Hashable, Iterable

from paribus.reading.notes import Fix, Note, ReadError


def percent_in_doubt(notes: Iterable[Note]) -> list[Hashable]:
    """The columns of percentages whose scale the caller did not state."""
    return [note.columns[0] for note in notes if note.fixes and note.fixes[0].option == "percent"]


def unclear_percentages(name: Hashable, cause: str) -> ReadError:
    points = Fix("percent", "points", "read 8.9% as 8.9")
    fraction = Fix("percent", "fraction", "read it as 0.089")
    return ReadError(f"Column {name!r} holds percentages, and {cause}.", points, fraction)
