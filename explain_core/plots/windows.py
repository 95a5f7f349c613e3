"""Which of a grid's values a chart shows, and in what order."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
from pandas.api.types import is_number

from paribus.explain_core.profiles.grids import Grid
from paribus.explain_core.profiles.profile import Curves
from paribus.explain_core.utils.arrays import Mask, Positions
from paribus.explain_core.utils.formatting import MISSING, exact_text

# The number that starts a level such as "2nd", "18-25", "<30" or "(0, 10]".
_LEADING_NUMBER = re.compile(r"\s*(<?)[>=(\[$£€ ]*(-?\d{1,3}(?:,\d{3})+(?!\d)|-?\d+(?:\.\d+)?)")


def spelt(values: pd.Series) -> list[str]:
    """Levels as an axis names them."""
    return [MISSING if pd.isna(value) else exact_text(value) or "(empty)" for value in values]


def part_of(grid: Grid, places: Positions) -> Grid:
    return Grid(grid.column, grid.values.take(places), grid.codes[places])


def curves_at(curves: Curves, places: Positions) -> Curves:
    if np.array_equal(places, np.arange(len(curves.grid))):
        return curves
    grid = part_of(curves.grid, places)
    return Curves(grid, curves.predictions[:, places], curves.own_values, curves.own_predictions)


def ordered_levels(grid: Grid, effects: dict[str, float]) -> list[str]:
    """The grid's levels from the lowest effect up, unless they have an order of their own.

    Levels without an effect follow, and the missing value is last.
    """
    known = grid.values[grid.values.notna()]
    levels, dtype = spelt(known), grid.column.dtype
    missing = [MISSING] * (len(known) < len(grid))
    if isinstance(dtype, pd.CategoricalDtype) and dtype.ordered:
        return levels + missing
    if all(map(is_number, known)):
        keys: Sequence[tuple[float, ...]] = [(float(value),) for value in known]
    elif len(starts := [found for level in levels if (found := _LEADING_NUMBER.match(level))]) == len(levels):
        keys = [(float(start[2].replace(",", "")), not start[1]) for start in starts]
    elif len(levels) > 2:
        keys = [(effects.get(level, np.inf),) for level in levels]
    else:  # two levels need no sorting, and are easier to find if they never swap
        return levels + missing
    return [levels[place] for place in sorted(range(len(levels)), key=keys.__getitem__)] + missing


def commonest(grid: Grid, keep: Sequence[str], most: int) -> Mask:
    """At most `most` of the grid's levels: those in `keep`, the missing value, and the most frequent."""
    needed = np.isin(spelt(grid.values), [*keep, MISSING])
    ranks = np.argsort(np.argsort(-np.where(needed, np.inf, grid.level_counts), kind="stable"))
    shown: Mask = needed | (ranks < most)
    return shown
