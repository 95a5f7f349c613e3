"""How far each model is behind the one with the smallest error."""

from paribus.explain_core.plots.ranges import Range, ranges_figure
from paribus.explain_core.plots.style import OWN, SERIES, Spec, axis
from paribus.explain_core.utils.formatting import number
from paribus.explain_core.whole_model.comparison import Comparison, Standing


def comparison_figure(comparison: Comparison) -> Spec:
    leader, *others = comparison.standings
    ranges = [_range(leader, OWN, "diamond"), *(_range(one, SERIES[-1], "circle") for one in others)]
    return ranges_figure(ranges, axis("extra squared error, 95% range"), 0)


def _range(one: Standing, colour: str, symbol: str) -> Range:
    hover = f"{one.model}: root mean squared error {number(one.rmse)}"
    return Range(one.model, hover, one.difference, one.low, one.high, colour, symbol)
