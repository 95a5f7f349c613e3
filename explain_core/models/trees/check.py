"""Compare a walk with the model's own predict, on the values where they are likeliest to differ."""

from collections.abc import Callable, Hashable
from dataclasses import replace

import numpy as np
import pandas as pd

from paribus.explain_core.models.trees.anatomy import UnsupportedError
from paribus.explain_core.models.trees.input_format import is_plain_number
from paribus.explain_core.models.trees.tables import Grids, mix
from paribus.explain_core.models.trees.walk import TreeWalk
from paribus.explain_core.utils.arrays import Floats, Positions

_ROWS = 16
_PREDICTIONS = 1200
_TOP_SPLITS = 4000


def check(
    walk: TreeWalk, sample: pd.DataFrame, features: Floats, predict: Callable[[pd.DataFrame], Floats]
) -> TreeWalk:
    """The walk with its number of outputs, if it agrees. `features` is the sample as the trees get it."""
    rows = sample.iloc[:_ROWS]
    size = int(np.clip(_PREDICTIONS // sample.shape[1], 4, 64))
    thresholds = _top_thresholds(walk)

    def probes(missing: bool) -> Grids:
        return {
            name: _probes(column, [(features[:, at], thresholds.get(at)) for at in made], size, missing)
            for source, (name, column) in enumerate(sample.items())
            for made in [np.flatnonzero(walk.sources == source).tolist()]
        }

    grids = probes(missing=True)
    if walk.profiles(rows.iloc[:1], grids, 0) is None:
        grids = probes(missing=False)
    table, row, point = _cases(rows, grids)
    expected = np.asarray(predict(table), np.float64)
    walk = replace(walk, outputs=expected.shape[1])
    if len(walk.ensemble.base) not in (walk.outputs, 1 if walk.outputs == 2 else None):
        raise UnsupportedError("the trees have other outputs than predict")
    for output in sorted({0, walk.outputs // 2, walk.outputs - 1}):
        own, profiles = walk.sweep(rows, grids, output)
        found = np.column_stack([*profiles.values(), own])[row, point]
        if not np.abs(found - expected[:, output]).max() <= _tolerance(walk, expected):
            raise ArithmeticError("the walk and predict disagree")
    return walk


def _tolerance(walk: TreeWalk, expected: Floats) -> float:
    """What rounding explains, so long as it can't be seen in a profile."""
    size = np.abs(expected).max()
    if walk.ensemble.adds_in_single_precision:
        return float(min(1e-5 * size, 1e-4 * np.ptp(expected) or np.inf))
    return float(min(1e-11 * size, 1e-6 * np.ptp(expected) or np.inf))


def _cases(rows: pd.DataFrame, grids: Grids) -> tuple[pd.DataFrame, Positions, Positions]:
    """Every grid point in one of the rows, then the rows as they are; and the row and point of each."""
    edges = np.cumsum([0, *map(len, grids.values())])
    point = np.minimum(np.arange(edges[-1] + len(rows)), edges[-1])
    row = np.arange(len(point)) % len(rows)
    start = dict(zip(grids, edges, strict=False))

    def pick(name: Hashable) -> Positions:
        positions, count = row.copy(), len(grids[name])
        positions[start[name] : start[name] + count] = len(rows) + np.arange(count)
        return positions

    return mix(rows, grids, pick), row, point


def _top_thresholds(walk: TreeWalk) -> dict[int, list[float]]:
    """By feature, its thresholds from the roots down: the higher the split, the more rows reach it."""
    splits, level = walk.ensemble.nodes.splits, walk.ensemble.nodes.roots
    order: list[int] = []
    while len(level := level[level >= 0]) and len(order) < _TOP_SPLITS:
        order += level.tolist()
        level = splits["child"][level].ravel()
    top = splits[order]
    top = top[~top["categorical"] & (np.abs(top["threshold"]) < 1e38)]
    found: dict[int, list[float]] = {}
    for feature, threshold in zip(top["feature"].tolist(), top["threshold"].tolist(), strict=True):
        found.setdefault(feature, []).append(threshold)
    return found


def _probes(
    column: pd.Series, features: list[tuple[Floats, list[float] | None]], size: int, missing: bool
) -> pd.Series:
    """Observed values, values on and beside the thresholds of features that copy the column, and NaN."""
    if not is_plain_number(column.dtype):
        observed = column.drop_duplicates().iloc[:size].reset_index(drop=True)
        return observed.reindex(range(len(observed) + missing))
    values = column.to_numpy()
    probes = [pd.unique(values)[: size // 2]]
    for feature, thresholds in features:
        if thresholds and np.array_equal(feature, values, equal_nan=True):
            probes.append(_around(np.array(thresholds[: size // 12 + 1]), values.dtype.kind == "f"))
    if missing and values.dtype.kind == "f":
        probes.append(np.array([np.nan]))
    return pd.Series(np.unique(np.concatenate([probe.astype(values.dtype) for probe in probes])))


def _around(thresholds: Floats, continuous: bool) -> Floats:
    if not continuous:
        return np.concatenate([np.floor(thresholds), np.floor(thresholds) + 1])
    single = thresholds.astype(np.float32)
    beside = [np.nextafter(exact, way) for exact in (thresholds, single) for way in (-np.inf, np.inf)]
    return np.concatenate([thresholds, *beside])
