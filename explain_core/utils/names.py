"""Column names: as pandas would give them, and as people type them."""

import io
import unicodedata
from collections.abc import Hashable, Iterable, Sequence
from typing import Any, TypeVar

import pandas as pd

from paribus.explain_core.utils.errors import ParibusError, listing

Name = TypeVar("Name", bound=Hashable)


def find_column(columns: Iterable[Name], typed: Hashable) -> Name:
    """The column that a typed name means: that very name, else the only one equal but for case and spaces.

    >>> find_column(["age", "Churn "], "churn")
    'Churn '
    """
    names = list(columns)
    matches = matching(names, typed)
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise ParibusError(f"{typed!r} could mean the columns {listing(matches)}. Give the exact name.")
    raise ParibusError(f"There is no column {typed!r}. The columns are {listing(names, most=100)}.")


def matching(names: Sequence[Name], typed: Hashable) -> list[Name]:
    if typed in names:
        return [names[names.index(typed)]]
    wanted = folded(typed)
    return [name for name in names if folded(name) == wanted]


def folded(name: Hashable) -> str:
    """A key that is the same whatever the letter case, outer spaces and Unicode form."""
    return unicodedata.normalize("NFC", str(name)).strip().casefold()


def pandas_names(header: Sequence[str]) -> list[str]:
    """Name blank and repeated columns as `pandas.read_csv` does, since models are fitted on those names.

    >>> pandas_names(["", "a", "a"])
    ['Unnamed: 0', 'a', 'a.1']
    """
    if all(header) and len(set(header)) == len(header):
        return list(header)
    line = ",".join('"' + name.replace('"', '""') + '"' for name in header)
    return list(pd.read_csv(io.StringIO(line), nrows=0).columns)


def respellings(columns: Sequence[Any], wanted: Sequence[Any]) -> dict[Any, Any]:
    """The renaming that gives a table the wanted names, where only case or outer spaces differ."""
    present, taken = set(columns), set(wanted)
    found = {name: matching(columns, name) for name in wanted if name not in present}
    return {own[0]: name for name, own in found.items() if len(own) == 1 and own[0] not in taken}
