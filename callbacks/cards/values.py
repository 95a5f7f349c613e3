"""The observation's values, in the report."""

from paribus.callbacks.card import Card
from paribus.callbacks.page_results import PageResults
from paribus.components.report import facts
from paribus.components.widgets import Node, name_of
from paribus.explain_core.utils.formatting import value_text


def _report(results: PageResults) -> Node:
    selection, columns = results.selection, results.explainer.context.table.columns
    values, typical = {}, selection.typical
    for (name, value), old in zip(results.observation.cells.items(), results.original.cells, strict=True):
        remark = f" (was {value_text(old)})" if str(name) in selection.edits else ""
        label = name_of(columns[name])
        values[f"{label} [{name}]" if label in values else label] = value_text(value) + (
            " (typical, not given)" if str(name) in typical else remark
        )
    return facts(values)


CARD = Card(name="values", title="The observation", report=_report)
