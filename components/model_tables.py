"""The tables of figures about the whole model. In a report, what would be a link is plain text."""

from collections.abc import Mapping, Sequence

import numpy as np
from dash import html

from paribus.components.view import Change
from paribus.components.widgets import Node, attributes, button
from paribus.explain_core.models.amounts import amount, difference
from paribus.explain_core.statistics.weighted_rows import Bounded
from paribus.explain_core.utils.formatting import percent
from paribus.explain_core.whole_model.actual_vs_predicted import ActualVsPredicted, Segment
from paribus.explain_core.whole_model.performance import Performance, PerformanceMetric


def link(text: str, change: Change | None, **extra: str) -> Node:
    return text if change is None else button(text, change, "link", **extra)


def _table(label: str, headings: Sequence[str], rows: Sequence[Sequence[Node]], style: str = "") -> Node:
    """Each row starts with its name."""
    head = html.Tr([html.Th(text, scope="col") if text else html.Td() for text in headings])
    body = [html.Tr([html.Th(name, scope="row"), *map(html.Td, cells)]) for name, *cells in rows]
    table = html.Table([html.Thead(head), html.Tbody(body)])
    # A region that scrolls must be reachable by keyboard.
    return html.Div(
        table, className=f"table figures {style}", tabIndex=0, role="group", **attributes(aria_label=label)
    )


def _with_range(value: Node, span: str) -> Node:
    return [value, html.Small(span)] if span else value


def metrics_table(models: Mapping[str, Performance], *, of_threshold: bool) -> Node:
    """A column for each model, and one for a constant prediction. The first model sets the metrics."""
    found = [{one.metric: one for one in result.metrics} for result in models.values()]

    def cell(one: PerformanceMetric | None) -> Node:
        return one and _with_range(one.written(one.value), one.range_text)

    rows = [
        [
            [one.title, html.Small(one.meaning)] if of_threshold else html.Span(one.title, title=one.meaning),
            *(cell(own.get(name)) for own in found),
            *([] if of_threshold else ["" if np.isnan(one.baseline) else one.written(one.baseline)]),
        ]
        for name, one in found[0].items()
        if one.needs_threshold == of_threshold
    ]
    label = "Rates at the threshold" if of_threshold else "Metrics"
    return _table(label, ["", *models, *["Constant"] * (not of_threshold)], rows)


def confusion_table(
    result: Performance,
    outcomes: Sequence[str],
    sides: Sequence[str],
    links: Sequence[Sequence[Change | None]],
) -> Node:
    """`outcomes` names the negatives and the positives, and `sides` those below and above the threshold."""
    assert result.confusion is not None
    rows = [
        [
            name,
            *(
                _with_range(link(f"{size:,}", change), percent(size / result.rows))
                for size, change in zip(sizes, changes, strict=True)
            ),
        ]
        for name, sizes, changes in zip(outcomes, result.confusion.to_numpy().tolist(), links, strict=True)
    ]
    return _table("Confusion table", ["Rows", *sides], rows)


def groups_table(result: ActualVsPredicted, label: str, links: Sequence[Change | None]) -> Node:
    headings = [label, "Rows", "Actual", "Predicted", "Difference"]
    if result.threshold is not None:
        headings += ["Above threshold", "False positives", "False negatives", "Ratio above", "Ratio below"]
    rows = [_group_row(result, one, change) for one, change in zip(result.groups, links, strict=True)]
    return _table(f"Groups by {label}", headings, rows, "groups")


def _group_row(result: ActualVsPredicted, one: Segment, change: Change | None) -> list[Node]:
    target, bias = result.target, one.actual - one.predicted
    size: Node = difference(target, bias)
    if one.is_off:
        size = html.B([size, ", clearly off"], className="positive" if bias > 0 else "negative")
    ends = [
        difference(target, end, bare=True).removesuffix(" pts") if np.isfinite(end) else "any"
        for end in (one.low, one.high)
    ]
    cells = [
        link(one.name, change),
        f"{len(one.rows):,}",
        amount(target, one.actual),
        amount(target, one.predicted),
    ]
    cells.append(_with_range(size, "" if np.isnan(one.low) else " to ".join(ends)))
    if one.rates is not None:
        cells += [_bounded(share, "{:.1%}") for share in vars(one.rates).values()]
        cells += [_bounded(ratio, "{:.2f}") for ratio in (one.ratio_above, one.ratio_below)]
    return cells


def _bounded(figure: Bounded, pattern: str) -> Node:
    value, low, high = map(pattern.format, figure)
    if np.isnan(figure.value):
        return "n/a"
    return _with_range(value, f"{low.removesuffix('%')} to {high}" if figure.low < figure.high else "")
