"""What one variable's panel shows of its curves."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from paribus.explain_core.plots.overflow import Arrow
from paribus.explain_core.plots.scales import Scale
from paribus.explain_core.plots.style import plain
from paribus.explain_core.plots.windows import commonest, curves_at, ordered_levels, part_of, spelt
from paribus.explain_core.profiles.distribution import bulk
from paribus.explain_core.profiles.grids import Grid
from paribus.explain_core.profiles.profile import Curves
from paribus.explain_core.utils.formatting import count

_MIN_LEVEL_PIXELS = 8.5


@dataclass(frozen=True, eq=False)
class PanelCurves:
    """The curves within the panel's x axis, in its order."""

    scale: Scale
    #: The main one is first.
    lines: Sequence[Curves]
    neighbours: Curves | None
    #: The main curve's grid before it was cut.
    whole: Grid
    average: Curves | None = None

    @classmethod
    def fitted(
        cls,
        lines: Sequence[Curves],
        neighbours: Curves | None,
        order: Curves,
        pixels: float,
        average: Curves | None = None,
    ) -> "PanelCurves":
        """Unordered levels go by their predictions in `order`."""
        whole = lines[0].grid
        column, owns = whole.column, [line.own_values for line in lines]
        if column.is_category:
            every = whole
            for line in lines[1:]:
                every = every.including(line.grid.values)
            keep = [level for own in owns for level in spelt(own)]
            every = part_of(every, np.flatnonzero(commonest(every, keep, int(pixels / _MIN_LEVEL_PIXELS))))
            effects = dict(zip(spelt(order.grid.values), order.predictions[0].tolist(), strict=True))
            levels = ordered_levels(every, effects)

            def shown(curves: Curves) -> Curves:
                places = {level: place for place, level in enumerate(spelt(curves.grid.values))}
                return curves_at(curves, np.array([places[one] for one in levels if one in places], int))

            scale = Scale(column, [pd.Series(levels, dtype=object)])
        else:
            own_codes = np.concatenate([line.own_codes for line in lines])
            grids = dict.fromkeys(
                curves.grid for curves in (*lines, neighbours, average) if curves is not None
            )
            kept = {grid: np.flatnonzero(bulk(grid, own_codes)) for grid in grids}

            def shown(curves: Curves) -> Curves:
                return curves_at(curves, kept[curves.grid])

            scale = Scale(column, [*(grid.values.take(places) for grid, places in kept.items()), *owns])
        neighbours, average = (None if curves is None else shown(curves) for curves in (neighbours, average))
        return cls(scale, list(map(shown, lines)), neighbours, whole, average)

    @property
    def notes(self) -> list[str]:
        """What the axis leaves out."""
        if hidden := self.lines[0].grid.hidden_levels:
            return [f"{count(hidden, 'rare level')} hidden"]
        ends = self._cut_ends()
        return [
            f"axis cut: data {'runs from' if len(ends) > 1 else 'reaches'} {' to '.join(ends.values())}"
        ] * bool(ends)

    def arrows(self, colour: str) -> list[Arrow]:
        """At the ends of the main curve that were cut."""
        main, arrows = self.lines[0], []
        for direction, text in self._cut_ends().items():
            sign, end = (1, np.nanargmax) if direction == "right" else (-1, np.nanargmin)
            place = int(end(main.grid.codes))
            x = self.scale.numbers(main.grid.codes)[place] + sign * 0.02 * self.scale.width
            hover = f"A few rows lie further out, as far as {plain(text)}"
            arrows.append(Arrow(float(x), float(main.predictions[0, place]), direction, colour, hover))
        return arrows

    def _cut_ends(self) -> dict[str, str]:
        """The extreme value on each side that was cut."""
        whole, shown = self.whole, self.lines[0].grid
        if whole.column.is_category or len(shown) == len(whole):
            return {}
        ends = {"left": int(np.nanargmin(whole.codes)), "right": int(np.nanargmax(whole.codes))}
        return {
            side: self.scale.texts([whole.values.iloc[place]])[0]
            for side, place in ends.items()
            if whole.codes[place] not in shown.codes
        }
