"""A change of one variable, in the user's values and words."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from paribus.explain_core.utils.arrays import Floats, same
from paribus.explain_core.utils.formatting import change_text, joined
from paribus.explain_core.what_if.space import ChangeSpace


@dataclass(frozen=True)
class Edit:
    """One variable's change. For a one-hot group, `variable` is the flag that gets set."""

    variable: Hashable
    current: Any
    value: Any
    label: str
    #: Such as "40 → 55 k€".
    movement: str
    #: Its column, or all the flags of a one-hot group.
    columns: tuple[Hashable, ...]
    #: Whether it only keeps an exact relation, as a total that follows its parts.
    follows: bool = False

    @property
    def text(self) -> str:
        return f"{self.label}: {self.movement}"


def describe_points(
    space: ChangeSpace, points: Floats, rows: pd.DataFrame
) -> list[tuple[tuple[Edit, ...], dict[Hashable, Any]]]:
    """For each point and its row, its edits, and the new value of every column that changes."""
    table, own = space.context.table, space.observation.rows
    changed = {table.names[at]: ~same(codes, space.row[at]) for at, codes in space.cells(points).items()}
    current = {name: own[name].array[0] for name in changed}
    values = {name: rows[name].array for name in changed}

    def edit(name: Hashable, value: Any, follows: bool = False) -> Edit:
        column = table.columns[name]
        movement = change_text(current[name], value, column.unit)
        return Edit(name, _plain(current[name]), value, column.label, movement, (name,), follows)

    described = []
    for row, point in enumerate(points):
        changes = {name: _plain(values[name][row]) for name in changed if changed[name][row]}
        edits, levered = [], set[Hashable]()
        for at in np.flatnonzero(space.moved(point)).tolist():
            lever = space.levers[at]
            levered.update(lever.names)
            if (group := lever.group) is None:
                edits.append(edit(lever.names[0], changes[lever.names[0]]))
            else:
                old, new = int(lever.own), int(point[at])
                name = lever.names[new if new < len(lever.names) else old]
                movement = f"{group.level(old)} → {group.level(new)}"
                value = _plain(values[name][row])
                edits.append(Edit(name, _plain(current[name]), value, group.label, movement, lever.names))
        edits += [edit(name, value, follows=True) for name, value in changes.items() if name not in levered]
        described.append((tuple(edits), changes))
    return described


def _plain(value: Any) -> Any:
    """Python's own number for numpy's. A short float stays, since a longer one would show its noise."""
    return value.item() if isinstance(value, np.integer | np.float64 | np.bool_) else value


def edits_text(edits: tuple[Edit, ...]) -> str:
    """Such as "rent: 900 → 700 and debt: 5 → 2 (so costs: 905 → 702)"."""
    chosen = joined([edit.text for edit in edits if not edit.follows])
    following = ", ".join(edit.text for edit in edits if edit.follows)
    return f"{chosen} (so {following})" if following else chosen
