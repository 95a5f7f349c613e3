"""Where each change, or set of changes, takes the prediction."""

from collections.abc import Sequence

from paribus.explain_core.plots.ranges import Range, ranges_figure
from paribus.explain_core.plots.style import OWN, Spec, titled, value_axis
from paribus.explain_core.what_if.threshold_result import ThresholdResult

_MAX_CHANGES = 20


def changes_figure(result: ThresholdResult, changes: Sequence[tuple[str, float]], empty: str) -> Spec:
    """A line to each change's prediction. Its tip's `customdata` is its place in `changes`."""
    ranges = [_range(result, *change) for change in changes[:_MAX_CHANGES]]
    target, threshold = result.target, result.written[result.threshold]
    title = f"{titled(target.title, target.output_unit)}; dashed: the threshold, {threshold}"
    return ranges_figure(ranges, title, value_axis(target), result.threshold, 800, empty)


def _range(result: ThresholdResult, text: str, end: float) -> Range:
    symbol = "triangle-right" if end > result.prediction else "triangle-left"
    return Range(text, f"{text} gives {result.written[end]}", end, result.prediction, end, OWN, symbol)
