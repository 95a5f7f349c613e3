"""Where each change takes the prediction."""

from paribus.explain_core.plots.ranges import Range, ranges_figure
from paribus.explain_core.plots.style import OWN, Spec, plain, value_axis
from paribus.explain_core.what_if.flips import Change, Flips

_MAX_CHANGES = 20


def flips_figure(flips: Flips) -> Spec:
    """A line to each changed prediction. Its tip's `customdata` is its place in `flips.changes`."""
    ranges = [_range(change, flips) for change in flips.changes[:_MAX_CHANGES]]
    title = f"{plain(flips.target.title)} (dashed: the threshold)"
    return ranges_figure(ranges, value_axis(flips.target, title), flips.threshold, flips.summary)


def _range(change: Change, flips: Flips) -> Range:
    start, end = flips.prediction, change.prediction
    symbol = "triangle-right" if end > start else "triangle-left"
    return Range(change.text, f"{change.text} gives {flips.written[end]}", end, start, end, OWN, symbol)
