"""Tables whose cells come from some rows and their grids."""

from collections.abc import Callable, Hashable, Mapping
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from paribus.explain_core.arrays import Positions
from paribus.explain_core.models.trees.anatomy import UnsupportedError
from paribus.explain_core.models.trees.reading import is_plain_number

Grids: TypeAlias = Mapping[Any, "pd.Series[Any]"]


def mix(rows: pd.DataFrame, grids: Grids, pick: Callable[[Hashable], Positions]) -> pd.DataFrame:
    """Each column holds the positions `pick(name)` of that column of `rows` followed by its grid."""
    columns = [_take(column, grids.get(name), pick(name)) for name, column in rows.items()]
    table = pd.DataFrame(dict(enumerate(columns)))
    table.columns = rows.columns
    return table


def stack(rows: pd.DataFrame, grids: Grids) -> pd.DataFrame:
    """The rows, and below them all grids side by side, each column padded with its last value."""
    lines = np.arange(len(rows) + max(map(len, grids.values()), default=0))
    return mix(rows, grids, lambda name: np.minimum(lines, len(rows) + len(grids.get(name, ())) - 1))


def _take(column: "pd.Series[Any]", grid: "pd.Series[Any] | None", positions: Positions) -> Any:
    parts = [column] if grid is None else [column, grid]
    dtypes = [part.dtype for part in parts]
    if all(map(is_plain_number, dtypes)):
        return np.concatenate([part.to_numpy() for part in parts])[positions]
    if dtypes[0] != dtypes[-1] and isinstance(dtypes[0], pd.CategoricalDtype):
        widest = max(parts, key=lambda part: len(part.cat.categories))
        if not all(part.cat.categories.isin(widest.cat.categories).all() for part in parts):
            raise UnsupportedError("the rows and the grid each have categories of their own")
        parts = [part.astype(widest.dtype) for part in parts]
    joined = pd.concat(parts, ignore_index=True)
    # Stating the dtype keeps pandas from reading objects as text, which would turn None into NaN.
    return pd.Series(joined.array.take(positions), dtype=joined.dtype)
