"""A model over its reference rows: predictions, and curves by the quickest exact way."""

import warnings
from collections.abc import Hashable, Mapping
from threading import Thread

import numpy as np
import pandas as pd

from paribus.explain_core.data.columns import Column, describe
from paribus.explain_core.data.table import ReferenceTable
from paribus.explain_core.models.answers import batch_rows, finite
from paribus.explain_core.models.batched import batched_profiles
from paribus.explain_core.models.caller import Caller
from paribus.explain_core.models.change import ChangeWatch
from paribus.explain_core.models.linear import LinearModel, linear_model
from paribus.explain_core.models.probes import Probes
from paribus.explain_core.models.refusals import (
    PartialAnswers,
    answer_where_possible,
    describe_set_aside,
    rows_with_each_value,
)
from paribus.explain_core.models.trees import TreeWalk, tree_walk
from paribus.explain_core.utils.arrays import Floats, Mask, Positions
from paribus.explain_core.utils.caching import lazy
from paribus.explain_core.utils.errors import ModelError
from paribus.explain_core.utils.progress import track

_LINEAR_SAMPLE = 100


class Predictor:
    """Raises `ModelChangedError` rather than give an answer from a model that has changed."""

    def __init__(self, caller: Caller, table: ReferenceTable, probes: Probes) -> None:
        self.caller = caller
        self.adapter = caller.adapter
        self.table = table
        self.watch = ChangeWatch(caller, probes)
        self._walk_postponed = False

    def require_unchanged(self) -> None:
        """Refuse a model whose answers have changed since the explainer was made."""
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
        """The outputs for the reference rows, with NaN for those that are set aside."""
        return self._reference_answers.answers

    @property
    def set_aside(self) -> dict[int, str]:
        """The positions of the few reference rows that the model refuses, with its reasons."""
        return self._reference_answers.reasons if not self.usable.all() else {}

    @lazy
    def usable(self) -> Mask:
        """Which reference rows are not set aside."""
        return ~np.isnan(self.at_reference[:, 0])

    @lazy
    def shuffled(self) -> Positions:
        """As `table.shuffled`, without the rows that are set aside."""
        return self.table.shuffled[self.usable[self.table.shuffled]]

    @lazy
    def usable_table(self) -> ReferenceTable:
        """The table without the rows that would put a refused value on a grid. Its positions are its own.

        A few rows show whether there are any, which spares most models a pass over the whole table.
        """
        if "at_reference" in vars(self) and self.usable.all():
            return self.table
        try:
            if not np.isnan(self.at_positions(rows_with_each_value(self.table))).any():
                return self.table
            levelled = [name for name, column in self.table.columns.items() if column.is_category]
            return ReferenceTable(self.table.data[self.usable], levelled, self.table.inputs)
        except ModelError:
            self.watch.check()
            return self.table  # too many are refused, but the profiles of other variables may still work

    @lazy
    def _reference_answers(self) -> PartialAnswers:
        found = self._where_possible(self.table.data)
        if found.reasons:
            warnings.warn(describe_set_aside(self.table, found.reasons), stacklevel=2)
        return found

    def at_positions(self, positions: Positions) -> Floats:
        """The outputs for some reference rows, with NaN for a row that the model refuses."""
        return self._where_possible(self.table.data.take(positions)).answers

    def _where_possible(self, rows: pd.DataFrame) -> PartialAnswers:
        return answer_where_possible(self._in_batches, rows, len(self.table), self.watch.check)

    def derived_values(self, rows: pd.DataFrame) -> pd.DataFrame:
        """The columns that are computed from conformed rows before the model reads them."""
        return rows[[]]

    @lazy
    def derived_columns(self) -> dict[Hashable, Column]:
        """The derived columns of the reference rows, which are no variables."""
        values = self.derived_values(self.table.data)
        return {name: describe(name, column) for name, column in values.items()}

    def leaves(self, rows: pd.DataFrame) -> Positions:
        """The leaf that each row reaches in each tree."""
        self.require_unchanged()
        with self.caller.turn():
            return self.adapter.leaves(rows)

    def profiles(
        self, rows: pd.DataFrame, grids: Mapping[Hashable, pd.Series], output: int
    ) -> tuple[Floats, dict[Hashable, Floats]]:
        """One output for the rows themselves, and for each row at each value of each grid."""
        if walk := self.ready_walk:
            with self.caller.turn():
                walked = walk.profiles(rows, grids, output)
            # The walk has its own copy of the trees, but it uses the model's own preprocessing.
            if walk.transform:
                self.require_unchanged()
            if walked:
                return walked
        elif (linear := self.linear) and linear.is_exact:
            with self.caller.turn():
                summed = linear.profiles(rows, grids, output)
            self.require_unchanged()
            if summed:
                return summed
        return batched_profiles(lambda batch: self.matrix(batch)[:, output], rows, grids)

    @lazy
    def walk(self) -> TreeWalk | None:
        """The tree walk, if it reproduces this model."""
        adapter = self.adapter
        if adapter.predict_function is not None:
            return None
        data = self.usable_table.data
        with self.caller.turn():
            return tree_walk(
                adapter.model, data, self.matrix, adapter.prepare, adapter.sources, adapter.divisor
            )

    @property
    def ready_walk(self) -> TreeWalk | None:
        """The tree walk, unless it has been postponed."""
        return None if self._walk_postponed else self.walk

    @lazy
    def linear(self) -> LinearModel | None:
        """The model as a sum of terms, if that reproduces it."""
        data = self.usable_table.data
        with self.caller.turn():
            return linear_model(self.adapter, data.iloc[:: 1 + len(data) // _LINEAR_SAMPLE], self.matrix)

    def postpone_walk(self) -> None:
        """Use the model's own predict until `load_walk` is done, so that nobody waits for a compiler."""
        self._walk_postponed = "walk" not in vars(self)

    def load_walk(self) -> None:
        """Get the tree walk ready in the background."""

        def load() -> None:
            _ = self.walk
            self._walk_postponed = False

        Thread(target=load, daemon=True).start()
