"""Predictions as charts and the page write them."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from paribus.explain_core.data.columns import Column
from paribus.explain_core.models.target import Target
from paribus.explain_core.utils.formatting import number, percent, told_apart, value_text


def amount(target: Target, value: float, extra: int = 0) -> str:
    """A prediction, with `extra` more digits than usual: a percentage for probabilities."""
    return percent(value, extra) if target.is_probability else number(value, digits=4 + extra)


def amounts(target: Target, *values: float, from_first: bool = False) -> list[str]:
    """Predictions that are read together, with enough digits to tell them apart.

    With `from_first`, the others need only differ from the first, as from a threshold.
    """
    return told_apart(values, partial(amount, target), from_first=from_first)


def observed(target: Target, value: Any) -> str:
    """An outcome: a number written as the predictions are, or a class in the user's words."""
    return (
        amount(target, float(value)) if target.output == "value" and not pd.isna(value) else value_text(value)
    )


def difference(target: Target, value: float) -> str:
    """A change or a residual, with its sign."""
    if not target.is_probability:
        return number(value, signed=True)
    points = 100 * value
    # A small change gets its first digit, so that it does not read as no change.
    decimals = next((places for places in range(1, 7) if round(points, places)), 1)
    return f"{points:+z.{decimals}f} pts".replace("-", "−")


def digits_for(column: Column) -> int:
    """How many digits tell a column's values apart. One that runs from 1000 to 1000.0001 needs many."""
    low, high = column.bounds
    if column.kind != "number" or not high > low:
        return 5
    return digits_between(low, high)


def digits_between(low: float, high: float) -> int:
    """How many significant digits tell apart the values from `low` up to `high`."""
    largest = max(abs(low), abs(high))
    # Dividing first keeps the width of the largest floats finite.
    return int(np.clip(4 - np.log10(max(high / largest - low / largest, 1e-16)), 5, 15))


def size(target: Target, value: float) -> str:
    """How large a difference is, whatever its sign."""
    return difference(target, abs(value)).removeprefix("+")
