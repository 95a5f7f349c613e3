"""A case that is not among the reference rows: the values that are known, and typical ones for the rest."""

from collections.abc import Collection, Hashable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from paribus.explain_core.context import Context, once_per_context
from paribus.explain_core.data.columns import Column
from paribus.explain_core.data.relations import Relation
from paribus.explain_core.data.table import ReferenceTable
from paribus.explain_core.utils.arrays import Floats
from paribus.explain_core.utils.formatting import exact_text
from paribus.explain_core.what_if.plausible import row_test

#: The key in a case's `attrs` of the values that were filled in, as text, by their names as text.
TYPICAL = "paribus_typical"
_QUANTILES = (0.5, 0.45, 0.55, 0.4, 0.6, 0.3, 0.7, 0.25, 0.75)
_MAX_REPAIRS = 5


def new_case(context: Context, known: Mapping[Any, Any]) -> pd.Series:
    """The filled-in values keep the rows' exact relations where they can, such as one-hot groups."""
    table = context.table
    if known:
        table.pick(list(known))
    values = _typical_values(context) | dict(known)
    observation = context.observe_one(values)
    codes = observation.codes[0].copy()
    for relation in context.relations:
        _restore(relation, codes, table, known.keys())
    for place in np.flatnonzero((codes != observation.codes[0]) & ~np.isnan(codes)):
        values[table.names[place]] = table.columns[table.names[place]].value_of(codes[place])
    case = pd.Series(list(values.values()), index=table.data.columns, dtype=object)
    case.attrs[TYPICAL] = {str(name): exact_text(values[name]) for name in values if name not in known}
    return case


@once_per_context
def _typical_values(context: Context) -> dict[Hashable, Any]:
    """Each variable's most typical value, or the next if that hardly ever occurs with another one."""
    table = context.table
    choices = [_most_typical(column, table.sample_codes(name)) for name, column in table.columns.items()]
    codes = np.array([own[0] for own in choices])
    for _ in range(_MAX_REPAIRS):
        if (pair := row_test(context).conflicts(codes[None])[0])[0] < 0:
            break
        # By rank, so that the value which has to move less is the one changed.
        moves = [(rank, at) for at in pair for rank in range(1, len(choices[at]))]
        trials = np.tile(codes, (len(moves), 1))
        for trial, (rank, at) in zip(trials, sorted(moves), strict=True):
            trial[at] = choices[at][rank]
        if len(plausible := trials[(row_test(context).conflicts(trials) != pair).any(axis=1)]):
            codes = plausible[0]
    return {
        name: column.missing_value if np.isnan(code) else column.value_of(code)
        for (name, column), code in zip(table.columns.items(), codes, strict=True)
    }


def _most_typical(column: Column, codes: Floats) -> Floats:
    """The median and values around it, or the commonest level, or a missing value if most rows have none."""
    present = codes[~np.isnan(codes)]
    if 2 * len(present) < len(codes):
        return np.array([np.nan])
    if column.is_category:
        return np.array([float(np.bincount(present.astype(int)).argmax())])
    return np.quantile(present, _QUANTILES, method="lower")


def _restore(relation: Relation, codes: Floats, table: ReferenceTable, known: Collection[Hashable]) -> None:
    """Change the codes of typical values so that the relation holds, if there is a plain way to."""
    free = [at for at, name in enumerate(relation.names) if name not in known]
    if not free or not relation.is_broken(codes[None])[0]:
        return
    if relation.is_one_hot:
        codes[relation.places[free]] = 0
        if not codes[relation.places].any():
            commonest = max(free, key=lambda at: np.nansum(table.sample_codes(relation.names[at])))
            codes[relation.places[commonest]] = 1
    elif free[0] == 0 or len(free) == 1:
        excess = codes[relation.places] @ relation.coefficients - relation.constant
        place = relation.places[free[0]]
        solved = float(f"{codes[place] - excess / relation.coefficients[free[0]]:.12g}")
        codes[place] = round(solved) if table.columns[relation.names[free[0]]].whole else solved
