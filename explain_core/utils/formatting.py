"""Numbers and values as people read them."""

import math
import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_float, is_integer

MISSING = "(missing)"
#: Numbers that agree in this many further digits differ only by floating-point noise.
_MAX_EXTRA_DIGITS = 11
_FLOATS = (float, np.floating)
CURRENCY_SIGNS = ("$", "£", "€", "¥", "₹")


def number(value: float, *, signed: bool = False, digits: int = 3) -> str:
    """About `digits` significant digits, with whole parts kept whole.

    >>> number(0.24617), number(4214.08), number(-0.5), number(12, signed=True), number(3e-7)
    ('0.246', '4,214', '−0.5', '+12', '3e−07')
    """
    if math.isnan(value):
        return "n/a"
    whole = 10 ** (digits - 1) <= abs(value) < 1e15
    text = format(value + 0.0, ("+" if signed and value else "") + (",.0f" if whole else f",.{digits}g"))
    return text.replace("-", "−")


def money(value: float, extra: int = 0, *, signed: bool = False) -> str:
    """Whole from 100 up and with cents below, and `extra` more digits.

    >>> money(126.13), money(126.13, 1), money(-28.8), money(0), money(0.00312)
    ('126', '126.13', '−28.80', '0', '0.00312')
    """
    if not 0.1 <= abs(value) < 1e15:
        return number(value, signed=signed, digits=3 + extra)
    decimals = 2 + extra if abs(value) < 100 else extra + bool(extra)
    text = re.sub(r"(\.\d\d+?)0+$", r"\1", format(value, f"{'+' * signed},.{decimals}f"))
    return text.removesuffix(".00").replace("-", "−")


def percent(share: float, extra: int = 0) -> str:
    """A probability with one decimal, and `extra` more. Only 0 reads 0.0%, and only 1 reads 100.0%.

    >>> percent(0.2753), percent(0.0003), percent(0.99996), percent(1e-9), percent(0)
    ('27.5%', '0.03%', '99.996%', '<0.001%', '0.0%')
    """
    if math.isnan(share):
        return "n/a"
    share = float(share)
    for decimals in range(1 + extra, 4 + extra):
        text = f"{100 * share:z.{decimals}f}"
        if not 0 < share < 1 or 0 < float(text) < 100:
            return re.sub(r"(\.\d+?)0+$", r"\1", text).replace("-", "−") + "%"
    return f"<0.{'0' * (decimals - 1)}1%" if share < 0.5 else f">99.{'9' * decimals}%"


def told_apart(
    values: Sequence[float], write: Callable[[float, int], str], *, from_first: bool = False
) -> list[str]:
    """The values, with the fewest extra digits at which unequal ones read differently.

    `write` takes a value and a number of extra digits. All get the same number, which keeps their order.
    With `from_first`, the others need only differ from the first, as from a threshold.

    >>> told_apart([0.5, 0.49996], percent)
    ['50.0%', '49.996%']
    """

    def differences(texts: list[str]) -> int:
        return len(texts) - texts.count(texts[0]) if from_first else len(set(texts))

    possible = differences([write(value, _MAX_EXTRA_DIGITS) for value in values])
    attempts = ([write(value, extra) for value in values] for extra in range(_MAX_EXTRA_DIGITS + 1))
    return next(texts for texts in attempts if differences(texts) >= possible)


def numbers(*values: float, signed: bool = False, digits: int = 3, from_first: bool = False) -> list[str]:
    """As `number`, with enough digits to tell the values apart.

    >>> numbers(0.12341, 0.12349), numbers(1, 2.5)
    (['0.1234', '0.1235'], ['1', '2.5'])
    """
    return told_apart(
        values,
        lambda value, extra: number(value, signed=signed, digits=digits + extra),
        from_first=from_first,
    )


def p_value(value: float) -> str:
    """A p-value for a sentence.

    >>> p_value(0.0312), p_value(4e-10)
    ('p = 0.031', 'p < 0.001')
    """
    return "p < 0.001" if value < 0.001 else f"p = {number(value, digits=2)}"


