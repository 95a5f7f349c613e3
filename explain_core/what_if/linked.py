"""Columns that can only change together: the flags of one variable, and a total with its parts."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from paribus.explain_core.context import Context, once_per_context
from paribus.explain_core.data.columns import CategoryColumn, Column
from paribus.explain_core.data.relations import Relation

_SEPARATORS = "_=:. "
#: Flags that are never set together are one variable if independent ones would overlap in this many rows.
_MIN_EXPECTED_OVERLAP = 5


@dataclass(frozen=True)
class OneHot:
    """Flags of which one is set, or at most one if a level was dropped."""

    names: tuple[Hashable, ...]
    has_dropped_level: bool = False

    @property
    def prefix(self) -> str:
        """What the names share, up to a separator, such as "town_"."""
        first, last = min(map(str, self.names)), max(map(str, self.names))
        shared = next(first[:end] for end in range(len(first), -1, -1) if last.startswith(first[:end]))
        return shared[: max(map(shared.rfind, _SEPARATORS)) + 1]

    @property
    def label(self) -> str:
        return self.prefix.rstrip(_SEPARATORS) or " / ".join(map(str, self.names[:3]))

    def level(self, member: int) -> str:
        """The place after the last member stands for the dropped level."""
        return str(self.names[member]).removeprefix(self.prefix) if member < len(self.names) else "(other)"


@once_per_context
def one_hot_groups(context: Context) -> list[OneHot]:
    """No two share a column. Names come first, since a relation may hold a duplicate of a flag."""
    named = list(_named_alike([column for column in context.table.columns.values() if _is_flag(column)]))
    related = [OneHot(relation.names) for relation in context.relations if relation.is_one_hot]
    groups, taken = [], set[Hashable]()
    for group in sorted([*named, *related], key=lambda group: group.has_dropped_level):
        if taken.isdisjoint(group.names):
            groups.append(group)
            taken.update(group.names)
    return groups


def _is_flag(column: Column) -> bool:
    if isinstance(column, CategoryColumn):
        return column.is_flag
    if column.kind != "number" or column.bounds[0] != 0 or column.bounds[1] not in (0, 1):
        return False
    return bool(np.isin(column.codes, (0, 1)).all())


def _named_alike(flags: Sequence[Column]) -> Iterator[OneHot]:
    """Flags with a common prefix that are never set together. Shorter prefixes are tried first."""
    by_prefix: dict[str, list[Column]] = defaultdict(list)
    for flag in flags:
        for separator in re.finditer(f"[{_SEPARATORS}]", str(flag.name)):
            by_prefix[str(flag.name)[: separator.end()]].append(flag)
    taken: set[Hashable] = set()
    for prefix in sorted(by_prefix, key=len):
        members = [flag for flag in by_prefix[prefix] if flag.name not in taken]
        if len(members) < 2:
            continue
        set_in_row = sum((flag.codes for flag in members), np.zeros(1))
        counts = np.array([flag.codes.sum() for flag in members])
        overlap = (counts.sum() ** 2 - counts @ counts) / 2 / len(set_in_row)
        if set_in_row.max() == 1 and (set_in_row.min() == 1 or overlap >= _MIN_EXPECTED_OVERLAP):
            taken.update(flag.name for flag in members)
            yield OneHot(tuple(flag.name for flag in members), bool(set_in_row.min() == 0))


def followers(relations: Sequence[Relation], priority: Mapping[int, int]) -> dict[int, dict[int, float]]:
    """By place, how far each column that follows must move when a column moves by 1.

    Each relation makes one column follow: the one with the lowest `priority`, and of those its total.
    """
    places = list(dict.fromkeys(int(place) for one in relations for place in one.places))
    totals = {int(one.places[0]) for one in relations}
    places.sort(key=lambda place: (priority.get(place, 0), place not in totals))
    at = {place: position for position, place in enumerate(places)}
    matrix = np.zeros((len(relations), len(places)))
    for row, relation in zip(matrix, relations, strict=True):
        row[[at[int(place)] for place in relation.places]] = relation.coefficients
    chosen: list[int] = []
    for position in range(len(places)):
        if len(chosen) < len(relations) and np.linalg.matrix_rank(matrix[:, [*chosen, position]]) > len(
            chosen
        ):
            chosen.append(position)
    rates = -np.linalg.pinv(matrix[:, chosen]) @ matrix
    return {
        place: {
            places[follower]: float(f"{rate:.12g}")
            for follower, rate in zip(chosen, rates[:, position], strict=True)
            if abs(rate) > 1e-10 * np.abs(rates[:, position]).max()
        }
        for position, place in enumerate(places)
        if position not in chosen
    }
