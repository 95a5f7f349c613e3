"""Support: the distance to the neighbours, ranked among typical rows; new values; impossible rows."""

from collections.abc import Mapping
from itertools import compress
from typing import Any

import numpy as np

from paribus.explain_core.context import Context, once_per_context
from paribus.explain_core.data.columns import CategoryColumn, Column
from paribus.explain_core.data.observations import Observations
from paribus.explain_core.data.table import ReferenceTable
from paribus.explain_core.diagnostics.baseline import UNUSUAL, baseline, rank, why_no_rank
from paribus.explain_core.diagnostics.checks.base import Description, Findings, Status
from paribus.explain_core.diagnostics.neighbourhoods import Neighbourhoods
from paribus.explain_core.diagnostics.wording import more_than
from paribus.explain_core.utils.arrays import Floats, Mask, Positions
from paribus.explain_core.utils.formatting import exact_text, joined, number, value_text, with_unit
from paribus.explain_core.what_if.plausible import row_test

TITLE = "Cases like this"
QUESTION = "Has it seen cases like this?"


def measure(neighbourhoods: Neighbourhoods) -> Findings:
    codes = neighbourhoods.observations.codes
    unseen, missing = _unseen(neighbourhoods).sum(axis=1), np.isnan(codes).sum(axis=1)
    distance, usual, ranks = np.full((3, len(neighbourhoods)), np.nan)
    if not why_no_rank(neighbourhoods):
        distance, elsewhere = (
            neighbourhoods.distances.mean(axis=1),
            baseline(neighbourhoods.context, neighbourhoods.metric, neighbourhoods.size).distance(
                neighbourhoods.size
            ),
        )
        usual, ranks = np.full(len(neighbourhoods), np.median(elsewhere)), rank(distance, elsewhere)
    conflicts = _conflicts(neighbourhoods.context, codes)
    figures = {
        "distance": distance,
        "usual": usual,
        "rank": ranks,
        "unseen": unseen * 1.0,
        "gaps": missing * 1.0,
        "conflicts": conflicts * 1.0,
    }
    unknown = np.isnan(ranks) | (missing == codes.shape[1])
    return Findings.of((unseen > 0) | (conflicts > 0) | (ranks > UNUSUAL), figures, unknown)


def _conflicts(context: Context, codes: Floats) -> Positions:
    """How many exact relations each row breaks, plus 1 if it has an implausible pair of values."""
    implausible = row_test(context).conflicts(codes)[:, 0] >= 0
    broken: Positions = np.sum([implausible, *(one.is_broken(codes) for one in context.relations)], axis=0)
    return broken


class _Seen:
    """The values that the reference rows have, as arrays over all columns."""

    def __init__(self, table: ReferenceTable) -> None:
        columns = table.columns.values()
        self.low, self.high = np.array([column.bounds for column in columns]).T
        self.missing = np.array([column.has_missing for column in columns])
        self.empty_levels = {
            place: np.flatnonzero(column.counts == 0)
            for place, column in enumerate(columns)
            if isinstance(column, CategoryColumn) and not column.counts.all()
        }

    def lacks(self, codes: Floats) -> Mask:
        # An unknown level's code is below every bound.
        lacking = np.where(np.isnan(codes), ~self.missing, ~((self.low <= codes) & (codes <= self.high)))
        for place, levels in self.empty_levels.items():
            lacking[:, place] |= np.isin(codes[:, place], levels)
        return lacking


@once_per_context
def _seen(context: Context) -> _Seen:
    return _Seen(context.table)


def _unseen(neighbourhoods: Neighbourhoods) -> Mask:
    return _seen(neighbourhoods.context).lacks(neighbourhoods.observations.codes)


def describe(neighbourhoods: Neighbourhoods, status: Status, figures: Mapping[str, float]) -> Description:
    if figures["unseen"]:
        return _describe_unseen(neighbourhoods)
    if figures["conflicts"]:
        return _describe_conflict(neighbourhoods.context, neighbourhoods.observations)
    if status == "unknown":
        why = why_no_rank(neighbourhoods) or "All its values are missing, so there is nothing to compare."
        return Description(why, why)
    missing = _columns_where(neighbourhoods, np.isnan(neighbourhoods.observations.codes[0]))
    aside = f"; it has no value for {_some(missing)}" if missing else ""
    distance, usual = number(figures["distance"], digits=2), number(figures["usual"], digits=2)
    size = f"at a mean distance of {distance}, against a usual {usual}"
    nearest = f"the {neighbourhoods.size:,} nearest are" if neighbourhoods.size > 1 else "the nearest is"
    if status == "warn":
        message = f"Few cases are like this one: {nearest} {size} {more_than(figures['rank'])}{aside}."
        return Description("The data has few cases like this one.", message, "the data has few such cases")
    message = f"There are cases like this one: {nearest} {size}{aside}."
    return Description("The data has cases like this one.", message)


def _describe_unseen(neighbourhoods: Neighbourhoods) -> Description:
    observation, is_new = neighbourhoods.observations, _unseen(neighbourhoods)[0]
    (first, *others), place = _columns_where(neighbourhoods, is_new), int(is_new.argmax())
    problem = _novelty(first, observation.rows.iat[0, place], observation.codes[0, place])
    what = f"{'these values' if others else 'this value'} of {_some([first, *others])}"
    return Description(
        f"No case in the data has {what}.",
        f"{problem}; also new: {_some(others)}." if others else f"{problem}.",
        f"no case in the data has {what}",
    )


def _describe_conflict(context: Context, observation: Observations) -> Description:
    columns = context.table.columns
    for relation in context.relations:
        if relation.is_broken(observation.codes)[0]:
            labels = _some([columns[name] for name in relation.names])
            return Description(
                f"This case looks impossible: its values of {labels} contradict each other.",
                f"This case breaks a rule that all reference rows follow: {relation.text}.",
                "this one's values contradict each other",
            )
    names = [context.table.names[place] for place in row_test(context).conflicts(observation.codes)[0]]
    first, second = (
        f"{columns[name].label} = {with_unit(value_text(observation.rows[name].iloc[0]), columns[name].unit)}"
        for name in names
    )
    return Description(
        f"Hardly any case in the data has {first} together with {second}.",
        f"Hardly any reference row has {first} together with {second}.",
        "this one's values hardly ever occur together",
    )


def _novelty(column: Column, value: Any, code: float) -> str:
    if not exact_text(value) and np.isnan(code):
        return f"{column.label} is missing here, but in no reference row"
    if column.is_category or np.isnan(column.bounds[0]):
        return f'No reference row has {column.label} = "{exact_text(value)}"'
    values = [value, *column.decode(np.array(column.bounds))]
    texts = [value_text(each) for each in values]
    if texts[0] in texts[1:]:
        texts = [exact_text(each) for each in values]
    own, low, high = (with_unit(text, column.unit) for text in texts)
    return f"{column.label} = {own} is outside the range of the reference rows, {low} to {high}"


def _columns_where(neighbourhoods: Neighbourhoods, chosen: Mask) -> list[Column]:
    return list(compress(neighbourhoods.context.table.columns.values(), chosen))


def _some(columns: list[Column]) -> str:
    return joined([column.label for column in columns], most=3)
