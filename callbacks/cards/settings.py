"""The sidebar's choice of neighbours, variables, models and settings."""

from paribus.callbacks.card import Card, Priority
from paribus.callbacks.dependencies import EVERYTHING
from paribus.callbacks.page_results import PageResults
from paribus.components import settings
from paribus.components.widgets import Node
from paribus.explain_core.utils.errors import ParibusError


def variable_lists(results: PageResults) -> tuple[list[str], list[str]]:
    """All variables and the charted ones. The controls must work even if the model does not."""
    try:
        return [str(name) for name in results.ranked], [str(name) for name in results.variables]
    except ParibusError:
        return list(results.names), list(results.view.variables)


def _render(results: PageResults) -> Node:
    view, table = results.view, results.explainer.context.table
    metrics = [
        "gower",
        "auto",
        "weighted",
        *(["proximity"] if view.model in results.workspace.with_trees else []),
    ]
    labels = {str(name): column.label for name, column in table.columns.items()}
    ranked, shown = variable_lists(results)
    return [
        *settings.neighbours(view, len(table), len(table.names), results.review.default_k),
        *settings.variables({name: labels[name] for name in ranked}, shown, view),
        *settings.models(
            view, results.review.labels, [rival.label for rival in results.rivals], results.target
        ),
        settings.rare_settings(view, labels, metrics),
    ]


CARD = Card(
    name="settings",
    place="sidebar",
    depends_on=EVERYTHING,
    render=_render,
    priority=Priority.FIRST,
    can_be_slow=False,
)
