"""Outcomes beside predictions: by band of the prediction, by period, and by a column that the user picks."""

from collections.abc import Hashable
from dataclasses import replace
from functools import partial

from dash import html

from paribus.callbacks.card import Card
from paribus.callbacks.dependencies import RESIDUALS, cached_by
from paribus.callbacks.model_links import rows_meeting, rows_predicted
from paribus.callbacks.page_results import PageResults, require_honest_residuals
from paribus.components.controls import Controls, select
from paribus.components.model_tables import groups_table
from paribus.components.view import MODEL_TAB, Change
from paribus.components.widgets import Node, attributes, button, group, reading, small
from paribus.explain_core.plots.actual_vs_predicted import actual_vs_predicted_figure
from paribus.explain_core.utils.errors import ParibusError, listing
from paribus.explain_core.whole_model.actual_vs_predicted import (
    FAIRNESS,
    ActualVsPredicted,
    actual_vs_predicted,
    columns_off,
    grouping_columns,
)
from paribus.explain_core.whole_model.unread import time_column, unread_columns

_MAX_SHORTCUTS = 6


@cached_by(*RESIDUALS)
def _result(results: PageResults, by: Hashable | None, threshold: float | None) -> ActualVsPredicted:
    require_honest_residuals(results.explainer)
    return actual_vs_predicted(results.explainer.context, by, threshold)


def _shown(result: ActualVsPredicted, results: PageResults, *, on_page: bool) -> ActualVsPredicted:
    """The figures of a few rows are close to those rows' own, so a default report leaves them out."""
    if on_page or results.view.with_rows:
        return result
    if not (groups := tuple(one for one in result.groups if not one.is_small)):
        raise ParibusError("Every group has so few rows that its figures are left out.")
    return replace(result, groups=groups)


def _links(result: ActualVsPredicted, results: PageResults, *, on_page: bool) -> list[Change | None]:
    if not on_page:
        return [None] * len(result.groups)
    if result.by is None:
        return [one.subset.bounds and rows_predicted(results, *one.subset.bounds) for one in result.groups]
    return [rows_meeting(results, [one.subset]) for one in result.groups]


def _finding(card: Card, result: ActualVsPredicted, results: PageResults, *, on_page: bool) -> list[Node]:
    figure = actual_vs_predicted_figure(result, results.view.width)
    for trace in figure["data"] if on_page else ():
        trace["meta"] = {"changes": _links(result, results, on_page=True)}
    return [html.P(result.summary, className="finding"), card.chart(figure)]


def _calibration(results: PageResults, *, on_page: bool) -> Node:
    result = _shown(_result(results, None, None), results, on_page=on_page)
    about = "Rows in bands of their prediction. A point above the line is a band that is predicted too low."
    return [
        reading(about + " Click one for its rows." * on_page),
        *_finding(CALIBRATION, result, results, on_page=on_page),
        *map(small, result.notes),
    ]


def _by_period(results: PageResults) -> ActualVsPredicted:
    if (time := time_column(results.explainer.context)) is None:
        raise ParibusError("No time was given for these rows.")
    return _result(results, time.name, None)


def _periods(results: PageResults, *, on_page: bool) -> Node:
    if time_column(results.explainer.context) is None:
        return None
    result = _shown(_by_period(results), results, on_page=on_page)
    about = "A gap that opens towards the right means that the model is going out of date."
    return [
        reading(about + " Click a period for its rows." * on_page),
        *_finding(PERIODS, result, results, on_page=on_page),
    ]


def _chosen(results: PageResults, names: list[Hashable]) -> Hashable:
    """The link's column, or else the one most clearly off, or else an unread category, or else the first."""
    context = results.explainer.context
    unread = [name for name, column in unread_columns(context).usable.items() if column.is_category]
    named = [name for name in names if str(name) == results.view.group]
    return next(name for name in (*(named or columns_off(context)), *unread, *names) if name in names)


