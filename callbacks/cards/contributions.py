"""Why the prediction is this number: a waterfall of each variable's contribution."""

import pandas as pd

from paribus.callbacks.card import Card, Priority
from paribus.callbacks.dependencies import CASE, NEIGHBOURS, cached_by
from paribus.callbacks.page_results import PageResults
from paribus.components.controls import Controls, select
from paribus.components.report import CHART_WIDTH
from paribus.components.view import Case, Pin
from paribus.components.widgets import Node, reading, small
from paribus.explain_core.contributions import Contributions
from paribus.explain_core.contributions.wording import METHOD_NOTES
from paribus.explain_core.plots.contributions import waterfall_figure

_READING = "Each bar is how far one value moves it. Click a bar to see its curve."
_MIN_HIDDEN_ROWS = 5
_CAVEAT = "They describe the model, not causes in the world."


@cached_by(*CASE)
def against_all(results: PageResults) -> Contributions:
    """The observation's contributions against all rows. Their `summary` is a sentence for the headline."""
    return results.explainer.contributions(results.observation)


@cached_by(*NEIGHBOURS)
def _against_neighbours(results: PageResults) -> Contributions:
    return results.explainer.contributions(results.observation, "neighbours", **results.neighbour_options)


@cached_by(*CASE)
def _against_case(results: PageResults, case: Case) -> Contributions:
    return results.explainer.contributions(results.observation, results.find(case).edited(results.explainer))


def _pins(results: PageResults) -> dict[str, Pin]:
    """By the value of the link's key `against`."""
    return {f"pin.{pin.slot}": pin for pin in results.view.pins if not results.find(pin.case).errors}


def _chosen(results: PageResults) -> Contributions:
    """A pin that was removed falls back to all rows."""
    if pin := _pins(results).get(results.view.against):
        return _against_case(results, pin.case)
    return _against_neighbours(results) if results.view.against == "neighbours" else against_all(results)


def _render(results: PageResults) -> Node:
    found, view = _chosen(results), results.view
    pins = {key: results.name_of_pin(pin) for key, pin in _pins(results).items()}
    choices = {"all": "All rows", "neighbours": "Similar rows", **pins}
    field = select("against", "Compared with", view.against if view.against in choices else "all", choices)
    chart = CARD.chart(waterfall_figure(found, width=view.width, baseline=pins.get(view.against)))
    note = [small(METHOD_NOTES[found.method])] if found.errors.any() else []
    # Against all rows, the headline has the summary.
    return [
        reading(_READING if found.against == "all" else found.summary),
        Controls("against", [field]),
        chart,
        *note,
    ]


def _report(results: PageResults) -> Node:
    """Contributions against a few rows would give away their values. Pins of other rows are already gone."""
    view, pin = results.view, _pins(results).get(results.view.against)
    too_few = view.against == "neighbours" and view.k < _MIN_HIDDEN_ROWS and not view.with_rows
    found = against_all(results) if too_few else _chosen(results)
    name = None if pin is None else results.name_of_pin(pin)
    return [
        reading(f"Compared with {name or found.compared_with}. {found.summary_for(results.decision)}"),
        CARD.chart(waterfall_figure(found, width=CHART_WIDTH, baseline=name)),
        small(f"{METHOD_NOTES[found.method]} {_CAVEAT}"),
    ]


def _numbers(results: PageResults) -> pd.DataFrame:
    return _chosen(results).frame().assign(observation=results.selection.description)


CARD = Card(
    name="contributions",
    title="Why this number",
    place="prediction",
    depends_on=(*NEIGHBOURS, "against", "pins", "width"),
    render=_render,
    report=_report,
    numbers=_numbers,
    wide=True,
    priority=Priority.LATE_IN_SIGHT,
)
