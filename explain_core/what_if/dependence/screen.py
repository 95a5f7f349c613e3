"""In a wide table, picks the few columns that are worth testing against one."""

from collections.abc import Sequence

import numpy as np

from paribus.explain_core.utils.arrays import Floats, Positions
from paribus.explain_core.what_if.dependence.cells import Cells

#: A dependence that rules values out is strong, so a few rows show it.
_ROWS = 600
_MIN_Z = 3.5
_MAX_PICKED = 24


class Screen:
    """Correlates two scores of each column: rank and distance from the middle, or two codings of levels."""

    def __init__(self, columns: Sequence[Cells]) -> None:
        rng = np.random.default_rng(0)
        scores = np.vstack([_scores(cells, rng)[:, cells.of_rows[:_ROWS]] for cells in columns])
        scores -= scores.mean(axis=1, keepdims=True)
        lengths = np.linalg.norm(scores, axis=1, keepdims=True)
        self._scores = (scores / np.maximum(lengths, 1e-6)).astype(np.float32)

    def likely_partners(self, place: int) -> Positions:
        correlations = self._scores @ self._scores[2 * place : 2 * place + 2].T
        strengths = np.abs(correlations).reshape(-1, 4).max(axis=1) * np.sqrt(self._scores.shape[1])
        strongest = np.argsort(-strengths, kind="stable")[:_MAX_PICKED]
        picked: Positions = strongest[strengths[strongest] > _MIN_Z]
        return picked


def _scores(cells: Cells, rng: np.random.Generator) -> Floats:
    """For each cell. Missing values lie past the highest rank."""
    if cells.is_category:
        return rng.normal(size=(2, cells.size))
    ranks = np.append(cells.ranks, [1.5, 1.5])
    return np.array([ranks, np.abs(ranks - 0.5)])
