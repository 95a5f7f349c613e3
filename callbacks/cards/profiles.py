"""The ceteris-paribus profiles, a panel for each variable."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import pandas as pd

from paribus.callbacks.card import Card, Draft
from paribus.callbacks.curves import profile_chart, stability
from paribus.callbacks.dependencies import CASE, GRID, NEIGHBOURS
from paribus.callbacks.page_results import PageResults
from paribus.components.report import CHART_WIDTH
from paribus.components.widgets import Node, reading, small
from paribus.explain_core.plots.profiles import ProfileChart
from paribus.explain_core.utils.errors import ModelError

_OWN_CURVES = (*CASE, *GRID, "variables", "overlays", "all_classes", "pins", "bars", "centred", "width")


def _render(results: PageResults) -> Node:
    return _panels(results, lambda part: profile_chart(part, stability(part)))


def _draft(results: PageResults) -> Node:
    return _panels(results, lambda part: profile_chart(part, None))


def _report(results: PageResults) -> Node:
    chart = replace(profile_chart(results, stability(results)), call_row=results.name_row_in_report)
    return _content(chart, CHART_WIDTH, live=False)


def _panels(results: PageResults, draw: Callable[[PageResults], ProfileChart]) -> Node:
    """If the model refuses some values of a variable, the other variables still get their panels."""
    try:
        return _content(draw(results), results.view.width)
    except ModelError:
        refused = {}
        for name in results.variables:
            try:
                draw(results.without(other for other in results.ranked if other != name))
            except ModelError as error:
                refused[name] = f"There is no curve for {name}. {error}"
        if len(refused) == len(results.variables):
            raise
    return _content(draw(results.without(refused)), results.view.width, problems=list(refused.values()))


def _content(chart: ProfileChart, width: int, live: bool = True, problems: Sequence[str] = ()) -> Node:
    if chart.centred:
        how_to_read = (
            "Each curve is centred on its own mean: where they overlap, the variable acts alike on all."
        )
    else:
        dot = ": click it to move the dot." if live else ", and the dot is where it is now."
        how_to_read = f"Each curve is the prediction if only that value changed{dot}"
    if chart.residual_bars:
        how_to_read += " Grey curves are similar rows, and bars lead to their real outcomes."
    elif chart.stability is not None:
        how_to_read += " Grey curves are similar rows."
    measure = "Non-additivity is how far, in shape," if chart.centred else "Spread is how far"
    footnotes = [
        *problems,
        *([f"{measure} the similar rows' curves are from this one, on average."] if chart.stability else []),
    ]
    return [reading(how_to_read), CARD.chart(chart.figure(width)), *map(small, footnotes)]


def _numbers(results: PageResults) -> pd.DataFrame:
    """Every curve on the chart, under the name that the chart gives it."""
    neighbours = stability(results)
    drawn = profile_chart(results, neighbours)
    frames: list[pd.DataFrame] = []
    for line in drawn.lines:
        frame = line.profile.frame()
        frame = frame[frame["observation"] == line.profile.observations[line.which]]
        frames.append(frame.assign(observation=line.pen.name))
    if neighbours is not None:
        frame = neighbours.profiles.frame().query("observation >= 0")
        frames.append(frame.assign(observation=frame["observation"].map(results.review.name_of)))
    return pd.concat([frame.astype({"model": object, "variable": object}) for frame in frames])


CARD = Card(
    name="profiles",
    title="What would change it",
    place="prediction",
    depends_on=(*_OWN_CURVES, *NEIGHBOURS, "alone"),
    render=_render,
    report=_report,
    numbers=_numbers,
    draft=Draft(_OWN_CURVES, _draft),
    wide=True,
)
