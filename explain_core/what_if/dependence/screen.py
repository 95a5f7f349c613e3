"""In a wide table, picks the few columns that are worth testing against one."""

from collections.abc import Sequence

import numpy as np

from paribus.explain_core.utils.arrays import Floats, Positions
from paribus.explain_core.utils.caching import Cache
from paribus.explain_core.what_if.dependence.cells import Cells

#: A dependence that rules values out is strong, so a few rows show it.
_ROWS = 600
_BLOCK = 32
_MIN_Z = 4.0
_MAX_PICKED = 24


class Screen:
    """Correlates two scores of each column: rank and distance from the middle, or two codings of levels."""

    def __init__(self, columns: Sequence[Cells]) -> None:
        rng = np.random.default_rng(0)
        scores = np.vstack([_scores(cells, rng)[:, cells.of_rows[:_ROWS]] for cells in columns])
        scores -= scores.mean(axis=1, keepdims=True)
        lengths = np.linalg.norm(scores, axis=1, keepdims=True)
        self._scores = (scores / np.maximum(lengths, 1e-6)).astype(np.float32)
        self._blocks: Cache[list[Positions]] = Cache(len(columns))

    def likely_partners(self, place: int) -> Positions:
        block, within = divmod(place, _BLOCK)
        return self._blocks.get(block, lambda: self._pick(block))[within]

    def _pick(self, block: int) -> list[Positions]:
        """For several columns at once, since one product of matrices is far quicker than many small ones."""
        own = self._scores[2 * _BLOCK * block : 2 * _BLOCK * (block + 1)]
        sizes = np.abs(own @ self._scores.T) * np.float32(np.sqrt(own.shape[1]))
        sizes = np.maximum(sizes[::2], sizes[1::2])
        picked: list[Positions] = []
        for strengths in np.maximum(sizes[:, ::2], sizes[:, 1::2]):
            clear = np.flatnonzero(strengths > _MIN_Z)
            picked.append(clear[np.argsort(-strengths[clear], kind="stable")[:_MAX_PICKED]])
        return picked


def _scores(cells: Cells, rng: np.random.Generator) -> Floats:
    """For each cell. Missing values lie past the highest rank."""
    if cells.is_category:
        return rng.normal(size=(2, cells.size))
    ranks = np.append(cells.ranks, [1.5, 1.5])
    return np.array([ranks, np.abs(ranks - 0.5)])
