"""Which variables are so tied to another that moving one alone makes rows that never occur."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from paribus.explain_core.context import Context, once_per_context
from paribus.explain_core.statistics.association import binned_columns

_SAMPLE_ROWS, _MIN_ROWS, _MAX_LEVELS = 2_000, 50, 10
#: The share of a variable's variance that another must account for: about a correlation of 0.7.
_STRONG = 0.45


def tied_to(context: Context, name: Hashable) -> Hashable | None:
    """The variable that this one follows most closely, if it does so strongly."""
    table = context.table
    for relation in context.relations:
        if name in relation.names and len(relation.names) > 1:
            return next(other for other in relation.names if other != name)
    column = table.columns[name]
    codes = pd.Series(column.codes[table.shuffled[:_SAMPLE_ROWS]])
    known = codes.notna().to_numpy()
    if known.sum() < _MIN_ROWS or codes.nunique() < 2:
        return None
    if column.is_category:
        scores = (codes.to_numpy()[:, None] == codes.value_counts().index[:_MAX_LEVELS].to_numpy()).astype(
            float
        )
    else:
        scores = codes.rank().to_numpy()[:, None]
    scores = np.where(known[:, None], scores - scores[known].mean(axis=0), 0)

    # An analysis of variance by each other variable's bins, adjusted for their number.
    members, starts = _bins(context)
    counts = members @ known.astype(float)
    between = np.add.reduceat(np.square(members @ scores).sum(axis=1) / np.maximum(counts, 1), starts)
    freedom = known.sum() - np.add.reduceat(counts > 0, starts, dtype=int)
    shares = 1 - (1 - between / np.square(scores).sum()) * (known.sum() - 1) / np.maximum(freedom, 1)
    shares[table.names.index(name)] = 0
    return table.names[shares.argmax()] if shares.max() >= _STRONG else None


@once_per_context
def _bins(context: Context) -> tuple[Any, Any]:
    """A sparse matrix of which sampled rows are in each variable's bins, and where each variable's start."""
    sample = context.table.shuffled[:_SAMPLE_ROWS]
    bins = np.array(binned_columns(context.table, sample))
    sizes = bins.max(axis=1) + 1
    starts = np.cumsum(sizes) - sizes
    places = (bins + starts[:, None]).ravel(), np.tile(np.arange(len(sample)), len(bins))
    return sparse.csr_array((np.ones(bins.size), places)), starts
