"""The settings that a report was made with."""

from paribus.callbacks.card import Card
from paribus.callbacks.cards.notes import remarks
from paribus.callbacks.page_results import PageResults
from paribus.components.report import facts
from paribus.components.view import GRIDS, RANGES


def _settings(results: PageResults) -> dict[str, str]:
    view = results.view
    curves = f" and the curves of {', '.join(map(str, results.withheld))}" if results.withheld else ""
    withheld = f"Left out, and with them the neighbours' residual bars{curves}"
    return {
        "Model": results.explainer.label,
        "Neighbours": f"{len(results.diagnosis.neighbours):,}",
        "Distance": results.diagnosis.neighbourhoods.metric.description,
        "Distance over": ", ".join(view.distance_variables) or "All variables",
        "Grid": f"{GRIDS[view.grid]}, {view.points} points",
        "Grid range": RANGES[view.range],
        "Other rows": "Included" if view.with_rows else withheld,
        "About the data": " ".join(remarks(results)),
    }


def _without_a_case(results: PageResults) -> dict[str, str]:
    return {
        "Model": results.explainer.label,
        "Single rows": "Included" if results.view.with_rows else "Left out",
        "About the data": " ".join(remarks(results)),
    }


CARD = Card(name="method", title="Settings", report=lambda results: facts(_settings(results)))
#: Takes its place in a report on the model alone.
OF_MODEL = Card(name="method", title="Settings", report=lambda results: facts(_without_a_case(results)))
