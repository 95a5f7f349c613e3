"""Tables whose cells come from some rows and their grids."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from paribus.explain_core.data.frames import array_of, assemble, pool
from paribus.explain_core.models.trees.anatomy import UnsupportedError
from paribus.explain_core.models.trees.input_format import is_plain_number
from paribus.explain_core.utils.arrays import Positions

Grids: TypeAlias = Mapping[Any, pd.Series]


@dataclass(frozen=True)
class Transform:
    """What happens to rows on their way to the trees. The model's own fitted steps do all the arithmetic."""

    prepare: Callable[[pd.DataFrame], Any]
    steps: list[Any]

    def __call__(self, rows: pd.DataFrame) -> Any:
        table = self.prepare(rows)
        for step in self.steps:
            table = step.transform(table)
        return table


def mix(rows: pd.DataFrame, grids: Grids, pick: Callable[[Hashable], Positions]) -> pd.DataFrame:
    """Each column holds the positions `pick(name)` of its own values followed by its grid."""
    columns = []
    for name, own in rows.items():
        values = pool(own, grids[name]) if name in grids else array_of(own)
        if values.dtype != own.dtype and is_plain_number(own.dtype) and own.to_numpy().itemsize < 8:
            # Steps compute in the precision of their input, so the other variables' curves could move.
            raise UnsupportedError("a grid widens a narrow column")
        columns.append(values.take(pick(name)))
    return assemble(columns, like=rows)


def stack(rows: pd.DataFrame, grids: Grids) -> pd.DataFrame:
    """The rows, and below them all grids side by side, each column padded with its last value."""
    lines = np.arange(len(rows) + max(map(len, grids.values()), default=0))
    return mix(rows, grids, lambda name: np.minimum(lines, len(rows) + len(grids.get(name, ())) - 1))
