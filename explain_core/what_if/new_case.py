"""A case that is not among the reference rows: the values that are known, and typical ones for the rest."""

from collections.abc import Collection, Hashable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from paribus.explain_core.context import Context, once_per_context
from paribus.explain_core.data.relations import Relation
from paribus.explain_core.data.table import ReferenceTable
from paribus.explain_core.utils.arrays import Floats
from paribus.explain_core.utils.formatting import exact_text

#: The key in a case's `attrs` of the values that were filled in, as text, by their names as text.
TYPICAL = "paribus_typical"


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
    """Each variable's median or commonest level, or a missing value if most rows have none."""
    table, values = context.table, {}
    for name, column in table.columns.items():
        codes = table.sample_codes(name)
        present = codes[~np.isnan(codes)]
        if 2 * len(present) < len(codes):
            code = np.nan
        elif column.is_category:
            code = float(np.bincount(present.astype(int)).argmax())
        else:
            code = float(np.quantile(present, 0.5, method="lower"))
        values[name] = column.gap if np.isnan(code) else column.value_of(code)
    return values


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
