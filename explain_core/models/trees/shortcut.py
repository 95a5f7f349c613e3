"""The features of a pipeline, without the cost that pandas and the encoders have for each column.

Numbers go through their own branch's steps as one array. The features of levels are remembered.
"""

from copy import copy
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from paribus.explain_core.models.trees.anatomy import UnsupportedError, chain, kind_of
from paribus.explain_core.models.trees.memory import LevelMemory
from paribus.explain_core.models.trees.reading import Reading
from paribus.explain_core.models.trees.steps import Transform, through
from paribus.explain_core.models.trees.tables import Grids
from paribus.explain_core.utils.arrays import Floats, Positions

_ENCODERS = {"sklearn.OneHotEncoder", "sklearn.OrdinalEncoder", "sklearn.TargetEncoder"}
_CONTAINERS = {"sklearn.ColumnTransformer", "sklearn.FeatureUnion"}


@dataclass(frozen=True)
class _Numbers:
    """A branch whose columns fit in one array."""

    columns: list[int]
    dtype: Any
    steps: list[Any]

    def output(self, rows: pd.DataFrame, grids: Grids, lines: int) -> Any:
        own, start = rows.take(self.columns, axis=1), len(rows)
        block = np.empty((lines, len(self.columns)), self.dtype, order="F")
        block[:start] = own.to_numpy(self.dtype)
        block[start:] = block[0]
        for at, name in enumerate(own.columns.tolist()):
            if name in grids:
                points = grids[name].to_numpy()
                block[start : start + len(points), at] = points
        return through(self.steps, block)


@dataclass(frozen=True)
class _Levels:
    """A branch that is not run. One line of its output keeps its place, for the steps that follow."""

    columns: list[int]
    line: Any

    def output(self, rows: pd.DataFrame, grids: Grids, lines: int) -> Any:
        return self.line[np.zeros(lines, int)]


@dataclass(frozen=True)
class Shortcut:
    dtypes: dict[Any, Any]
    """The reference rows' own. In others, the steps may compute otherwise."""
    branches: list[_Numbers | _Levels]
    joiner: Any
    """The leading ColumnTransformer, if there is one."""
    later_steps: list[Any]
    memory: LevelMemory

    @classmethod
    def of(cls, transform: Transform, sample: pd.DataFrame, origins: Positions, sources: Positions) -> Self:
        """`origins` gives the sample's column for each input of the steps, and `sources` for each output."""
        table, steps = transform.prepare(sample.iloc[:1].copy()), transform.steps
        joiner, later_steps, plan = None, [], [(list(range(len(origins))), steps)]
        if steps and kind_of(steps[0]) == "sklearn.ColumnTransformer":
            inputs = steps[0]._transformer_to_input_indices
            plan = [(inputs[name], chain(step)) for name, step, _ in steps[0].transformers_ if step != "drop"]
            joiner, later_steps = _for_arrays(steps[0]), steps[1:]
        branches = [
            _branch(own_steps, table.take(at, axis=1), origins[at].tolist(), sample)
            for at, own_steps in plan
            if len(at)
        ]
        levels = {column for branch in branches if isinstance(branch, _Levels) for column in branch.columns}
        memory = LevelMemory(sorted(levels), sources)
        return cls(dict(sample.dtypes.items()), branches, joiner, _all_for_arrays(later_steps), memory)

    def takes(self, rows: pd.DataFrame, grids: Grids) -> bool:
        return rows.dtypes.tolist() == list(self.dtypes.values()) and all(
            grid.dtype == self.dtypes[name] for name, grid in grids.items()
        )

    def features(self, rows: pd.DataFrame, grids: Grids, lines: int, reading: Reading) -> Floats | None:
        """Those of `stack(rows, grids)`, with any padding. None if there is a level to learn first."""
        try:
            recalled = self.memory.recall(rows, grids)
        except KeyError:
            return None
        parts = [branch.output(rows, grids, lines) for branch in self.branches]
        joined = parts[0] if self.joiner is None else self.joiner._hstack(parts, n_samples=lines)
        features = reading.table(through(self.later_steps, joined))
        for made, values in recalled:
            features[: len(values), made] = values
        return features


def _branch(steps: list[Any], table: Any, columns: list[int], sample: pd.DataFrame) -> _Numbers | _Levels:
    """`table` is what the steps are handed for these columns of the sample's first row."""
    dtypes = set(sample.dtypes.iloc[columns])
    if _ENCODERS & set(map(kind_of, steps)) or all(dtype.kind in "Ob" for dtype in dtypes):
        line = through(steps, table)
        return _Levels(columns, line.tocsr() if hasattr(line, "tocsr") else np.asarray(line))
    # Every other step first makes one array of a frame.
    by_column = len(dtypes) > 1 and any(getattr(step, "func", None) for step in steps)
    if by_column or not all(isinstance(dtype, np.dtype) and dtype.kind != "O" for dtype in dtypes):
        raise UnsupportedError("one array can't stand for these columns")
    dtype = table.dtype if isinstance(table, np.ndarray) else np.result_type(*dtypes)
    return _Numbers(columns, dtype, _all_for_arrays(steps))


def _all_for_arrays(steps: list[Any]) -> list[Any]:
    if _CONTAINERS & set(map(kind_of, steps)):
        raise UnsupportedError("the steps within may need frames")
    return [_for_arrays(step) for step in steps]


def _for_arrays(step: Any) -> Any:
    """A copy that gives arrays, and takes them without warning that it was fitted on a frame."""
    step = copy(step)
    vars(step).pop("feature_names_in_", None)
    step._sklearn_output_config = {"transform": "default"}
    if getattr(step, "indicator_", None) is not None:
        step.indicator_ = _for_arrays(step.indicator_)
    return step
