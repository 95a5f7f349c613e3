"""A model over its reference rows: predictions, and curves by the quickest exact way."""

from collections.abc import Hashable, Mapping
from threading import Thread

import numpy as np
import pandas as pd

from paribus.explain_core.data.table import ReferenceTable
from paribus.explain_core.models.adapters import Adapter
from paribus.explain_core.models.answers import ask, batch_rows
from paribus.explain_core.models.batched import batched_profiles
from paribus.explain_core.models.fitted_state import FittedState
from paribus.explain_core.models.trees import TreeWalk, tree_walk
from paribus.explain_core.utils.arrays import Floats, Positions
from paribus.explain_core.utils.caching import lazy
from paribus.explain_core.utils.progress import track


class Predictor:
    def __init__(self, adapter: Adapter, table: ReferenceTable) -> None:
        self.adapter = adapter
        self.table = table
        self.fitted_state = FittedState(adapter.model)
        self._walk_postponed = False

    def require_unchanged(self) -> None:
        """Refuse a model that was fitted again after it was taken in."""
        self.fitted_state.check()

    def matrix(self, rows: pd.DataFrame) -> Floats:
        """The model's own outputs for conformed rows, a column each."""
        step = batch_rows(len(self.table.names))
        if len(rows) <= step:
            return ask(self.adapter, rows)
        starts = track(range(0, len(rows), step), "Predicting")
        return np.concatenate([ask(self.adapter, rows.iloc[start : start + step]) for start in starts])

    @lazy
    def at_reference(self) -> Floats:
        return self.matrix(self.table.data)

    @lazy
    def reference_leaves(self) -> Positions:
        return self.adapter.leaves(self.table.data)

    def profiles(
        self, rows: pd.DataFrame, grids: Mapping[Hashable, pd.Series], output: int
    ) -> tuple[Floats, dict[Hashable, Floats]]:
        """One output for the rows themselves, and for each row at each value of each grid."""
        walk = None if self._walk_postponed else self.walk
        walked = walk.profiles(rows, grids, output) if walk else None
        return walked or batched_profiles(lambda batch: self.matrix(batch)[:, output], rows, grids)

    @lazy
    def walk(self) -> TreeWalk | None:
        """The tree walk, if it reproduces this model."""
        if self.adapter.predict_function is not None:
            return None
        adapter = self.adapter
        return tree_walk(adapter.model, self.table.data, self.matrix, adapter.prepare, adapter.sources)

    def postpone_walk(self) -> None:
        """Use the model's own predict until `load_walk` is done, so that nobody waits for a compiler."""
        self._walk_postponed = "walk" not in vars(self)

    def load_walk(self) -> None:
        """Get the tree walk ready in the background."""

        def load() -> None:
            _ = self.walk
            self._walk_postponed = False

        Thread(target=load, daemon=True).start()
