"""Which variables are so tied to another that moving one alone makes rows that never occur."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from paribus.explain_core.context import Context, once_per_context
from paribus.explain_core.statistics.association import binned_columns
from paribus.explain_core.utils.arrays import Positions

_MIN_ROWS, _MAX_LEVELS = 50, 10
#: Every variable meets every other, so a wide table gets fewer rows. A strong tie shows in a few hundred.
_SAMPLE_CELLS, _MIN_SAMPLE, _MAX_SAMPLE = 400_000, 300, 2_000
#: The share of a variable's variance that another must account for: about a correlation of 0.7.
_STRONG = 0.45


def tied_to(context: Context, name: Hashable) -> Hashable | None:
    """The variable that this one follows most closely, if it does so strongly."""
    table = context.table
    for relation in context.relations:
        if name in relation.names and len(relation.names) > 1:
            return next(other for other in relation.names if other != name)
    column = table.columns[name]
    codes = pd.Series(column.codes[_sample(context)])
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
    counts = np.diff(members.indptr) if known.all() else members @ known.astype(float)
    between = np.add.reduceat(np.square(members @ scores).sum(axis=1) / np.maximum(counts, 1), starts)
    freedom = known.sum() - np.add.reduceat(counts > 0, starts, dtype=int)
    shares = 1 - (1 - between / np.square(scores).sum()) * (known.sum() - 1) / np.maximum(freedom, 1)
    shares[table.names.index(name)] = 0
    return table.names[shares.argmax()] if shares.max() >= _STRONG else None


def _sample(context: Context) -> Positions:
    table = context.table
    return table.shuffled[: np.clip(_SAMPLE_CELLS // len(table.names), _MIN_SAMPLE, _MAX_SAMPLE)]


@once_per_context
def _bins(context: Context) -> tuple[Any, Any]:
    """A sparse matrix of which sampled rows are in each variable's bins, and where each variable's start."""
    sample = _sample(context)
    bins = np.array(binned_columns(context.table, sample))
    sizes = bins.max(axis=1) + 1
    starts = np.cumsum(sizes) - sizes
    places = (bins + starts[:, None]).ravel(), np.tile(np.arange(len(sample)), len(bins))
    return sparse.csr_array((np.ones(bins.size), places)), starts
