"""Links from a figure about the whole model to the rows behind it, and what a report may say of them."""

from collections.abc import Sequence

import numpy as np

from paribus.callbacks.filter_links import between, one_of, rows_where
from paribus.callbacks.page_results import PageResults
from paribus.components.view import Change
from paribus.explain_core.utils.formatting import exact_text
from paribus.explain_core.whole_model.actual_vs_predicted import grouping_columns
from paribus.explain_core.whole_model.subset import Subset


def rows_meeting(results: PageResults, conditions: Sequence[Subset]) -> Change | None:
    """None if a condition is on a column that only another model's data has."""
    if not {one.column.name for one in conditions} <= grouping_columns(results.explainer.context).keys():
        return None
    return _judged_rows(results, {f".{one.column.name}": _filter(one) for one in conditions})


def may_report(results: PageResults, conditions: Sequence[Subset]) -> bool:
    """A default report shows no values of a column that is withheld, or that no model reads."""
    read = {name for one in (results.explainer, *results.rivals) for name in one.context.table.names}
    return results.view.with_rows or all(one.column.name in read - {*results.withheld} for one in conditions)


def rows_predicted(results: PageResults, low: float, high: float) -> Change:
    """The rows whose held-out or out-of-fold prediction is at least `low`, and under `high`."""
    return _judged_rows(results, _prediction_filter(results, low, high))


def rows_decided(results: PageResults, threshold: float, *, above: bool, positive: bool) -> Change:
    """One cell of the confusion table."""
    sides, target = {True: (threshold, np.inf), False: (-np.inf, threshold)}, results.target
    if not target.is_probability:
        outcome = between(None, *sides[positive], closed="left")
    elif results.row_table.column("outcome").is_category:
        outcome = one_of([target.target_class] + [None] * (not positive), negated=not positive)
    else:
        outcome = f"{'' if positive else '<>'}{exact_text(float(target.target_class))}"
    return _judged_rows(results, _prediction_filter(results, *sides[above]) | {"outcome": outcome})


def _prediction_filter(results: PageResults, low: float, high: float) -> dict[str, str]:
    key = "out-of-fold" if results.explainer.context.residuals.source == "out-of-fold" else "prediction"
    return {key: between(None, low, high, closed="left", percent=results.target.is_probability)}


def _judged_rows(results: PageResults, filters: dict[str, str]) -> Change:
    """Rows without a residual are in no figure, so the table leaves them out too."""
    if results.explainer.context.residuals.rows_without_outcome:
        filters = filters | {"residual": one_of([None], negated=True)}
    return rows_where(filters)


def _filter(subset: Subset) -> str:
    column = subset.column
    if subset.bounds is not None:
        return between(column, *subset.bounds, closed="left")
    levels = [None if np.isnan(code) else column.value_of(code) for code in subset.codes]
    return one_of(levels, negated=subset.negated)
