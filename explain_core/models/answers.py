"""Checks what a model gives back."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from paribus.explain_core.data.frames import COPY_ON_WRITE
from paribus.explain_core.models.adapters import Adapter
from paribus.explain_core.utils.arrays import Floats
from paribus.explain_core.utils.errors import ModelError, ParibusError, listing

_BATCH_CELLS = 4_000_000
_BATCH_ROWS = 200_000


def batch_rows(columns: int) -> int:
    """The most rows that a model is handed in one call."""
    return max(1, min(_BATCH_ROWS, _BATCH_CELLS // columns))


def ask(adapter: Adapter, rows: pd.DataFrame) -> Floats:
    """The model's answer as a new matrix, with a row per row and a column per output. It may hold NaN."""
    answer = raw_answer(adapter, rows)
    if adapter.labels_only and np.size(answer) == len(rows):
        answer = np.asarray(answer, dtype=object).reshape(-1, 1) == np.array(adapter.classes, dtype=object)
    # A copy, since a model may write its next answer into the same array.
    return as_numbers(in_class_order(answer, adapter.classes), len(rows), "The model").copy()


def raw_answer(adapter: Adapter, rows: pd.DataFrame) -> Any:
    """What the model gives for a copy of the rows, in their order."""
    # Labels that repeat would break any join or reindexing inside the model.
    index = rows.index if rows.index.is_unique else pd.RangeIndex(len(rows))
    handed = rows.copy(deep=adapter.overwrites or not COPY_ON_WRITE)
    handed.index = index
    try:
        answer = adapter.call(handed)
    except ParibusError:
        raise
    except Exception as error:
        message = str(error).partition("Stack trace")[0].strip()
        if isinstance(error, KeyError):  # a function's way of saying that a column is spelt otherwise
            message += f". It was given the columns {listing(rows.columns)}."
        raise ModelError(f"The model raised {type(error).__name__}: {message}") from error
    return answer.reindex(index) if _is_reordered(answer, index) else answer


def _is_reordered(answer: Any, index: pd.Index) -> bool:
    """Whether the model sorted or grouped its rows. Labels 0, 1, 2 ... are just pandas' default."""
    if not isinstance(answer, pd.Series | pd.DataFrame) or len(answer) != len(index):
        return False
    labels = answer.index
    if labels.equals(index) or labels.equals(pd.RangeIndex(len(index))):
        return False
    return bool(labels.nlevels == index.nlevels and labels.is_unique and labels.isin(index).all())


def named_classes(answer: Any, recorded: list[Any] | None) -> list[Any] | None:
    """The classes that a model recorded, or else those that head the columns of its answer."""
    if recorded or not isinstance(answer, pd.DataFrame) or answer.shape[1] < 2:
        return recorded
    return None if answer.columns.equals(pd.RangeIndex(answer.shape[1])) else answer.columns.tolist()


def in_class_order(answer: Any, classes: Sequence[Any] | None) -> Any:
    """A frame with a column for each class, in the order of `classes`. Anything else as it is."""
    if not classes or not isinstance(answer, pd.DataFrame) or isinstance(answer.columns, pd.RangeIndex):
        return answer
    names = answer.columns.tolist()
    return answer.iloc[:, [names.index(c) for c in classes]] if set(names) == set(classes) else answer


def as_matrix(answer: Any, length: int, who: str) -> Floats:
    """Refuse anything but finite numbers, one row of them per row asked about."""
    return finite(as_numbers(answer, length, who), who)


def as_numbers(answer: Any, length: int, who: str) -> Floats:
    """As `as_matrix`, but NaN and infinite values pass."""
    try:
        is_pandas = isinstance(answer, pd.Series | pd.DataFrame)
        matrix = np.asarray(answer.astype(float) if is_pandas else answer, dtype=float)
    except (TypeError, ValueError) as error:
        raise ModelError(f"{who} must give numbers, such as probabilities: {error}") from error
    if matrix.ndim == 0 and length == 1:
        return matrix.reshape(1, 1)
    if matrix.ndim == 0:
        raise ModelError(
            f"{who} gave a single value, {answer!r}, for {length} rows. It must give one per row."
        )
    if matrix.ndim > 2 or len(matrix) != length:
        raise ModelError(
            f"{who} gave a result of length {len(matrix)} (shape {matrix.shape}) for {length} rows."
        )
    return matrix.reshape(length, -1)


def finite(matrix: Floats, who: str) -> Floats:
    if not np.isfinite(matrix).all():
        raise ModelError(why_not_finite(matrix, who))
    return matrix


def why_not_finite(matrix: Floats, who: str) -> str:
    what = "NaN" if np.isnan(matrix).any() else "an infinite value"
    bad = int((~np.isfinite(matrix)).any(axis=1).sum())
    return f"{who} gave {what} for {bad} of {len(matrix)} rows. It must give finite numbers."