def exact_text(value: Any) -> str:
    """A table's value as it would be typed, with nothing lost. A missing value is the empty text.

    >>> exact_text(47.0), exact_text(pd.Timestamp("2020-03-01")), exact_text(None)
    ('47', '2020-03-01', '')
    """
    if isinstance(value, _FLOATS):
        return "" if math.isnan(value) else str(value).removesuffix(".0")
    if isinstance(value, pd.Timestamp) and value == value.normalize():
        return value.date().isoformat()
    return "" if pd.isna(value) else str(value)


def value_text(value: Any, digits: int = 5) -> str:
    """A table's value for a label or a sentence.

    >>> value_text(0.1666666667), value_text(1976), value_text(float("nan"))
    ('0.16667', '1976', '(missing)')
    """
    if isinstance(value, _FLOATS) and not math.isnan(value):
        if abs(size := float(value)) < 10 ** (digits - 1):
            return f"{value:.{digits}g}"
        return exact_text(size if round(size, 2) == size else round(size, 1))  # cents are kept
    return MISSING if pd.isna(value) else exact_text(value)


def change_text(before: Any, after: Any, unit: str = "") -> str:
    """The new value exactly, and the old one with enough digits to show which way it went.

    >>> change_text(1 / 3, 2.0), change_text(51.50005, 51.5000499), change_text(None, "a")
    ('0.33333 → 2', '51.5001 → 51.5000499', '(missing) → a')
    """
    old, new = value_text(before), MISSING if pd.isna(after) else exact_text(after)
    if is_float(before) and (is_float(after) or is_integer(after)):
        end = float(exact_text(after) or "nan")
        way = np.sign(float(before) - end)
        texts = (value_text(before, digits) for digits in range(5, 18) if not np.isnan(way))
        old = next((text for text in texts if np.sign(float(text) - end) == way), old)
    return f"{with_unit(old, unit) if unit in CURRENCY_SIGNS else old} → {with_unit(new, unit)}"


def with_unit(text: str, unit: str) -> str:
    """A written number with its unit, if there is one.

    >>> with_unit("61", "m²"), with_unit("−1,200", "$"), with_unit("4.5", "%"), with_unit(MISSING, "kg")
    ('61 m²', '−$1,200', '4.5%', '(missing)')
    >>> with_unit("13748.76", "€")
    '€13,748.76'
    """
    if not unit or text == MISSING:
        return text
    if unit in CURRENCY_SIGNS:
        size = text.lstrip("+-−")
        grouped = re.sub(r"^\d{4,}(?=\.|$)", lambda whole: f"{int(whole[0]):,}", size)
        return text.removesuffix(size) + unit + grouped
    return text + unit if unit == "%" else f"{text} {unit}"


def without_unit(text: str, unit: str) -> str:
    """A typed number without its unit or, if it has none, without a currency sign.

    >>> without_unit("61 m²", "m²"), without_unit("−$1,200", "")
    ('61', '−1,200')
    """
    sign = next((sign for sign in CURRENCY_SIGNS if sign in text), "")
    return text.replace(unit or sign, "", 1).strip()


def ungrouped(text: str) -> str:
    """A typed number without the commas that `number` writes between thousands.

    >>> ungrouped("200,000"), ungrouped("0,125"), ungrouped("1,5")
    ('200000', '0,125', '1,5')
    """
    return text.replace(",", "") if re.fullmatch(r"[-−+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?", text) else text


def joined(texts: Sequence[str], most: int | None = None) -> str:
    """Texts as part of a sentence, in at most `most` parts.

    >>> joined(["a"]), joined(["a", "b", "c"]), joined(["a", "b", "c", "d"], most=3)
    ('a', 'a, b and c', 'a, b and 2 more')
    """
    if most is not None and len(texts) > most:
        texts = [*texts[: most - 1], f"{len(texts) - most + 1:,} more"]
    *first, last = texts
    return f"{', '.join(first)} and {last}" if first else last


def capitalised(text: str) -> str:
    """Unlike `str.capitalize`, it leaves the other letters as they are."""
    return text[:1].upper() + text[1:]


def count(amount: int, noun: str) -> str:
    """A number with its noun, in the singular or the plural.

    >>> count(1, "row"), count(2207, "row")
    ('1 row', '2,207 rows')
    """
    return f"{amount:,} {noun}{'' if amount == 1 else 's'}"
