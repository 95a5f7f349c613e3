"""The form that downloads the report."""

from paribus.callbacks.card import Card, Priority
from paribus.callbacks.page_results import PageResults
from paribus.components import settings
from paribus.components.widgets import Node


def _render(results: PageResults) -> Node:
    view = results.view
    return settings.share(
        view, repr((results.review.title, view.upload, results.selection.name, view.case.new))
    )


CARD = Card(
    name="share",
    place="popover",
    depends_on=("case", "note", "with_rows", "report"),
    render=_render,
    priority=Priority.FIRST,
    can_be_slow=False,
)
