"""The reference rows that a range is made from, and their folds."""

import numpy as np
import pandas as pd

from paribus.explain_core.context import Context
from paribus.explain_core.diagnostics.interval.boosting import FOLDS
from paribus.explain_core.diagnostics.interval.conformal import effective_size
from paribus.explain_core.utils.arrays import Positions

_MAX_ROWS = 10_000
_MAX_CELLS = 3_000_000


class CalibrationRows:
    """Their order doesn't depend on how the table was sorted."""

    def __init__(self, context: Context) -> None:
        table, sampling = context.table, context.sampling
        known = context.residuals.known[table.shuffled]
        order = np.append(table.shuffled[known], table.shuffled[~known])
        #: The group of every reference row, numbered in that order. An independent row is its own group.
        self.group_of = np.empty(len(table), int)
        self.group_of[order] = pd.factorize(order if sampling.groups is None else sampling.groups[order])[0]
        self.rows = order[: min(known.sum(), _MAX_ROWS, max(_MAX_CELLS // len(table.names), 1000))]
        self.groups = self.group_of[self.rows]
        self.residuals = context.residuals.differences[self.rows]
        weights = np.ones(len(self.rows)) if sampling.weights is None else sampling.weights[self.rows]
        self.weights = weights / weights.mean()
        self.size = effective_size(self.residuals, self.weights, self.groups)
        #: Rows of one unit share a fold. A row in no unit has -1.
        self._unit_of = self.group_of
        time = sampling.time if sampling.groups is None else None
        self.by_period = time is not None
        if time is not None:
            # What is learnt must carry over from other periods. Neighbouring tenths make a fold.
            tenths = np.arange(len(self.rows)) * 2 * FOLDS // len(self.rows)
            self._unit_of = np.full(len(table), -1)
            by_time = self.rows[np.argsort(time[self.rows], kind="stable")]
            self._unit_of[by_time] = tenths // 2 + FOLDS * (tenths % 2)

    def units_at(self, positions: Positions) -> Positions:
        return np.where(positions < 0, -1, self._unit_of[positions])

    def folds_at(self, positions: Positions, repeat: int = 0) -> Positions:
        """Each repeat deals the units out differently. A new row is in no fold, which is -1."""
        units = self.units_at(positions)
        return np.where(units < 0, -1, (units + repeat * (units // FOLDS)) % FOLDS)

    def groups_at(self, positions: Positions) -> Positions:
        """A new row's position is -1, and so is its group."""
        return np.where(positions < 0, -1, self.group_of[positions])
