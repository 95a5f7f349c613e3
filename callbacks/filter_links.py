"""Filters as text for a link: those that a click sets, and those of links in the earlier format."""

import json
import re
from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Any, Literal

import numpy as np
import pandas as pd

from paribus.components.view import NO_FILTERS, Change
from paribus.explain_core.data.columns import Column
from paribus.explain_core.utils.formatting import MISSING, exact_text

_BARE_NUMBER = re.compile(r"(\s*[<>=]*\s*)([-−+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,3})?)\s*")


def rows_where(filters: Mapping[str, str]) -> Change:
    """The change that opens the table of rows with only these filters, given by `RowTable`'s keys."""
    return {"tab": "rows", **NO_FILTERS, **{f"filter:{key}": text for key, text in filters.items()}}


def between(
    column: Column | None,
    low: float,
    high: float,
    *,
    closed: Literal["left", "right", "both"] = "right",
    missing: bool = False,
    percent: bool = False,
) -> str:
    """A filter for the codes from `low` to `high`, which may be infinite. Numbers need no `column`.

    >>> between(None, 20, 30), between(None, 0.2, np.inf, closed="left", missing=True, percent=True)
    ('>20 & <=30', '>=20% | (missing)')
    """
    if column is not None and column.kind in ("date", "duration"):
        text = _between_moments(column, pd.Series(column.codes).between(low, high, closed).to_numpy())
    else:
        ends = ((">" if closed == "right" else ">=", low), ("<" if closed == "left" else "<=", high))
        terms = [sign + _number(end, percent) for sign, end in ends if np.isfinite(end)]
        text = " & ".join(terms) or f"<>{MISSING}"
    return f"{text} | {MISSING}" if missing else text


def _number(value: float, percent: bool) -> str:
    text = exact_text(float(value))
    return f"{Decimal(text).scaleb(2):f}%" if percent else text


def _between_moments(column: Column, inside: np.ndarray) -> str:
    """From the first value inside to the last, since a code may fall between two values of the dtype."""
    if not inside.any():
        return f"{MISSING} & <>{MISSING}"
    codes = np.where(inside, column.codes, np.nan)
    ends = column.values.iloc[[int(np.nanargmin(codes)), int(np.nanargmax(codes))]]
    return "..".join(map(exact_text if column.whole else str, ends))


def one_of(levels: Iterable[Any], *, negated: bool = False) -> str:
    """A filter for exactly these levels, or for all others. None stands for a missing value.

    >>> print(one_of(["a|b", None]), one_of(["a", "b"], negated=True), sep="\\n")
    "a|b" | (missing)
    <>"a" & <>"b" | (missing)
    """
    terms = [MISSING if pd.isna(one) else json.dumps(exact_text(one), ensure_ascii=False) for one in levels]
    if not negated:
        return " | ".join(terms)
    others = " & ".join(f"<>{term}" for term in terms or [MISSING])
    return others if MISSING in terms else f"{others} | {MISSING}"


def fractions_as_percent(text: str) -> str:
    """A `where:` filter on a probability, as a `filter:`. There, a bare number up to 1 was a fraction.

    >>> [fractions_as_percent(text) for text in ("<1", ">40", "0.25..0.5%", "(missing)")]
    ['<100%', '>40', '25%..0.5%', '(missing)']
    """

    def upgraded(end: str) -> str:
        found = _BARE_NUMBER.fullmatch(end)
        if found is None or abs(number := Decimal(found[2].replace("−", "-"))) > 1:
            return end
        return f"{found[1]}{number.scaleb(2):f}%"

    return "..".join(map(upgraded, text.split("..", 1)))
