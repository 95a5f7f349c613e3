"""Profiles of any model, from a few large calls of its own predict."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from paribus.explain_core.data.frames import array_of, assemble, pool
from paribus.explain_core.models.answers import batch_rows
from paribus.explain_core.utils.arrays import Floats
from paribus.explain_core.utils.progress import track

_BATCH_LETTERS = 20_000_000
_MIN_ROWS = 16


class _Run(NamedTuple):
    """Points `start` to `stop` of one variable's rows × grid. Column -1 stands for the rows unchanged."""

    column: int
    start: int
    stop: int


def batched_profiles(
    predict: Callable[[pd.DataFrame], Floats], rows: pd.DataFrame, grids: Mapping[Hashable, pd.Series]
) -> tuple[Floats, dict[Hashable, Floats]]:
    """The rows' own predictions, and a rows × grid matrix per variable."""
    place: dict[Hashable, int] = {name: column for column, name in enumerate(rows.columns)}
    own = [values for _, values in rows.items()]
    sizes = {-1: 1} | {place[name]: len(grid) for name, grid in grids.items()}
    pools = {place[name]: pool(own[place[name]], grid) for name, grid in grids.items()}
    # A grid in a wider dtype than its column goes alone: the other batches keep the fitted dtypes.
    widened = [column for column, values in pools.items() if values.dtype != own[column].dtype]
    groups = [[column for column in sizes if column not in widened], *([column] for column in widened)]
    limit = rows_per_batch([*own, *grids.values()], len(own))
    batches = [runs for group in groups for runs in _pack({c: len(rows) * sizes[c] for c in group}, limit)]
    arrays = [array_of(values) for values in own]

    flat = {column: np.empty(len(rows) * size) for column, size in sizes.items()}
    for runs in track(batches, "Computing profiles"):
        answer = predict(assemble(_fill(runs, arrays, pools, sizes), like=rows))
        ends = np.cumsum([run.stop - run.start for run in runs])
        for run, part in zip(runs, np.split(answer, ends[:-1]), strict=True):
            flat[run.column][run.start : run.stop] = part
    return flat[-1], {name: flat[place[name]].reshape(len(rows), len(grid)) for name, grid in grids.items()}


def rows_per_batch(columns: Iterable[pd.Series], width: int) -> int:
    """Fewer where rows are made from long texts, since each row gets its own copy of them."""
    letters = sum(_mean_length(values) for values in columns if values.dtype.kind in "OSU")
    return min(batch_rows(width), max(_MIN_ROWS, int(_BATCH_LETTERS / max(letters, 1))))


def _mean_length(values: pd.Series) -> float:
    if isinstance(values.dtype, pd.CategoricalDtype):
        return 0.0
    sample = values.array[:: 1 + len(values) // 100]
    return sum(len(value) for value in sample if isinstance(value, str | bytes)) / max(len(sample), 1)


def _pack(lengths: Mapping[int, int], limit: int) -> Iterator[list[_Run]]:
    """Cut the variables' points into batches of at most `limit` rows."""
    batch: list[_Run] = []
    room = limit
    for column, length in lengths.items():
        start = 0
        while start < length:
            stop = min(length, start + room)
            batch.append(_Run(column, start, stop))
            room, start = room - (stop - start), stop
            if room == 0:
                yield batch
                batch, room = [], limit
    if batch:
        yield batch


def _fill(
    runs: list[_Run], arrays: list[Any], pools: Mapping[int, Any], sizes: Mapping[int, int]
) -> list[Any]:
    """The columns of one batch."""
    which_row, which_point = zip(
        *(np.divmod(np.arange(run.start, run.stop), sizes[run.column]) for run in runs), strict=True
    )
    row = np.concatenate(which_row)
    columns: dict[int, Any] = {}
    offset = 0
    for run, point in zip(runs, which_point, strict=True):
        if run.column >= 0:
            moving = slice(offset, offset + len(point))
            kept = row[moving].copy()
            row[moving] = len(arrays[run.column]) + point
            columns[run.column] = pools[run.column].take(row)
            row[moving] = kept
        offset += len(point)
    return [columns[column] if column in columns else array.take(row) for column, array in enumerate(arrays)]
