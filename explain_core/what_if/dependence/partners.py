"""For each column, the others that it depends on."""

from collections.abc import Hashable

import numpy as np

from paribus.explain_core.data.table import ReferenceTable
from paribus.explain_core.utils.arrays import Floats, Positions
from paribus.explain_core.utils.caching import Cache
from paribus.explain_core.what_if.dependence.cells import Cells
from paribus.explain_core.what_if.dependence.pairs import RELATED_BY_CHANCE, Pair, association

_MAX_ROWS = 20_000
_MAX_VALUES = 2_000_000
_MIN_SAMPLED = 2_000
_MAX_PARTNERS = 12


class Dependence:
    """Pairs are first tested as a whole, so that unrelated columns neither mark values nor cost power."""

    def __init__(self, table: ReferenceTable) -> None:
        width = len(table.names)
        sample = table.shuffled[: int(np.clip(_MAX_VALUES // width, _MIN_SAMPLED, _MAX_ROWS))]
        self.cells = [Cells(column.codes[sample], column.is_category) for column in table.columns.values()]
        self._place = {name: place for place, name in enumerate(table.names)}
        self._partners: Cache[dict[int, Pair]] = Cache(width)

    def conflicts(self, name: Hashable, codes: Floats, row: Floats) -> Positions:
        """For each value of one variable, the place of a column of `row` that rules it out, or -1."""
        place = self._place[name]
        cells = self.cells[place].locate(codes)
        culprits = np.full(len(codes), -1)
        for other, pair in reversed(self._partners.get(place, lambda: self._find(place)).items()):
            culprits[pair.rules_out(row[other], codes, cells)] = other
        return culprits

    def _find(self, place: int) -> dict[int, Pair]:
        """The column's partners, strongest first."""
        moved = self.cells[place]
        strengths, pvalues = np.array([association(cells, moved) for cells in self.cells]).T
        related = pvalues < RELATED_BY_CHANCE / len(self.cells)
        related[place] = False
        order = np.argsort(-strengths, kind="stable")
        return {int(at): Pair(self.cells[at], moved) for at in order[related[order]][:_MAX_PARTNERS]}
