"""Run the steps before the trees. The model's own fitted transformers do all the arithmetic."""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from paribus.explain_core.models.trees.anatomy import chain, kind_of
from paribus.explain_core.models.trees.reading import is_plain_number

_WIDE = {np.dtype(np.float64), np.dtype(np.int64)}


@dataclass(frozen=True)
class Transform:
    """What happens to rows on their way to the trees."""

    prepare: Callable[[pd.DataFrame], Any]
    steps: list[Any]

    def __call__(self, rows: pd.DataFrame) -> Any:
        return _through(self.steps, self.prepare(rows))

    def quickened(self, sample: pd.DataFrame) -> Self:
        """The same, with a leading ColumnTransformer taken apart where that is safe."""
        if not self.steps or kind_of(self.steps[0]) != "sklearn.ColumnTransformer":
            return self
        first, table = self.steps[0], self.prepare(sample)
        inputs = first._transformer_to_input_indices
        branches = [
            _Branch(inputs[name], chain(step), [_nameless(inner) for inner in chain(step)])
            for name, step, _ in first.transformers_
            if step != "drop" and len(inputs[name])
        ]
        steps = [first, *(step for branch in branches for step in branch.steps)]
        nested = {"sklearn.ColumnTransformer", "sklearn.FeatureUnion"} & set(map(kind_of, steps[1:]))
        frames = any(getattr(step, "_sklearn_output_config", None) for step in steps)
        in_order = list(getattr(first, "feature_names_in_", ())) == list(getattr(table, "columns", [None]))
        if nested or frames or first.transformer_weights or not in_order:
            return self
        return replace(self, steps=[_Branches(first, branches), *self.steps[1:]])


@dataclass(frozen=True)
class _Branch:
    inputs: list[int]
    steps: list[Any]
    steps_for_arrays: list[Any]

    def transform(self, table: pd.DataFrame, columns: list[pd.Series]) -> Any:
        chosen = [columns[at] for at in self.inputs]
        dtypes = {column.dtype for column in chosen}
        # Only where one array holds just what scikit-learn would get out of the columns.
        if all(map(is_plain_number, dtypes)) and (len(dtypes) == 1 or dtypes <= _WIDE):
            return _through(self.steps_for_arrays, np.column_stack([column.to_numpy() for column in chosen]))
        if all(map(_is_text, dtypes)):
            return _through(self.steps_for_arrays, np.column_stack([np.asarray(c, object) for c in chosen]))
        return _through(self.steps, table.take(self.inputs, axis=1))


@dataclass(frozen=True)
class _Branches:
    """A ColumnTransformer that hands its branches arrays. Its handling of frames outlasts the whole walk."""

    whole: Any
    branches: list[_Branch]

    def transform(self, table: pd.DataFrame) -> Any:
        from sklearn import get_config

        if get_config()["transform_output"] != "default":
            return self.whole.transform(table)
        columns = [column for _, column in table.items()]
        parts = [branch.transform(table, columns) for branch in self.branches]
        return self.whole._hstack(parts, n_samples=len(table))


def _through(steps: list[Any], table: Any) -> Any:
    for step in steps:
        table = step.transform(table)
    return table


def _nameless(step: Any) -> Any:
    """A copy that takes an array without warning that it was fitted on a frame."""
    step = copy(step)
    vars(step).pop("feature_names_in_", None)
    return step


def _is_text(dtype: Any) -> bool:
    """Objects, or text whose gaps are NaN: scikit-learn has rules of its own for pd.NA."""
    if isinstance(dtype, pd.CategoricalDtype):
        return _is_text(dtype.categories.dtype)
    return bool(dtype == np.dtype(object)) or (
        isinstance(dtype, pd.StringDtype) and dtype.na_value is not pd.NA
    )
