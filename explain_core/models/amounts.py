"""Predictions as charts and the page write them."""

from typing import Any

import numpy as np
import pandas as pd

from paribus.explain_core.data.columns import Column
from paribus.explain_core.models.target import Target
from paribus.explain_core.utils.formatting import number, value_text


def amount(target: Target, value: float) -> str:
    """A prediction: a percentage for probabilities."""
    return f"{value:.1%}" if target.is_probability else number(value, digits=4)


def observed(target: Target, value: Any) -> str:
    """An outcome: a number written as the predictions are, or a class in the user's words."""
    return (
        amount(target, float(value)) if target.output == "value" and not pd.isna(value) else value_text(value)
    )


def difference(target: Target, value: float) -> str:
    """A change or a residual, with its sign."""
    if target.is_probability:
        return f"{round(100 * value, 1) + 0.0:+.1f} pts".replace("-", "−")
    return number(value, signed=True)


def digits_for(column: Column) -> int:
    """How many digits tell a column's values apart. One that runs from 1000 to 1000.0001 needs many."""
    low, high = column.bounds
    if column.kind != "number" or not high > low:
        return 5
    return int(np.clip(4 + np.log10(max(abs(low), abs(high)) / (high - low)), 5, 15))


def size(target: Target, value: float) -> str:
    """How large a difference is, whatever its sign."""
    return difference(target, abs(value)).removeprefix("+")
