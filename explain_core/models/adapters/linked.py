"""A model in the user's terms: derived columns are filled in before it, and its transform is undone after."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from paribus.explain_core.data.derived import Formula, with_derived
from paribus.explain_core.models.adapters.base import Adapter
from paribus.explain_core.models.transform import OutcomeTransform
from paribus.explain_core.utils.arrays import Floats, Positions

_SHARED = (
    *("classes", "output", "labels_only", "overwrites", "can_refit", "score_name", "quantile", "threshold"),
    *("per_unit", "refit_searches", "refit_rows", "rebalanced"),
)


class LinkedAdapter(Adapter):
    """Wraps an adapter that is already bound. Its own columns are the free variables."""

    def __init__(self, own: Adapter, formulas: Sequence[Formula], transform: OutcomeTransform | None) -> None:
        super().__init__(own.model, own.predict_function)
        self._own, self.formulas, self._undone = own, tuple(formulas), transform
        vars(self).update({name: getattr(own, name) for name in _SHARED})
        self.transform = transform or own.transform
        self.thread_safe = own.thread_safe and all(isinstance(one.rule, str) for one in formulas)
        derived = {one.name for one in formulas}
        read = dict.fromkeys([*(own.columns or ()), *(name for one in formulas for name in one.parts)])
        self.bound = [name for name in read if name not in derived]
        self.inputs = None if own.inputs is None else self.bound

    @property
    def name(self) -> str:
        return self._own.name

    @property
    def text_columns(self) -> list[Hashable]:
        return [name for name in self._own.text_columns if self.reads(name)]

    @property
    def level_columns(self) -> list[Hashable]:
        return [name for name in self._own.level_columns if self.reads(name)]

    def align(self, rows: pd.DataFrame) -> pd.DataFrame:
        return self._own.align(rows)

    def filled(self, rows: pd.DataFrame) -> pd.DataFrame:
        return with_derived(rows, self.formulas)

    def own_rows(self, rows: pd.DataFrame) -> pd.DataFrame:
        """What the wrapped model reads."""
        return self.read_from(self.filled(rows)) if self.formulas else rows

    def read_from(self, filled: pd.DataFrame) -> pd.DataFrame:
        """As `own_rows`, for rows that already have their derived columns."""
        return self.align(filled[self._own.columns or []]) if self.formulas else filled

    def call(self, rows: pd.DataFrame) -> Any:
        answer = self._own.call(self.own_rows(rows))
        if self._undone is None:
            return answer
        values = self._undone.in_outcome_units(np.asarray(answer, dtype=float))
        # A function may have sorted its rows, which its labels show.
        return pd.DataFrame(values, answer.index) if isinstance(answer, pd.Series | pd.DataFrame) else values

    def refit(
        self, rows: pd.DataFrame, y: pd.Series, weights: Floats | None = None, exposure: Floats | None = None
    ) -> Adapter:
        y = y if self._undone is None else self._undone.forward(y.astype(float))
        twin = self._own.refit(self.own_rows(rows), y, weights, exposure)
        return LinkedAdapter(twin, self.formulas, self._undone)

    def leaves(self, rows: pd.DataFrame) -> Positions:
        return self._own.leaves(self.own_rows(rows))
