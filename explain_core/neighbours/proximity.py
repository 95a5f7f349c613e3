"""The nearest rows by proximity: the share of trees in which two rows reach different leaves."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from paribus.explain_core.models.predictor import Predictor
from paribus.explain_core.neighbours.ranking import TILE, Found, Workload, by_kernel, smallest, tiled
from paribus.explain_core.utils.arrays import Positions
from paribus.explain_core.utils.caching import lazy
from paribus.explain_core.utils.progress import track

#: Libraries give leaves as 4 or 8 bytes each, and copy them, so they are asked for this many at a time.
_LEAVES_PER_BATCH = 4_000_000

Leaves = NDArray[np.unsignedinteger[Any]]


class ProximityFinder:
    """Searches the `candidates`, which are in tie-breaking order."""

    def __init__(self, predictor: Predictor, candidates: Positions) -> None:
        self._adapter, self._data = predictor.adapter, predictor.table.data
        self._candidates = candidates
        self._workload = Workload(len(candidates))

    def nearest(self, rows: pd.DataFrame, own_rows: Positions, k: int) -> Found:
        """Each row's k nearest candidates, other than itself, and their distances."""
        dtype = self._tiles.dtype
        leaves = np.minimum(self._adapter.leaves(rows), np.int64(np.iinfo(dtype).max)).astype(
            dtype, order="C"
        )
        return self._workload.run(
            lambda some: self._by_numpy(leaves[some], own_rows[some], k),
            lambda some: self._by_kernel(leaves[some], own_rows[some], k),
            leaves.shape,
            k,
        )

    def _by_numpy(self, leaves: Leaves, own_rows: Positions, k: int) -> Found:
        counts = np.hstack([(tile != leaves[:, :, None]).sum(axis=1, dtype=np.int32) for tile in self._tiles])
        distances = np.ones((len(leaves), len(self._data)))
        distances[:, self._candidates] = counts[:, : len(self._candidates)] / leaves.shape[1]
        return smallest(distances, distances.copy(), self._candidates, own_rows, k)

    def _by_kernel(self, leaves: Leaves, own_rows: Positions, k: int) -> Found:
        from paribus.explain_core.neighbours.kernel import proximity_search

        return by_kernel(
            lambda which, lists: proximity_search(self._tiles, leaves[which], lists),
            self._candidates,
            own_rows,
            k,
        )

    @lazy
    def _tiles(self) -> Leaves:
        """The candidates' leaves as tiles × trees × rows, in the smallest dtype that has a value to spare.

        That largest value stands for any higher leaf of a query, which no candidate reaches.
        """
        order, trees = tiled(self._candidates), self._adapter.leaves(self._data.iloc[:1]).shape[1]
        tiles: Leaves = np.zeros((len(order), trees, TILE), dtype=np.uint8)
        step = max(1, _LEAVES_PER_BATCH // (trees * TILE))
        for start in track(range(0, len(order), step), "Finding leaves"):
            leaves = self._adapter.leaves(self._data.take(order[start : start + step].ravel()))
            needed = np.min_scalar_type(int(leaves.max()) + 1)
            tiles = tiles.astype(np.promote_types(tiles.dtype, needed), copy=False)
            tiles[start : start + step] = leaves.reshape(-1, TILE, trees).transpose(0, 2, 1)
        return tiles
