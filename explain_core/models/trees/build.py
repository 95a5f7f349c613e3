"""Take a model in, if the walk can reproduce it."""

import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from paribus.explain_core.models.trees.anatomy import UnsupportedError, dissect, trace
from paribus.explain_core.models.trees.check import check
from paribus.explain_core.models.trees.reading import Reading, is_plain_number
from paribus.explain_core.models.trees.shortcut import Shortcut
from paribus.explain_core.models.trees.steps import Transform
from paribus.explain_core.models.trees.walk import TreeWalk
from paribus.explain_core.utils.arrays import Floats, Positions

_SAMPLE = 256


def tree_walk(
    model: Any,
    data: pd.DataFrame,
    predict: Callable[[pd.DataFrame], Floats],
    prepare: Callable[[pd.DataFrame], Any],
    origins: Positions | None = None,
) -> TreeWalk | None:
    """The walk for a model, checked against the model's own answers, or None. Never raises or warns.

    `data` holds reference rows with the model's columns. `predict(rows)` gives the model's answers, one
    column per output, and `prepare(rows)` gives what the model is handed for them. If that has more
    columns than `data`, `origins` gives each one's position in `data`, or -1 if the model never reads it.
    """
    try:
        return checked_walk(model, data, predict, prepare, origins)
    except Exception:
        # Whatever went wrong, in the model or in reading it, its own predict can still be asked.
        return None


def checked_walk(
    model: Any,
    data: pd.DataFrame,
    predict: Callable[[pd.DataFrame], Floats],
    prepare: Callable[[pd.DataFrame], Any],
    origins: Positions | None = None,
) -> TreeWalk:
    """As `tree_walk`, but raises the reason instead of giving None."""
    steps, estimator, family = dissect(model)
    origins = np.arange(data.shape[1]) if origins is None else origins
    sources = trace(steps, origins)

    # Compiling may take seconds, and warnings must not be silenced for that long: the filter is process-wide.
    import paribus.explain_core.models.trees.kernel  # noqa: F401
    from paribus.explain_core.models.trees.families import import_trees

    sample = data.take(np.random.default_rng(0).choice(len(data), min(len(data), _SAMPLE), replace=False))
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        transform = Transform(prepare, steps)
        table = transform(sample.copy())
        ensemble, reading = import_trees(estimator, family, table)
        if ensemble.nodes.splits["feature"].max(initial=0) >= len(sources):
            raise UnsupportedError("the trees have more features than the steps give")
        features = reading.table(table)
        walk = TreeWalk(ensemble, reading, data.columns, sources, None, outputs=1)
        if steps or not _is_unchanged(table, sample):
            walk = replace(walk, transform=transform)
            # The steps themselves serve wherever the shortcut fails, for whatever reason.
            with suppress(Exception):
                shortcut = Shortcut.of(transform, sample, origins, sources)
                if _gives(shortcut, sample, features, reading):
                    walk = replace(walk, shortcut=shortcut)
                    # Asking about the rarer levels now spares later calls the whole pipeline.
                    walk.profiles(sample.iloc[:1], shortcut.memory.worth_learning(data), 0)
        return check(walk, sample, features, predict)


def _gives(shortcut: Shortcut, sample: pd.DataFrame, features: Floats, reading: Reading) -> bool:
    """Whether the shortcut gives these very features, to the last bit."""
    shortcut.memory.learn(sample, {}, features)
    found = shortcut.features(sample, {}, len(sample), reading)
    return found is not None and np.array_equal(found, features, equal_nan=True)


def _is_unchanged(table: Any, rows: pd.DataFrame) -> bool:
    if isinstance(table, pd.DataFrame):
        return table.set_axis(rows.columns, axis="columns").equals(rows)
    return all(map(is_plain_number, rows.dtypes)) and np.array_equal(
        table, rows.to_numpy(float), equal_nan=True
    )
