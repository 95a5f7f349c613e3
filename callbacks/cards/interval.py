"""The prediction's 90% range, and the observed outcome."""

import pandas as pd

from paribus.callbacks.card import Card
from paribus.callbacks.dependencies import NEIGHBOURS
from paribus.callbacks.page_results import PageResults
from paribus.components import answer
from paribus.components.widgets import Node
from paribus.explain_core.models.amounts import observed


def _outcome(results: PageResults) -> str:
    y, position = results.explainer.context.y, results.selection.position
    if results.selection.edits:
        return "Edited, so no observed outcome"
    if y is None or position is None or pd.isna(y.iloc[position]):
        return "No observed outcome"
    return f"Observed: {observed(results.target, y.iloc[position])}"


def _render(results: PageResults) -> Node:
    return answer.interval(results.diagnosis, _outcome(results))


CARD = Card(
    name="interval",
    place="headline",
    depends_on=NEIGHBOURS,
    render=_render,
    report=_render,
)
