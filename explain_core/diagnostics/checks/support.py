"""Support: the distance to the neighbours, ranked among typical rows; new values; impossible rows."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from paribus.explain_core.context import Context, once_per_context
from paribus.explain_core.data.columns import CategoryColumn, Column
from paribus.explain_core.data.observations import Observations
from paribus.explain_core.data.table import ReferenceTable
from paribus.explain_core.diagnostics.baseline import UNUSUAL, baseline, rank, why_no_rank
from paribus.explain_core.diagnostics.checks.base import Description, Findings, Status
from paribus.explain_core.diagnostics.checks.wording import more_than
from paribus.explain_core.diagnostics.neighbourhoods import Neighbourhoods
from paribus.explain_core.utils.arrays import Floats, Mask, Positions
from paribus.explain_core.utils.formatting import exact_text, number, value_text
from paribus.explain_core.what_if.plausible import row_test

TITLE = "Familiar case"
QUESTION = "Has it seen cases like this?"


def measure(neighbourhoods: Neighbourhoods) -> Findings:
    codes = neighbourhoods.observations.codes
    unseen, gaps = _unseen(neighbourhoods).sum(axis=1), np.isnan(codes).sum(axis=1)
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
        "gaps": gaps * 1.0,
        "conflicts": conflicts * 1.0,
    }
    unknown = np.isnan(ranks) | (gaps == codes.shape[1])
    return Findings.of((unseen > 0) | (conflicts > 0) | (ranks > UNUSUAL), figures, unknown)


def _conflicts(context: Context, codes: Floats) -> Positions:
    """How many exact relations each row breaks, plus 1 if it has an implausible pair of values."""
    implausible = row_test(context).conflicts(codes)[:, 0] >= 0
    broken: Positions = np.sum([implausible, *(one.is_broken(codes) for one in context.relations)], axis=0)
    return broken


def _conflict(context: Context, observation: Observations) -> str:
    for relation in context.relations:
        if relation.is_broken(observation.codes)[0]:
            return f"This case breaks a rule that all reference rows follow: {relation.text}."
    names = [context.table.names[place] for place in row_test(context).conflicts(observation.codes)[0]]
    first, second = (f"{name} = {value_text(observation.rows[name].iloc[0])}" for name in names)
    return f"Hardly any reference row has {first} together with {second}."


class _Seen:
    """The values that the reference rows have, laid out so that a wide table takes no loop."""

    def __init__(self, table: ReferenceTable) -> None:
        columns = table.columns.values()
        self.low, self.high = np.array([column.bounds for column in columns]).T
        self.gaps = np.array([column.has_gaps for column in columns])
        self.empty_levels = {
            place: np.flatnonzero(column.counts == 0)
            for place, column in enumerate(columns)
            if isinstance(column, CategoryColumn) and not column.counts.all()
        }

    def lacks(self, codes: Floats) -> Mask:
        # An unknown level's code is below every bound.
        lacking = np.where(np.isnan(codes), ~self.gaps, ~((self.low <= codes) & (codes <= self.high)))
        for place, levels in self.empty_levels.items():
            lacking[:, place] |= np.isin(codes[:, place], levels)
        return lacking


@once_per_context
def _seen(context: Context) -> _Seen:
    return _Seen(context.table)


def _unseen(neighbourhoods: Neighbourhoods) -> Mask:
    return _seen(neighbourhoods.context).lacks(neighbourhoods.observations.codes)


def describe(neighbourhoods: Neighbourhoods, status: Status, figures: Mapping[str, float]) -> Description:
    return Description(_summary(neighbourhoods, status, figures), _message(neighbourhoods, status, figures))


def _summary(neighbourhoods: Neighbourhoods, status: Status, figures: Mapping[str, float]) -> str:
    if figures["unseen"]:
        return "This case has a value that the data has never shown."
    if any(one.is_broken(neighbourhoods.observations.codes)[0] for one in neighbourhoods.context.relations):
        return "This case looks impossible: its values contradict each other."
    if figures["conflicts"]:
        return "This case combines values that hardly ever occur together."
    if status == "unknown":
        return "There is too little data to tell."
    return (
        "The data has few cases like this one." if status == "warn" else "The data has cases like this one."
    )


def _message(neighbourhoods: Neighbourhoods, status: Status, figures: Mapping[str, float]) -> str:
    names, codes = neighbourhoods.context.table.names, neighbourhoods.observations.codes[0]
    if figures["unseen"]:
        first, *others = np.flatnonzero(_unseen(neighbourhoods)[0]).tolist()
        column = neighbourhoods.context.table.columns[names[first]]
        problem = _novelty(column, neighbourhoods.observations.rows.iat[0, first], codes[first])
        return (
            f"{problem}; also new: {_some([names[place] for place in others])}." if others else f"{problem}."
        )
    if figures["conflicts"]:
        return _conflict(neighbourhoods.context, neighbourhoods.observations)
    if status == "unknown":
        return why_no_rank(neighbourhoods) or "All its values are missing, so there is nothing to compare."
    gaps = [names[place] for place in np.flatnonzero(np.isnan(codes))]
    aside = f"; it has no value for {_some(gaps)}" if gaps else ""
    distance, usual = number(figures["distance"], digits=2), number(figures["usual"], digits=2)
    size = f"at a mean distance of {distance}, against a usual {usual}"
    nearest = f"the {neighbourhoods.size:,} nearest are" if neighbourhoods.size > 1 else "the nearest is"
    if status == "warn":
        return f"Few cases are like this one: {nearest} {size} {more_than(figures['rank'])}{aside}."
    return f"There are cases like this one: {nearest} {size}{aside}."


def _novelty(column: Column, value: Any, code: float) -> str:
    if not exact_text(value) and np.isnan(code):
        return f"{column.name} is missing here, but in no reference row"
    if column.is_category or np.isnan(column.bounds[0]):
        return f'No reference row has {column.name} = "{exact_text(value)}"'
    values = [value, *column.decode(np.array(column.bounds))]
    texts = [value_text(each) for each in values]
    own, low, high = map(exact_text, values) if texts[0] in texts[1:] else texts
    return f"{column.name} = {own} is outside the range of the reference rows, {low} to {high}"


def _some(names: list[Any]) -> str:
    shown = ", ".join(map(str, names[:2]))
    return f"{shown} and {len(names) - 2:,} more" if len(names) > 2 else shown
