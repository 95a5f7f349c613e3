"""Filters as people type them over a column of the table of rows."""

import re

import numpy as np
import pandas as pd

from paribus.explain_core.data.columns import CategoryColumn, Column
from paribus.explain_core.utils.arrays import Mask
from paribus.explain_core.utils.formatting import MISSING, exact_text, ungrouped

_PERIOD = re.compile(r"\d{4}(-\d\d){0,2}")


def matching(column: Column, text: str, in_percent: bool = False) -> Mask:
    """The rows that a filter keeps: a level or part of one, `30`, `>30`, `20..30`, or `(missing)`."""
    text, codes = text.strip(), column.codes
    if text == MISSING:
        return np.isnan(codes)
    if isinstance(column, CategoryColumn):
        return _levels_like(column, text.casefold())
    if ".." in text:
        ends = [
            _span(column, end, in_percent) if end.strip() else (-np.inf, np.inf)
            for end in text.split("..", 1)
        ]
        return (codes >= ends[0][0]) & (codes <= ends[1][1])
    typed = text.lstrip("<>=")
    first, last = _span(column, typed, in_percent)
    match text.removesuffix(typed):
        case ">":
            return codes > last
        case ">=" | "=>":
            return codes >= first
        case "<":
            return codes < first
        case "<=" | "=<":
            return codes <= last
    inside = (codes >= first) & (codes <= last)
    if inside.any() or column.kind != "number":
        return inside
    # The table shows rounded numbers, and people type what they see.
    digits = re.sub(r"[^\d.]", "", typed)
    unit = 10.0 ** -len(digits.partition(".")[2]) * (abs(first) / float(digits) if first else 1)
    return np.isclose(codes, first, rtol=0, atol=unit / 2)


def _levels_like(column: CategoryColumn, text: str) -> Mask:
    spellings = pd.Series([exact_text(level).strip().casefold() for level in column.levels], dtype=object)
    # A whole level wins over a part of one, or "male" would keep "female" too.
    exact = spellings == text
    found = exact if exact.any() else spellings.str.contains(text, regex=False)
    return np.isin(column.codes, np.flatnonzero(found))


def _span(column: Column, text: str, in_percent: bool) -> tuple[float, float]:
    """The first and last code that a typed value stands for. A year, month or day means all of it."""
    text = text.strip()
    if column.kind == "date" and _PERIOD.fullmatch(text):
        start = _code(column, text)
        period = pd.Period(text)
        return start, start + (period.end_time - period.start_time).days + 1 - 1e-9
    bare = re.sub(r"\s*(%|pts)$", "", text) if in_percent else text
    code = _code(column, ungrouped(bare))
    if in_percent and (bare != text or abs(code) > 1):
        code /= 100
    return code, code


def _code(column: Column, text: str) -> float:
    return float(column.encode(column.conform(pd.Series([column.parse(text)], dtype=object)))[0])
