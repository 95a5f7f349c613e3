"""What the model does on average: which variables matter most, and their average profiles."""

from paribus.callbacks.card import Card, Priority
from paribus.callbacks.dependencies import GRID, MODEL
from paribus.callbacks.page_results import DEFAULT_PANELS, PageResults
from paribus.components.report import CHART_WIDTH
from paribus.components.widgets import Node, reading, small
from paribus.explain_core.plots.average import average_figure, ranking_figure
from paribus.explain_core.utils.formatting import count
from paribus.explain_core.whole_model.average_profile import AverageProfile

_BARS = 10


def _ranking(results: PageResults) -> Node:
    found = results.explainer.mean_contributions()
    hidden = len(found.sizes) - _BARS
    return [
        reading("How far each variable moves a prediction from the average one, typically and either way."),
        RANKING.chart(ranking_figure(found, _BARS)),
        *([small(f"Not shown: {count(hidden, 'lesser variable')}.")] if hidden > 0 else []),
    ]


def _average(results: PageResults) -> AverageProfile:
    """Of the chosen variables, or else of those that matter most."""
    explainer, chosen = results.explainer, results.view.variables
    ranked = [name for name in explainer.mean_contributions().sizes if name not in results.withheld]
    names = [name for name in ranked if str(name) in chosen] or ranked[:DEFAULT_PANELS]
    return explainer.average_profile(names, **results.grid_options)


def _profiles(results: PageResults, width: int) -> Node:
    found = _average(results)
    return [
        reading(
            "Each curve is the average prediction as that variable moves. Grey shows where the data lies."
        ),
        PROFILES.chart(average_figure(found, width)),
        *([small(found.summary)] if found.summary else []),
    ]


RANKING = Card(
    name="ranking",
    title="Which variables matter most",
    place="spots",
    depends_on=MODEL,
    render=_ranking,
    report=_ranking,
    numbers=lambda results: results.explainer.mean_contributions().frame(),
    wide=True,
    priority=Priority.LAST,
)
PROFILES = Card(
    name="average",
    title="What the model does on average",
    place="spots",
    depends_on=(*MODEL, *GRID, "variables", "width"),
    render=lambda results: _profiles(results, results.view.width),
    report=lambda results: _profiles(results, CHART_WIDTH),
    numbers=lambda results: _average(results).frame(),
    wide=True,
    priority=Priority.LAST,
)
