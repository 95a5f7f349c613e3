"""The features that the steps made of each level. They act column by column, so they would again."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from paribus.explain_core.models.trees.tables import Grids
from paribus.explain_core.utils.arrays import Floats, Objects, Positions

_MAX_CELLS = 4_000_000
# What Python needs to keep one level, besides its features.
_CELLS_PER_LEVEL = 40
_LEVELS_AHEAD, _ROWS_AHEAD = 2_000, 20_000

_Known = dict[tuple[type, Any], Floats]


class LevelMemory:
    """Threads need no lock: a level's features never change, and whoever misses one runs the steps.

    A table of `features` has the lines of `stack(rows, grids)`.
    """

    def __init__(self, columns: list[int], sources: Positions) -> None:
        self._columns = columns
        self._made = [np.flatnonzero(sources == column) for column in columns]
        self._known: list[_Known] = [{} for _ in columns]

    def worth_learning(self, data: pd.DataFrame) -> Grids:
        """The first levels of each column, as many as one quick run of the steps can take."""
        most = min(_LEVELS_AHEAD, _MAX_CELLS // (1 + sum(map(len, self._made))))
        head = data.iloc[:_ROWS_AHEAD, self._columns]
        return {name: values.drop_duplicates().iloc[:most] for name, values in head.items()}

    def recall(self, rows: pd.DataFrame, grids: Grids) -> list[tuple[Positions, Floats]]:
        """For each column, the features made of it and their lines. A new level raises KeyError."""
        return [
            (made, np.array([known[level] for level in levels]))
            for made, known, levels in self._levels(rows, grids)
        ]

    def learn(self, rows: pd.DataFrame, grids: Grids, features: Floats) -> None:
        for made, known, levels in self._levels(rows, grids):
            room = _MAX_CELLS // len(self._columns) // (len(made) + _CELLS_PER_LEVEL)
            new = {level: line for line, level in enumerate(levels) if level not in known}
            if len(new) <= room:
                if len(known) + len(new) > room:
                    known.clear()
                known.update({level: features[line, made] for level, line in new.items()})

    def _levels(self, rows: pd.DataFrame, grids: Grids) -> Iterator[tuple[Positions, _Known, Any]]:
        if not self._columns:
            return
        own = rows.take(self._columns, axis=1)
        for name, values, made, known in zip(
            own.columns.tolist(), own.to_numpy(object).T, self._made, self._known, strict=True
        ):
            if name in grids:
                values = np.concatenate([values, grids[name].to_numpy(object)])
            yield made, known, _keys(values)


def _keys(values: Objects) -> Iterator[tuple[type, Any]]:
    """Steps tell None from NaN, and may tell 1 from True. NaN itself is no key, since it equals nothing."""
    return zip(map(type, values), np.where(pd.isna(values), None, values), strict=True)  # type: ignore[call-overload]
