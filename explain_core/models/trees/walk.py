"""Profiles from a model's trees."""

import logging
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from paribus.explain_core.models.trees.anatomy import UnsupportedError
from paribus.explain_core.models.trees.ensemble import Ensemble, Sweep
from paribus.explain_core.models.trees.input_format import InputFormat
from paribus.explain_core.models.trees.tables import Grids, Transform, stack
from paribus.explain_core.utils.arrays import Floats, Mask, Positions

_log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class TreeWalk:
    """A tree model in the form that the kernel walks. It can be shared by threads, and pickled."""

    ensemble: Ensemble
    input_format: InputFormat
    columns: pd.Index
    sources: Positions
    """For each feature of the trees, the column that it is made from."""
    transform: Transform | None
    """None where the features are the columns themselves."""
    outputs: int

    def profiles(
        self, rows: pd.DataFrame, grids: Grids, output: int
    ) -> tuple[Floats, dict[Hashable, Floats]] | None:
        """The rows' own predictions, and for each variable a matrix of rows by grid points.

        None if the model may refuse the input, or may answer otherwise: ask its own predict then.
        """
        try:
            return self.sweep(rows, grids, output)
        except Exception as error:
            # The model's steps can raise anything, and its own predict will raise that again.
            _log.debug("The tree walk left these rows to the model's own predict: %r", error)
            return None

    def sweep(self, rows: pd.DataFrame, grids: Grids, output: int) -> tuple[Floats, dict[Hashable, Floats]]:
        """As `profiles`, but raises the reason instead of giving None."""
        if not (len(rows) and rows.columns.equals(self.columns) and 0 <= output < self.outputs):
            raise UnsupportedError("no rows, other columns or no such output")
        sweep = self._encode(rows, grids)
        lines = self.predict(sweep, output)
        edges = sweep.starts.tolist()
        return lines[:, -1].copy(), {
            name: lines[:, edges[at] : edges[at + 1]] for at, name in enumerate(grids)
        }

    def predict(self, sweep: Sweep, output: int) -> Floats:
        """As `Ensemble.predict`, for one of the model's outputs."""
        if not self.gives_second_class_only:
            return self.ensemble.predict(sweep, output)
        second_class = self.ensemble.predict(sweep, 0)
        return second_class if output else 1 - second_class

    @property
    def gives_second_class_only(self) -> bool:
        """Whether the model has two classes, but its trees have one sum."""
        return self.outputs == 2 and len(self.ensemble.base) == 1

    @property
    def splits_by_column(self) -> bool:
        """Whether each split is known to be about one column. CatBoost's may combine several."""
        return len(self.ensemble.nodes.roots) > 0

    def encode(self, rows: pd.DataFrame) -> Sweep:
        """The rows as the trees read them, with no grids."""
        return self._encode(rows, {})

    @cached_property
    def _position(self) -> dict[Hashable, int]:
        return {name: at for at, name in enumerate(self.columns)}

    @cached_property
    def categorical(self) -> Mask:
        """The features that go to categorical splits."""
        splits = self.ensemble.nodes.splits
        return np.isin(np.arange(len(self.sources)), splits["feature"][splits["categorical"]])

    def _encode(self, rows: pd.DataFrame, grids: Grids) -> Sweep:
        moving = [self._position[name] for name in grids]
        starts = np.cumsum([0, *map(len, grids.values())])
        variable = np.full(len(self.columns), -1)
        variable[moving] = np.arange(len(moving))
        variable = variable[self.sources]
        # The values of the features that move lie end to end, each as long as its variable's grid.
        features = np.flatnonzero(variable >= 0)
        lengths = np.diff(starts)[variable[features]]
        shift = np.zeros(len(variable), np.int64)
        shift[features] = np.cumsum(lengths) - lengths - starts[variable[features]]

        if self.transform is None:
            table = self.input_format.table(rows)
            series = list(grids.values())
            parts = [self.input_format.column(series[variable[at]], at) for at in features.tolist()]
            values = np.concatenate([np.empty(0), *parts])
        else:
            longest = int(np.diff(starts).max(initial=0))
            both = self.input_format.table(self.transform(stack(rows, grids)))
            table, points = both[: len(rows)], both[len(rows) :]
            values = points.T[features][np.arange(longest) < lengths[:, None]]
        # The kernel does not check its bounds.
        if table.shape != (len(rows), len(self.sources)) or len(values) != lengths.sum():
            raise UnsupportedError("the steps gave a table of another shape")
        values = self.input_format.settle(values, np.repeat(self.categorical[features], lengths))
        return Sweep(self.input_format.settle(table, self.categorical), variable, shift, starts, values)
