"""Predictions as charts and the page write them."""

import re
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from paribus.explain_core.data.columns import Column
from paribus.explain_core.models.target import Target
from paribus.explain_core.utils.formatting import (
    CURRENCY_SIGNS,
    money,
    number,
    percent,
    told_apart,
    value_text,
    with_unit,
)


def amount(target: Target, value: float, extra: int = 0, *, bare: bool = False) -> str:
    """A prediction, with `extra` more digits than usual, and with its unit unless it is `bare`.

    >>> amount(Target("probability"), 0.2753), amount(Target("value", unit="$"), 126.13)
    ('27.5%', '$126')
    """
    if target.is_probability:
        return percent(value, extra)
    unit = target.output_unit
    text = money(value, extra) if unit in CURRENCY_SIGNS else number(value, digits=4 + extra)
    return text if bare else with_unit(text, unit)


def amounts(target: Target, *values: float) -> list[str]:
    """Predictions that are read together, with enough digits to tell them apart."""
    return told_apart(values, partial(amount, target))


def beside_threshold(target: Target, threshold: float, *values: float) -> list[str]:
    """A threshold and then predictions, with enough digits to show which side each is on.

    >>> beside_threshold(Target("probability"), 0.2, 0.3, 0.19996)
    ['20%', '30.0%', '19.996%']
    """
    first, *others = told_apart([threshold, *values], partial(amount, target), from_first=True)
    if float(f"{threshold:.6g}") == threshold:  # somebody chose it, so it is not rounded
        first = max(first, amount(target, threshold, 3), key=len)
    return [re.sub(r"\.0+%", "%", first), *others]


def span(target: Target, *ends: float) -> str:
    """A range, or one value if its ends are equal.

    >>> span(Target("value", unit="kg"), 3, 8), span(Target("value", unit="$"), 0, 507)
    ('3 to 8 kg', '$0 to $507')
    """
    *low, high = amounts(target, *dict.fromkeys(ends))
    return " to ".join([*(text.removesuffix(f" {target.output_unit}") for text in low), high])


def observed(target: Target, value: Any, *, bare: bool = False) -> str:
    """An outcome: a number written as the predictions are, or a class in the user's words."""
    if target.output != "value" or pd.isna(value):
        return value_text(value)
    return amount(target, float(value), bare=bare)


def difference(target: Target, value: float, *, bare: bool = False) -> str:
    """A change or a residual, with its sign. A `bare` one lacks the outcome's unit."""
    if not target.is_probability:
        unit = target.output_unit
        text = (money if unit in CURRENCY_SIGNS else number)(value, signed=True)
        return text if bare else with_unit(text, unit)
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


def size(target: Target, value: float, *, bare: bool = False) -> str:
    """How large a difference is, whatever its sign."""
    return difference(target, abs(value), bare=bare).removeprefix("+")
