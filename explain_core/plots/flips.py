"""Where each change takes the prediction."""

from paribus.explain_core.plots.ranges import Range, ranges_figure
from paribus.explain_core.plots.style import OWN, Spec, titled, unit_of, value_axis
from paribus.explain_core.what_if.flips import Change, Flips

_MAX_CHANGES = 20


def flips_figure(flips: Flips) -> Spec:
    """A line to each changed prediction. Its tip's `customdata` is its place in `flips.changes`."""
    ranges = [_range(change, flips) for change in flips.changes[:_MAX_CHANGES]]
    target = flips.target
    title = (
        f"{titled(target.title, unit_of(target))}; dashed: the threshold, {flips.written[flips.threshold]}"
    )
    return ranges_figure(ranges, title, value_axis(target), flips.threshold, 800, flips.summary)


def _range(change: Change, flips: Flips) -> Range:
    start, end = flips.prediction, change.prediction
    symbol = "triangle-right" if end > start else "triangle-left"
    return Range(change.text, f"{change.text} gives {flips.written[end]}", end, start, end, OWN, symbol)
