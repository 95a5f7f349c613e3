"""Where a column's values lie: the strip along a profile's axis, and the part of a grid worth showing."""

from dataclasses import dataclass

import numpy as np

from paribus.explain_core.profiles.grids import Grid
from paribus.explain_core.utils.arrays import Floats, Mask

_BINS = 30
_MAX_ROWS = 50_000
#: The share of the rows, at each end, that may be left off an axis.
_TAIL = 0.01
#: A tail is cut only if it is longer than this share of the bulk's width.
_MAX_TAIL_LENGTH = 0.6
#: A curve is never cut to fewer points than this.
_MIN_POINTS = 12


@dataclass(frozen=True, eq=False)
class Distribution:
    """How many reference rows lie between each two edges, as a share of the fullest bin."""

    edges: Floats
    heights: Floats


def _known(grid: Grid) -> Floats:
    codes = grid.column.codes
    if len(codes) > _MAX_ROWS:
        codes = codes[np.random.default_rng(0).integers(len(codes), size=_MAX_ROWS)]
    return codes[~np.isnan(codes)]


def distribution(grid: Grid) -> Distribution:
    """A histogram across a numeric grid. Whole numbers get bins of a whole width, or some would be empty."""
    low, high = np.nanmin(grid.codes), np.nanmax(grid.codes)
    if grid.column.whole and max(-low, high) < 2**52:
        width = np.ceil((high - low + 1) / _BINS)
        edges = np.arange(low - 0.5, high + width, width)
    else:
        # Halving keeps the width of the largest floats finite.
        edges = 2 * np.linspace(low / 2, high / 2, _BINS + 1)
    counts = np.histogram(_known(grid), edges)[0]
    return Distribution(np.clip(edges, low, high), counts / max(counts.max(), 1))


def bulk(grid: Grid, keep: Floats) -> Mask:
    """The points of a numeric grid without the long tails that only outliers reach.

    The codes in `keep` stay covered, and so does a missing value. A grid that ends anywhere but at the
    column's extreme was chosen so, and keeps that end.
    """
    missing = np.isnan(grid.codes)
    codes = grid.codes[~missing] / 2
    if len(codes) <= _MIN_POINTS or not len(known := _known(grid)):
        return np.ones(len(grid), bool)
    ends = np.append(np.quantile(known, [_TAIL, 1 - _TAIL], method="nearest"), keep) / 2
    low, high = np.nanmin(ends), np.nanmax(ends)
    longest, (least, most) = _MAX_TAIL_LENGTH * (high - low), np.divide(grid.column.bounds, 2)
    first, last = 0, len(codes) - 1
    # A date's code may lose its last digits on the way to the grid.
    slack = 1e-6 * (most - least)
    if abs(codes[-1] - most) <= slack and most - high > longest:
        last = min(last, max(int(codes.searchsorted(high)), _MIN_POINTS - 1))
    if abs(codes[0] - least) <= slack and low - least > longest:
        first = max(0, min(int(codes.searchsorted(low, "right")) - 1, last + 1 - _MIN_POINTS))
    places = np.arange(len(grid))
    shown: Mask = missing | ((first <= places) & (places <= last))
    return shown
