"""How far each model is behind the one with the smallest error."""

from paribus.explain_core.plots.ranges import Range, ranges_figure
from paribus.explain_core.plots.style import NEUTRAL, OWN, Spec, axis
from paribus.explain_core.utils.formatting import numbers
from paribus.explain_core.whole_model.comparison import Comparison, Standing


def comparison_figure(comparison: Comparison, width: int = 320) -> Spec:
    errors = numbers(*(one.rmse for one in comparison.standings))
    leader, *others = zip(comparison.standings, errors, strict=True)
    ranges = [_range(*leader, OWN, "diamond"), *(_range(*one, NEUTRAL, "circle") for one in others)]
    loss = "squared error" if comparison.quantile is None else "pinball loss"
    return ranges_figure(ranges, f"extra {loss}, 95% range", axis(), 0, width)


def _range(one: Standing, error: str, colour: str, symbol: str) -> Range:
    hover = f"{one.model}: root mean squared error {error}"
    return Range(one.model, hover, one.difference, one.low, one.high, colour, symbol)
