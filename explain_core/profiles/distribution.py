"""Where a column's values lie, for the strip along a profile's axis."""

from dataclasses import dataclass

import numpy as np

from paribus.explain_core.data.columns import CategoryColumn
from paribus.explain_core.profiles.grids import Grid
from paribus.explain_core.utils.arrays import Floats

_BINS = 30
_ROWS = 50_000


@dataclass(frozen=True, eq=False)
class Distribution:
    """How many reference rows lie between each two edges, as a share of the fullest bin."""

    edges: Floats
    heights: Floats


def _known(grid: Grid) -> Floats:
    codes = grid.column.codes
    if len(codes) > _ROWS:
        codes = codes[np.random.default_rng(0).integers(len(codes), size=_ROWS)]
    return codes[~np.isnan(codes)]


def level_shares(grid: Grid, column: CategoryColumn) -> Floats:
    """How many reference rows have each level of a grid, as a share of the commonest one's."""
    known = np.nan_to_num(grid.codes, nan=-1).astype(int)
    counts: Floats = np.append(column.counts, 0.0)[known]
    counts[np.isnan(grid.codes)] = len(column.values) - column.counts.sum()
    return counts / max(float(counts.max()), 1)


def distribution(grid: Grid) -> Distribution:
    """A histogram across a numeric grid. Whole numbers get bins of a whole width, or they would comb."""
    low, high = np.nanmin(grid.codes), np.nanmax(grid.codes)
    if grid.column.whole:
        width = np.ceil((high - low + 1) / _BINS)
        edges = np.arange(low - 0.5, high + width, width)
    else:
        edges = np.linspace(low, high, _BINS + 1)
    counts = np.histogram(_known(grid), edges)[0]
    return Distribution(np.clip(edges, low, high), counts / max(counts.max(), 1))
