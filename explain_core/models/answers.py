"""Checks what a model gives back."""

import numpy as np
import pandas as pd

from paribus.explain_core.arrays import Floats
from paribus.explain_core.errors import ModelError, ParibusError
from paribus.explain_core.models.adapters import Adapter

_BATCH_CELLS = 4_000_000
_BATCH_ROWS = 200_000


def batch_rows(columns: int) -> int:
    """The most rows that a model is handed in one call."""
    return max(1, min(_BATCH_ROWS, _BATCH_CELLS // columns))


def ask(adapter: Adapter, rows: pd.DataFrame) -> Floats:
    """The model's answer as a matrix, with a row per row and a column per output."""
    try:
        answer = adapter.call(rows.copy(deep=False))
    except ParibusError:
        raise
    except Exception as error:
        raise ModelError(f"The model raised {type(error).__name__}: {error}") from error
    return as_matrix(answer, len(rows), "The model")


def as_matrix(answer: object, length: int, who: str) -> Floats:
    """Refuse anything but finite numbers, one row of them per row asked about."""
    try:
        matrix = np.asarray(answer, dtype=float)
    except (TypeError, ValueError) as error:
        raise ModelError(f"{who} must give numbers, such as probabilities: {error}") from error
    if matrix.ndim == 0:
        raise ModelError(
            f"{who} gave a single value, {answer!r}, for {length} rows. It must give one per row."
        )
    if matrix.ndim > 2 or len(matrix) != length:
        raise ModelError(
            f"{who} gave a result of length {len(matrix)} (shape {matrix.shape}) for {length} rows."
        )
    if not np.isfinite(matrix).all():
        what = "NaN" if np.isnan(matrix).any() else "an infinite value"
        bad = int((~np.isfinite(matrix)).reshape(length, -1).any(axis=1).sum())
        raise ModelError(f"{who} gave {what} for {bad} of {length} rows. It must give finite numbers.")
    return matrix.reshape(length, -1)
