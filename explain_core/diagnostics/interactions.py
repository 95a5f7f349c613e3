"""Which other variable explains why the neighbours' curves differ in shape."""

from collections.abc import Hashable

import numpy as np

from paribus.explain_core.data.table import ReferenceTable
from paribus.explain_core.utils.arrays import Floats, Positions

_MAX_ROWS = 200
_MIN_ROWS = 8
_GROUPS = 6
_BANDS = 3
_GRID_POINTS = 24
_PATTERNS = 2
_SHUFFLES = 199
_ALPHA = 0.02
_MIN_EXPLAINED = 0.15


class Interactions:
    """Regresses the main patterns in the curves on each variable in turn, with a permutation test."""

    def __init__(self, table: ReferenceTable, rows: Positions, names: list[Hashable] | None = None) -> None:
        """`names` are the possible partners; all variables by default."""
        self._names = names or table.names
        rows = rows[:_MAX_ROWS]
        self._size = len(rows)
        if self._size < _MIN_ROWS:
            return
        terms = np.array(
            [
                _terms(column.codes[rows], column.is_category)
                for column in map(table.columns.__getitem__, self._names)
            ]
        )
        terms -= terms.mean(axis=2, keepdims=True)
        _, lengths, directions = np.linalg.svd(terms, full_matrices=False)
        real = lengths > 1e-8
        # A matrix per variable. BLAS would share one large product among threads, which then spin for
        # about 100 ms and take the other cores from the server and the browser.
        self._bases = (directions * real[..., None]).astype(np.float32)
        self._by_chance = real.sum(axis=1, keepdims=True) / (self._size - 1)
        unshuffled = np.arange(self._size)
        shuffles = np.random.default_rng(0).permuted(np.tile(unshuffled, (_SHUFFLES, 1)), axis=1)
        self._orders = np.vstack([unshuffled, shuffles]).T

    def partner(self, name: Hashable, shapes: Floats) -> Hashable | None:
        """`shapes` holds the rows' centred curves along `name`."""
        if self._size < _MIN_ROWS:
            return None
        shapes = shapes[: self._size, :: -(-shapes.shape[1] // _GRID_POINTS)]
        shapes = shapes - shapes.mean(axis=0)
        if not (total := np.linalg.norm(shapes)):
            return None
        patterns, sizes, _ = np.linalg.svd(shapes / total, full_matrices=False)
        patterns = patterns[:, :_PATTERNS] * sizes[:_PATTERNS] / np.linalg.norm(sizes[:_PATTERNS])
        fitted = sum((self._bases @ pattern[self._orders]) ** 2 for pattern in patterns.T.astype(np.float32))
        shares = np.sum(fitted, axis=1)
        explained = (shares - self._by_chance) / np.maximum(1 - self._by_chance, 0.1)
        explained[[other == name for other in self._names]] = 0
        best = explained.max(axis=0)
        if best[0] < _MIN_EXPLAINED or np.mean(best >= best[0] - 1e-5) > _ALPHA:
            return None
        return self._names[int(explained[:, 0].argmax())]


def are_parallel(curves: Floats) -> bool:
    """Whether curves differ only by a shift, up to the rounding of a model that works in 32 bits."""
    moves = curves - curves[:, :1]
    noise = 2e-6 * np.abs(curves).max()
    return bool(np.ptp(moves, axis=0).max() <= max(min(noise, 0.1 * np.abs(moves).max()), 1e-8 * noise))


def _terms(codes: Floats, is_category: bool) -> Floats:
    """A variable as a few regressors: a missing flag, then its commonest levels or a slope and steps."""
    terms, missing = np.zeros((_GROUPS + 1, len(codes))), np.isnan(codes)
    terms[0], known = missing, np.sort(codes[~missing])
    if is_category:
        levels, counts = np.unique(known, return_counts=True)
        common = levels[np.argsort(-counts, kind="stable")[: min(_GROUPS, len(codes) // 4)]]
        terms[1 : 1 + len(common)] = codes == common[:, None]
    elif len(known) and known[0] < known[-1]:
        terms[1] = np.where(missing, 0, (codes - known[0]) / (known[-1] - known[0]))
        terms[2 : 1 + _BANDS] = codes >= known[np.arange(1, _BANDS) * len(known) // _BANDS, None]
    return terms
