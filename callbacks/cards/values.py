"""The observation's values, in the report."""

from paribus.callbacks.card import Card
from paribus.callbacks.page_results import PageResults
from paribus.components.report import facts
from paribus.components.widgets import Node
from paribus.explain_core.utils.formatting import value_text


def _report(results: PageResults) -> Node:
    now, before = results.observation.cells, results.original.cells
    values = {
        str(name): value_text(value)
        + (f" (was {value_text(old)})" if str(name) in results.selection.edits else "")
        for (name, value), old in zip(now.items(), before, strict=True)
    }
    return facts(values)


CARD = Card(name="values", title="The observation", report=_report)
