"""The table's name and size, in the header."""

from paribus.callbacks.card import Card, Priority
from paribus.callbacks.dependencies import MODEL
from paribus.callbacks.page_results import PageResults
from paribus.explain_core.utils.formatting import count


def describe_table(results: PageResults) -> str:
    table = results.explainer.context.table
    parts = (results.review.title, count(len(table), "row"), count(len(table.names), "variable"))
    return " · ".join(part for part in parts if part)


CARD = Card(
    name="context",
    place="header",
    depends_on=MODEL,
    render=describe_table,
    priority=Priority.FIRST,
    can_be_slow=False,
)
