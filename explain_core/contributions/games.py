"""Predictions for mixes of one observation with each background row, from which Shapley values follow."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from paribus.explain_core.context import Context
from paribus.explain_core.contributions.background import Background
from paribus.explain_core.data.frames import assemble, pool
from paribus.explain_core.data.observations import Observations
from paribus.explain_core.models.answers import batch_rows
from paribus.explain_core.models.links import Link
from paribus.explain_core.utils.arrays import Floats, Mask, Positions
from paribus.explain_core.utils.progress import track


class Game(Protocol):
    """The players are the variables in which the observation differs from some background row."""

    @property
    def differs(self) -> Mask:
        """A row for each background row, and a column for each variable."""

    @property
    def cells_per_prediction(self) -> int:
        """What one prediction costs."""

    def of_subsets(self, players: Positions, subsets: Mask) -> Floats:
        """For each background row, its prediction with each subset of the players set as in the observation.

        Player j is in subset s if bit j of s is set.
        """

    def along(self, starts: Positions, orders: Positions) -> Floats:
        """For each of these background rows, the change in its prediction as each player is set in turn."""


@dataclass(frozen=True, eq=False)
class LinearGame:
    """A linear model under a link function, which needs no call of the model."""

    link: Link
    #: Each background row's sum of terms, and how far each term is from the observation's.
    margins: Floats
    steps: Floats
    cells_per_prediction = 1

    @property
    def differs(self) -> Mask:
        return np.asarray(self.steps != 0)

    def of_subsets(self, players: Positions, subsets: Mask) -> Floats:
        return self.link(self.margins[:, None] + self.steps[:, players] @ subsets.T)

    def along(self, starts: Positions, orders: Positions) -> Floats:
        steps = np.column_stack([self.margins[starts], self.steps[starts[:, None], orders]])
        return np.diff(self.link(steps.cumsum(axis=1)))


class ModelGame:
    """Any model, through its own predict. A mix is predicted once, however many subsets give it."""

    def __init__(self, context: Context, own: Observations, background: Background) -> None:
        self._context, self._background = context, background
        rows = background.rows
        #: Each column's background values, and last the observation's.
        self._pools = [pool(rows[name], own.rows[name]) for name in rows.columns]
        self.cells_per_prediction = len(self._pools)
        self.differs = np.column_stack([_differs_from_last(values) for values in self._pools])

    def of_subsets(self, players: Positions, subsets: Mask) -> Floats:
        numbers = np.arange(len(subsets))
        effective = numbers & (self.differs[:, players] @ (1 << np.arange(len(players))))[:, None]
        start, subset = np.nonzero(effective == numbers)
        from_own = np.zeros((len(subsets), len(self._pools)), dtype=bool)
        from_own[:, players] = subsets
        found = np.empty(effective.shape)
        found[start, subset] = self._predict(start, lambda some: from_own[subset[some]])
        return np.take_along_axis(found, effective, axis=1)

    def along(self, starts: Positions, orders: Positions) -> Floats:
        moves = self.differs[starts[:, None], orders]
        walk, step = np.nonzero(moves)
        turns = np.zeros((len(orders), len(self._pools)), dtype=np.int32)
        np.put_along_axis(turns, orders, np.arange(orders.shape[1]), axis=1)
        after = self._predict(starts[walk], lambda some: turns[walk[some]] <= step[some, None])
        is_first = np.diff(walk, prepend=-1) != 0
        changes = np.zeros(orders.shape)
        changes[moves] = after - np.where(
            is_first, self._background.predictions[starts[walk]], np.roll(after, 1)
        )
        return changes

    def _predict(self, starts: Positions, from_own: Callable[[slice], Mask]) -> Floats:
        """`from_own(slice)` says for some of the mixes which variables they take from the observation."""
        context, size, found = self._context, batch_rows(len(self._pools)), np.empty(len(starts))
        for first in track(range(0, len(starts), size), "Computing contributions"):
            some = slice(first, first + size)
            picks = np.where(from_own(some).T, len(self._background), starts[some])
            columns = [values.take(pick) for values, pick in zip(self._pools, picks, strict=True)]
            found[some] = context.target.pick(
                context.predictor.matrix(assemble(columns, self._background.rows))
            )
        return found


def _differs_from_last(values: Any) -> Mask:
    if not isinstance(values, np.ndarray):
        codes = values.factorize()[0]
        return np.asarray(codes[:-1] != codes[-1])
    if values.dtype == object:
        # To a model, None may differ from NaN, and 1 from True.
        values = np.array(list(map(repr, values)), dtype=object)
    return np.asarray(
        (values[:-1] != values[-1]) & ((values[:-1] == values[:-1]) | (values[-1] == values[-1]))
    )
