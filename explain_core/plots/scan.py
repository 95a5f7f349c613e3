"""Weak spots, worst first."""

from paribus.explain_core.plots.ranges import Range, ranges_figure
from paribus.explain_core.plots.style import NEGATIVE, POSITIVE, WARNING, Spec, value_axis
from paribus.explain_core.whole_model.scan import Scan, Spot


def scan_figure(scan: Scan, width: int = 800) -> Spec:
    """A dot's `customdata` is its place among `scan.spots`."""
    title = "observed − predicted, or error beyond the usual (95% range)"
    return ranges_figure(
        list(map(_range, scan.spots)), title, value_axis(scan.target), 0, width, scan.summary
    )


def _range(spot: Spot) -> Range:
    if spot.kind == "error":
        fault, colour, symbol = "large errors", WARNING, "diamond"
    else:
        fault, colour = ("too low", POSITIVE) if spot.effect > 0 else ("too high", NEGATIVE)
        symbol = "circle"
    return Range(f"{spot.rule}: {fault}", spot.message, spot.effect, spot.low, spot.high, colour, symbol)
