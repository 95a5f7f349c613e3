"""A predictor with derived columns, or whose answers are taken back to the outcome's units."""

from collections.abc import Hashable, Iterable, Mapping, Sequence

import numpy as np
import pandas as pd

from paribus.explain_core.data.derived import Formula, needed_for
from paribus.explain_core.data.table import ReferenceTable
from paribus.explain_core.models.adapters.linked import LinkedAdapter
from paribus.explain_core.models.batched import batched_profiles
from paribus.explain_core.models.predictor import Predictor
from paribus.explain_core.models.probes import probe_positions, take_probes
from paribus.explain_core.models.transform import OutcomeTransform
from paribus.explain_core.utils.arrays import Floats
from paribus.explain_core.utils.errors import ParibusError


class LinkedPredictor(Predictor):
    """Its variables are the model's columns and the parts of derived ones, without the derived ones."""

    def __init__(
        self,
        own: Predictor,
        formulas: Sequence[Formula],
        transform: OutcomeTransform | None,
        data: pd.DataFrame,
        y: pd.Series | None,
        categorical: Iterable[Hashable] = (),
    ) -> None:
        #: The model over its own columns, on its own scale.
        self.own = own
        self.formulas = needed_for(own.table.names, formulas)
        self.transform = transform
        self._linked = LinkedAdapter(own.adapter, self.formulas, transform)
        table = self._table(data, y, categorical) if self.formulas else own.table
        caller = own.caller.for_adapter(self._linked)
        super().__init__(caller, table, take_probes(caller, table, probe_positions(table)))
        self.walk = self.linear = None  # they know neither the parts nor the outcome's units

    def _table(
        self, data: pd.DataFrame, y: pd.Series | None, categorical: Iterable[Hashable]
    ) -> ReferenceTable:
        own, names = self.own.table, self._linked.columns
        if not names:
            raise ParibusError("The derived columns are all constant, so the model has no variable left.")
        columns = {name: (own.data if name in own.columns else data)[name].array for name in names}
        table = ReferenceTable(pd.DataFrame(columns, own.data.index), categorical, None, y)
        table.columns |= {name: own.columns[name] for name in names if name in own.columns}
        table.derived = own.derived | {one.name: one.text for one in self.formulas}
        return table

    def derived_values(self, rows: pd.DataFrame) -> pd.DataFrame:
        filled = self._linked.filled(rows)
        own = self.own.derived_values(self._linked.read_from(filled))
        return pd.concat([filled[[one.name for one in self.formulas]], own], axis=1)

    def profiles(
        self, rows: pd.DataFrame, grids: Mapping[Hashable, pd.Series], output: int
    ) -> tuple[Floats, dict[Hashable, Floats]]:
        """A variable that is no part of a derived column moves alone, so the model's quickest way serves."""
        parts = {name for one in self.formulas for name in one.parts}
        curves: dict[Hashable, Floats] = {}
        if (alone := {name: grid for name, grid in grids.items() if name not in parts}) or not grids:
            own, found = self.own.profiles(self._linked.own_rows(rows), alone, output)
            restored = self.transform.in_outcome_units if self.transform else np.asarray
            predictions, curves = restored(own), {name: restored(curve) for name, curve in found.items()}
        if linked := {name: grid for name, grid in grids.items() if name in parts}:
            predictions, found = batched_profiles(lambda batch: self.matrix(batch)[:, output], rows, linked)
            curves |= found
        return predictions, {name: curves[name] for name in grids}

    def postpone_walk(self) -> None:
        self.own.postpone_walk()

    def load_walk(self) -> None:
        self.own.load_walk()