def _by_column(results: PageResults, names: list[Hashable]) -> ActualVsPredicted:
    require_honest_residuals(results.explainer)
    threshold, predicted = results.threshold, results.explainer.context.residuals.predicted
    # Where events are rare, nothing reaches the usual 50%, and every rate would be 0 or 1.
    if results.decision is None and threshold is not None and not (predicted >= threshold).any():
        threshold = None
    return _result(results, _chosen(results, names), threshold)


def _groups(results: PageResults, result: ActualVsPredicted, *, on_page: bool) -> list[Node]:
    label = result.groups[0].subset.column.label
    notes = list(result.notes)
    if result.is_unread:
        notes.append(
            f"The model doesn't read {label}. If that is known only after the outcome, a gap is no fault."
        )
    if result.threshold is not None:
        notes.append(
            "False positives are a share of the group's negatives, and false negatives of its positives. "
            "A ratio is the group's share above, or below, the threshold over the highest of any group: "
            f"read the one for the side that people want to be on. {FAIRNESS}"
        )
    table = groups_table(result, label, _links(result, results, on_page=on_page))
    return [*_finding(GROUPS, result, results, on_page=on_page), table, *map(small, notes)]


def _groups_on_page(results: PageResults) -> Node:
    context = results.explainer.context
    columns, wanted = grouping_columns(context), results.view.group
    result = _by_column(results, list(columns))
    choices = {
        str(name): one.label + " (not read)" * (name not in context.table.columns)
        for name, one in columns.items()
    }
    error = f"There is no column {wanted!r} to group by." if wanted and wanted not in choices else None
    field = select("group", "Group by", str(result.by), choices, default=None, error=error)
    shortcuts = [
        button(
            columns[name].label,
            {"group": str(name)},
            **attributes(aria_pressed=str(name == result.by).lower()),
        )
        for name in columns_off(context)[:_MAX_SHORTCUTS]
    ]
    return [
        reading("Outcomes beside predictions by any column, with 95% ranges. Click a group for its rows."),
        group(
            [Controls("group", [field]), *[html.Span("Clearly off by:")] * bool(shortcuts), *shortcuts],
            "chooser",
        ),
        *_groups(results, result, on_page=True),
    ]


def _groups_in_report(results: PageResults) -> Node:
    require_honest_residuals(results.explainer)
    context = results.explainer.context
    columns = grouping_columns(context) if results.view.with_rows else context.table.columns
    names, parts = [name for name in columns if name not in results.withheld], []
    if names:
        parts = _groups(results, _shown(_by_column(results, names), results, on_page=False), on_page=False)
    if off := columns_off(context):
        parts.append(small(f"Some group is clearly off by {listing(off)}."))
    if left_out := [name for name in grouping_columns(context) if name not in columns]:
        why = "which the model doesn't read, show only in a report that includes other rows' values"
        parts.append(small(f"The groups by {listing(left_out)}, {why}."))
    return parts and [reading("Outcomes beside predictions, with 95% ranges."), *parts]


CALIBRATION = Card(
    name="calibration",
    title="Actual against predicted",
    place=MODEL_TAB,
    depends_on=RESIDUALS,
    render=partial(_calibration, on_page=True),
    report=partial(_calibration, on_page=False),
    numbers=lambda results: _result(results, None, None).frame(),
    can_be_slow=False,
)
PERIODS = Card(
    name="periods",
    title="Over time",
    place=MODEL_TAB,
    depends_on=(*RESIDUALS, "width"),
    render=partial(_periods, on_page=True),
    report=partial(_periods, on_page=False),
    numbers=lambda results: _by_period(results).frame(),
    wide=True,
    can_be_slow=False,
)
GROUPS = Card(
    name="groups",
    title="Group by group",
    place=MODEL_TAB,
    depends_on=(*RESIDUALS, "group", "threshold", "width"),
    render=_groups_on_page,
    report=_groups_in_report,
    numbers=lambda results: _by_column(results, list(grouping_columns(results.explainer.context))).frame(),
    wide=True,
)
