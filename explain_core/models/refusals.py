"""Finds the few reference rows that a model refuses, so that the others can still be used."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from paribus.explain_core.data.columns import CategoryColumn
from paribus.explain_core.data.table import ReferenceTable
from paribus.explain_core.models.answers import why_not_finite
from paribus.explain_core.utils.arrays import Floats, Positions
from paribus.explain_core.utils.errors import ModelError, listing
from paribus.explain_core.utils.formatting import count

#: With more refused rows than this share, the table doesn't suit the model, and the rest is no fair sample.
_MAX_SHARE = 0.05
#: Each row on which a model raises takes several calls to find.
_MAX_RAISING_ROWS = 200
#: As many as any analysis tries.
_MAX_LEVELS = 1_000
NOT_FINITE = "The model gave NaN or an infinite value."


class PartialAnswers(NamedTuple):
    #: NaN for each refused row.
    answers: Floats
    #: Why each of those was refused, by its position.
    reasons: dict[int, str]


def answer_where_possible(
    ask: Callable[[pd.DataFrame], Floats],
    rows: pd.DataFrame,
    out_of: int,
    require_working: Callable[[], object],
) -> PartialAnswers:
    """Halve the rows until the refused ones are alone. Raises if they are more than a few of `out_of`.

    `require_working` raises if the model fails on valid rows too, so that an outage sets no row aside.
    """
    allowed = min(int(_MAX_SHARE * out_of), len(rows) - 1)
    answered: dict[int, Floats] = {}
    reasons: dict[int, str] = {}
    errors: list[ModelError] = []
    spans = [(0, len(rows))]
    while spans:
        start, stop = spans.pop()
        try:
            answered[start] = ask(rows.iloc[start:stop])
        except ModelError as error:
            if not errors or stop - start == 1:
                require_working()
            errors.append(error)
            if stop - start == 1:
                reasons[start] = str(error)
            else:
                spans += [((start + stop) // 2, stop), (start, (start + stop) // 2)]
        if errors and (not allowed or len(reasons) > min(allowed, _MAX_RAISING_ROWS)):
            raise errors[0]
    answers = np.full((len(rows), next(iter(answered.values())).shape[1]), np.nan)
    for start, part in answered.items():
        answers[start : start + len(part)] = part
    refused = np.flatnonzero(~np.isfinite(answers).all(axis=1))
    if len(refused) > allowed:
        raise errors[0] if errors else ModelError(why_not_finite(answers, "The model"))
    answers[refused] = np.nan
    return PartialAnswers(answers, {at: reasons.get(at, NOT_FINITE) for at in refused.tolist()})


def rows_with_each_value(table: ReferenceTable) -> Positions:
    """A row for each common level, each end of a range and each column's missing value."""
    found = []
    for column in table.columns.values():
        if isinstance(column, CategoryColumn):
            firsts = pd.Series(column.codes).drop_duplicates()
            found += firsts.index[firsts.isin(column.commonest(_MAX_LEVELS))].tolist()
        else:
            found += [int((column.codes == end).argmax()) for end in column.bounds]
        found.append(int(np.isnan(column.codes).argmax()))
    return np.unique(found)


def describe_set_aside(table: ReferenceTable, reasons: dict[int, str]) -> str:
    """A sentence or two that name the rows."""
    rows = "row" if len(reasons) == 1 else "rows"
    return (
        f"Set aside {count(len(reasons), 'reference row')} that the model refuses, of {len(table):,}: "
        f"{rows} {listing(reasons)}, counted from 0. {next(iter(reasons.values()))}"
    )
