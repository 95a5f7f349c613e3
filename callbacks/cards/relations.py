"""Offers to keep the exact relations that the rows show, so that a total follows its parts."""

from paribus.callbacks.card import Card
from paribus.callbacks.dependencies import MODEL
from paribus.callbacks.page_results import PageResults
from paribus.components.controls import Controls, control
from paribus.components.widgets import Node, small


def _render(results: PageResults) -> Node:
    found = results.workspace.models[results.explainer.label].context.keepable_relations
    options = [(str(total), f"Keep {relation.text}") for total, relation in found.items()]
    choice = control("checklist", "keep", "Relations to keep", results.view.kept, options=options)
    about = "This holds in every row. A total that is kept follows its parts in edits, curves and reasons."
    return [Controls("relations", [choice]), small(about)] if found else None


CARD = Card(name="relations", title="Totals", place="sidebar", depends_on=MODEL, render=_render)
