"""Numbers and values as people read them."""

import math
import re
from typing import Any

import numpy as np
import pandas as pd

MISSING = "(missing)"


def number(value: float, *, signed: bool = False, digits: int = 3) -> str:
    """About `digits` significant digits, with whole parts kept whole.

    >>> number(0.24617), number(4214.08), number(-0.5), number(12, signed=True), number(3e-7)
    ('0.246', '4,214', '−0.5', '+12', '3e−07')
    """
    if math.isnan(value):
        return "n/a"
    whole = 10 ** (digits - 1) <= abs(value) < 1e15
    text = format(value + 0.0, ("+" if signed and value else "") + (",.0f" if whole else f".{digits}g"))
    return text.replace("-", "−")


def p_value(value: float) -> str:
    """
    >>> p_value(0.0312), p_value(4e-10)
    ('p = 0.031', 'p < 0.001')
    """
    return "p < 0.001" if value < 0.001 else f"p = {number(value, digits=2)}"


def exact_text(value: Any) -> str:
    """A table's value as it would be typed, with nothing lost. A gap is the empty text.

    >>> exact_text(47.0), exact_text(pd.Timestamp("2020-03-01")), exact_text(None)
    ('47', '2020-03-01', '')
    """
    if pd.isna(value):
        return ""
    if isinstance(value, pd.Timestamp) and value == value.normalize():
        return value.date().isoformat()
    return str(value).removesuffix(".0") if isinstance(value, float | np.floating) else str(value)


def value_text(value: Any, digits: int = 5) -> str:
    """A table's value for a label or a sentence.

    >>> value_text(0.1666666667), value_text(1976), value_text(float("nan"))
    ('0.16667', '1976', '(missing)')
    """
    if pd.isna(value):
        return MISSING
    if isinstance(value, float | np.floating):
        return (
            f"{value:.{digits}g}"
            if abs(float(value)) < 10 ** (digits - 1)
            else exact_text(round(float(value), 1))
        )
    return exact_text(value)


def ungrouped(text: str) -> str:
    """A typed number without the commas that `number` writes between thousands.

    >>> ungrouped("200,000"), ungrouped("0,125"), ungrouped("1,5")
    ('200000', '0,125', '1,5')
    """
    return text.replace(",", "") if re.fullmatch(r"[-−+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?", text) else text


def count(amount: int, noun: str) -> str:
    """
    >>> count(1, "row"), count(2207, "row")
    ('1 row', '2,207 rows')
    """
    return f"{amount:,} {noun}{'' if amount == 1 else 's'}"
