"""Builds the walk for a model, if it can reproduce the model's answers."""

import logging
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from paribus.explain_core.models.trees.anatomy import UnsupportedError, dissect, trace
from paribus.explain_core.models.trees.check import check
from paribus.explain_core.models.trees.input_format import is_plain_number
from paribus.explain_core.models.trees.quiet import quiet
from paribus.explain_core.models.trees.tables import Transform
from paribus.explain_core.models.trees.walk import TreeWalk
from paribus.explain_core.utils.arrays import Floats, Positions

_SAMPLE, _MAX_LEVELS = 256, 50_000
_log = logging.getLogger(__name__)


def tree_walk(
    model: Any,
    data: pd.DataFrame,
    predict: Callable[[pd.DataFrame], Floats],
    prepare: Callable[[pd.DataFrame], Any],
    origins: Positions | None = None,
    divisor: float = 1.0,
) -> TreeWalk | None:
    """The walk for a model, checked against its own answers. Otherwise None, and the reason is logged.

    `data` holds reference rows with the model's columns. `predict(rows)` gives the model's answers, one
    column per output, and `prepare(rows)` gives what the model is handed for them. If that has more
    columns than `data`, `origins` gives each one's position in `data`, or -1 if the model never reads it.
    `divisor` is what `predict` divides the answers of a model with a log link by.
    """
    try:
        return checked_walk(model, data, predict, prepare, origins, divisor)
    except Exception as error:
        # Whatever went wrong, in the model or in reading it, its own predict can still be asked.
        _log.log(
            logging.INFO if isinstance(error, UnsupportedError) else logging.WARNING,
            "Profiles of %s come from its own predict, which is slower than the tree walk: %r",
            type(model).__name__,
            error,
        )
        return None


def checked_walk(
    model: Any,
    data: pd.DataFrame,
    predict: Callable[[pd.DataFrame], Floats],
    prepare: Callable[[pd.DataFrame], Any],
    origins: Positions | None = None,
    divisor: float = 1.0,
) -> TreeWalk:
    """As `tree_walk`, but raises the reason instead of giving None."""
    steps, estimator, family = dissect(model)
    sources = trace(steps, np.arange(data.shape[1]) if origins is None else origins)

    # Imported only now, and outside `quiet`, since numba and treelite are slow to load.
    if family == "catboost":
        import paribus.explain_core.models.trees.symmetric_kernel
    else:
        import paribus.explain_core.models.trees.kernel  # noqa: F401
    from paribus.explain_core.models.trees.families import import_trees

    sample = data.take(np.random.default_rng(0).choice(len(data), min(len(data), _SAMPLE), replace=False))
    # The check tries values that the user never gave, so warnings about them would only confuse.
    with quiet(), np.errstate(all="ignore"):
        transform = Transform(prepare, steps)
        table = transform(sample.copy())
        shown = table
        if family == "catboost" and (levelled := estimator.get_cat_feature_indices()):
            shown = transform(_with_each_level(data, sources[levelled]))
        ensemble, input_format = import_trees(estimator, family, shown)
        if ensemble.nodes.splits["feature"].max(initial=0) >= len(sources):
            raise UnsupportedError("the trees have more features than the steps give")
        ensemble = replace(ensemble, base=ensemble.base - np.log(divisor))
        needed = transform if steps or not _is_unchanged(table, sample) else None
        walk = TreeWalk(ensemble, input_format, data.columns, sources, needed, outputs=1)
        return check(walk, sample, input_format.table(table), predict)


def _with_each_level(data: pd.DataFrame, columns: Positions) -> pd.DataFrame:
    """Rows that have every value of these columns. CatBoost keeps only the hashes of its levels."""
    firsts = [np.flatnonzero(~data.iloc[:, at].duplicated())[:_MAX_LEVELS] for at in np.unique(columns)]
    return data.take(np.unique(np.concatenate(firsts)))


def _is_unchanged(table: Any, rows: pd.DataFrame) -> bool:
    if isinstance(table, pd.DataFrame):
        return table.set_axis(rows.columns, axis="columns").equals(rows)
    plain = isinstance(table, np.ndarray) and all(map(is_plain_number, rows.dtypes))
    return plain and np.array_equal(table, rows.to_numpy(float), equal_nan=True)
