"""A model over its reference rows: predictions, and curves by the quickest exact way."""

from collections.abc import Hashable, Mapping
from threading import Thread

import numpy as np
import pandas as pd

from paribus.explain_core.data.table import ReferenceTable
from paribus.explain_core.models.answers import batch_rows, finite
from paribus.explain_core.models.batched import batched_profiles
from paribus.explain_core.models.caller import Caller
from paribus.explain_core.models.change import ChangeWatch
from paribus.explain_core.models.probes import Probes
from paribus.explain_core.models.refusals import answer_where_possible
from paribus.explain_core.models.trees import TreeWalk, tree_walk
from paribus.explain_core.utils.arrays import Floats, Positions
from paribus.explain_core.utils.caching import lazy
from paribus.explain_core.utils.progress import track


class Predictor:
    """Whatever it gives comes from the model as it was taken in. Otherwise it raises."""

    def __init__(self, caller: Caller, table: ReferenceTable, probes: Probes) -> None:
        self.caller = caller
        self.adapter = caller.adapter
        self.table = table
        self.watch = ChangeWatch(caller, probes)
        self._walk_postponed = False

    def require_unchanged(self) -> None:
        """Refuse a model whose answers have changed since it was taken in."""
        self.watch.check_if_due()

    @lazy
    def fingerprint(self) -> str:
        """Short text that is the same in every process for the same answers on the same reference rows."""
        return self.watch.fingerprint

    def matrix(self, rows: pd.DataFrame) -> Floats:
        """The model's own outputs for conformed rows, a column each."""
        return finite(self._in_batches(rows), "The model")

    def _in_batches(self, rows: pd.DataFrame) -> Floats:
        step = batch_rows(len(self.table.names))
        if len(rows) <= step:
            return self.watch.ask(rows)
        starts = track(range(0, len(rows), step), "Predicting")
        return np.concatenate([self.watch.ask(rows.iloc[start : start + step]) for start in starts])

    @lazy
    def at_reference(self) -> Floats:
        return self.matrix(self.table.data)

    def at_positions(self, positions: Positions) -> Floats:
        """The outputs for some reference rows, with NaN for a row that the model refuses."""
        return answer_where_possible(self._in_batches, self.table.data.take(positions), len(self.table))[0]

    def leaves(self, rows: pd.DataFrame) -> Positions:
        """The leaf that each row reaches in each tree."""
        self.require_unchanged()
        with self.caller.turn():
            return self.adapter.leaves(rows)

    @lazy
    def reference_leaves(self) -> Positions:
        return self.leaves(self.table.data)

    def profiles(
        self, rows: pd.DataFrame, grids: Mapping[Hashable, pd.Series], output: int
    ) -> tuple[Floats, dict[Hashable, Floats]]:
        """One output for the rows themselves, and for each row at each value of each grid."""
        if walk := None if self._walk_postponed else self.walk:
            with self.caller.turn():
                walked = walk.profiles(rows, grids, output)
            # The walk has its own copy of the trees, but it uses the model's own preprocessing.
            if walk.transform:
                self.require_unchanged()
            if walked:
                return walked
        return batched_profiles(lambda batch: self.matrix(batch)[:, output], rows, grids)

    @lazy
    def walk(self) -> TreeWalk | None:
        """The tree walk, if it reproduces this model."""
        adapter = self.adapter
        if adapter.predict_function is not None:
            return None
        with self.caller.turn():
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
