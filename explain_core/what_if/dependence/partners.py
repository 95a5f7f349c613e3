"""For each column, the others that it depends on."""

from collections.abc import Hashable, Mapping

import numpy as np

from paribus.explain_core.data.table import ReferenceTable
from paribus.explain_core.utils.arrays import Floats, Positions
from paribus.explain_core.utils.caching import Cache, lazy
from paribus.explain_core.what_if.dependence.cells import Cells
from paribus.explain_core.what_if.dependence.pairs import RELATED_ALPHA, Pair, association
from paribus.explain_core.what_if.dependence.screen import Screen

_MAX_ROWS = 20_000
_MAX_VALUES = 2_000_000
_MIN_SAMPLED = 2_000
_MAX_PARTNERS = 12
#: Testing every pair takes a time that grows with the square of the width.
_MAX_UNSCREENED = 100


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
        return self.conflicts_in_rows(self._place[name], {self._place[name]: codes}, row)

    def conflicts_in_rows(self, place: int, changed: Mapping[int, Floats], row: Floats) -> Positions:
        """The same for copies of `row` in which several columns, `place` among them, have other codes."""
        codes = changed[place]
        culprits = np.full(len(codes), -1)
        if not (partners := self._partners.get(place, lambda: self._find(place))):
            return culprits
        cells = self.cells[place].locate(codes)
        for other, pair in reversed(partners.items()):
            culprits[pair.rules_out(changed.get(other, row[[other]]), codes, cells)] = other
        return culprits

    @lazy
    def _screen(self) -> Screen:
        return Screen(self.cells)

    def _find(self, place: int) -> dict[int, Pair]:
        """The column's partners, strongest first."""
        moved, width = self.cells[place], len(self.cells)
        others = range(width) if width <= _MAX_UNSCREENED else self._screen.likely_partners(place).tolist()
        tested = {at: association(self.cells[at], moved) for at in others if at != place}
        related = [at for at in tested if tested[at][1] < RELATED_ALPHA / width]
        strongest = sorted(related, key=lambda at: -tested[at][0])[:_MAX_PARTNERS]
        return {at: Pair(self.cells[at], moved) for at in strongest}
