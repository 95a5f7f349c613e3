"""Gower distance."""

from collections.abc import Sequence

import numpy as np

from paribus.explain_core.arrays import Floats, Mask, Positions
from paribus.explain_core.columns import Column


def gower(
    columns: Sequence[Column], weights: Floats, queries: Floats, rows: Positions
) -> tuple[Floats, Mask]:
    """Distances from each query (a row of codes) to some reference rows, and which pairs share too little."""
    shape = (len(queries), len(rows))
    total, shared = np.zeros(shape), np.zeros(shape)
    known = np.zeros((len(queries), 1))
    for column, weight, query in zip(columns, weights, queries.T[:, :, None], strict=True):
        low, high = column.bounds
        width = np.maximum(high, query) - np.minimum(low, query)
        counted = np.where(width > 0, weight, 0.0)  # neither constant nor missing
        codes = column.codes[rows]
        gaps = np.isnan(codes)
        if column.is_category:
            difference = codes != query
        else:
            difference = np.abs(codes - np.nan_to_num(query)) / np.where(width > 0, width, 1)
        total += np.where(gaps, 0, difference) * counted
        shared += ~gaps * counted
        known += counted
    unrelated = np.broadcast_to(known > 0, shape).astype(float)
    return np.divide(total, shared, out=unrelated, where=shared > 0), 2 * shared < known * (1 - 1e-12)
