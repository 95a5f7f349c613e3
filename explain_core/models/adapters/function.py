"""The user's own function: the model itself, or a `predict_function` around one."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from paribus.explain_core.data.frames import select
from paribus.explain_core.models.adapters.base import Adapter, PredictFunction
from paribus.explain_core.utils.arrays import Positions

_TRIAL_ROWS = 50


class FunctionAdapter(Adapter):
    """Hands over the table as the user gave it, since a function may do its own encoding."""

    def __init__(
        self, model: Any, predict_function: PredictFunction | None = None, own: Adapter | None = None
    ) -> None:
        super().__init__(model, predict_function)
        #: How the model would be called without the user's function.
        self._own = own
        self.classes = own.classes if own else None
        self.rebalanced = own.rebalanced if own else None
        self.thread_safe = False
        self.tells_stored_zeros = own is not None and own.tells_stored_zeros

    @property
    def name(self) -> str:
        return self._own.name if self._own else super().name

    def bind(self, data: pd.DataFrame, from_array: bool = False) -> pd.DataFrame:
        """Only the model's own columns, if the function turns out to need no others."""
        trial = data.iloc[:_TRIAL_ROWS]
        choices = [self._own.columns, self._own.inputs] if self._own else []
        for names in choices:
            if names and list(data.columns) != names and self._suffice(names, trial):
                return super().bind(select(data, names, "the data"))
        return super().bind(data)

    def _suffice(self, names: list[Hashable], rows: pd.DataFrame) -> bool:
        if not set(names) <= set(rows.columns) or (narrow := self._attempt(rows[names])) is None:
            return False
        whole = self._attempt(rows)
        return whole is None or (whole.shape == narrow.shape and np.allclose(whole, narrow, 1e-12, 0))

    def _attempt(self, rows: pd.DataFrame) -> Any:
        try:
            return np.asarray(self.call(rows.copy()), dtype=float)
        except Exception:
            return None

    def leaves(self, rows: pd.DataFrame) -> Positions:
        own = self._own
        if own is None or not set(own.columns or ()) <= set(rows.columns):
            return super().leaves(rows)
        own._sparse = self._sparse
        return own.leaves(own.align(rows[own.columns]) if own.columns else rows)
