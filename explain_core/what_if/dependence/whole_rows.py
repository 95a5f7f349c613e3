"""The plausibility test on whole rows: does any pair of a row's own values hardly ever occur together?"""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from paribus.explain_core.utils.arrays import Floats, Positions
from paribus.explain_core.what_if.dependence.cells import Cells
from paribus.explain_core.what_if.dependence.pairs import RELATED_ALPHA, association, rarity

_MAX_PAIRS = 60
#: With many pairs, real rows break one now and then. At most this share of the reference rows may.
_MAX_SHARE_FLAGGED = 0.005


class RowTest:
    """Tests the most strongly related pairs among the columns at `places`."""

    def __init__(self, cells: Sequence[Cells], places: Sequence[int]) -> None:
        tested = {pair: association(cells[pair[0]], cells[pair[1]]) for pair in combinations(places, 2)}
        related = [pair for pair in tested if tested[pair][1] < RELATED_ALPHA / len(places)]
        self._pairs = sorted(related, key=lambda pair: -tested[pair][0])[:_MAX_PAIRS]
        self._cells = {place: cells[place] for pair in self._pairs for place in pair}
        self._rarities = [rarity(cells[first], cells[second]) for first, second in self._pairs]
        self._limit = 0.0
        if self._pairs:
            # A reference row must not count as evidence for itself.
            own = [
                rarity(cells[first], cells[second], leave_one_out=True)[
                    cells[first].of_rows, cells[second].of_rows
                ]
                for first, second in self._pairs
            ]
            self._limit = float(np.quantile(np.max(own, axis=0), 1 - _MAX_SHARE_FLAGGED))

    def conflicts(self, codes: Floats) -> Positions:
        """For each row of codes, the places of its least plausible pair of columns, or (-1, -1)."""
        located = {place: cells.locate(codes[:, place]) for place, cells in self._cells.items()}
        rarities = [
            table[located[first], located[second]]
            for (first, second), table in zip(self._pairs, self._rarities, strict=True)
        ]
        worst = np.argmax([np.full(len(codes), self._limit), *rarities], axis=0)
        places: Positions = np.array([(-1, -1), *self._pairs])[worst]
        return places
