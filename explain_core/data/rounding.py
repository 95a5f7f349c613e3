"""Round values of a column: the ones that a person would pick."""

import math
from collections.abc import Iterator

import numpy as np

from paribus.explain_core.data.columns import Column


def round_values(column: Column, low: float, high: float) -> Iterator[float]:
    """Codes from `low` to `high`, in either order, roundest first. Of equally round ones, the first."""
    sign = 1 if low <= high else -1
    candidates = _decimals(low, high, sign) if column.kind == "number" else _times(column, low, sign)
    return (code for code in candidates if sign * low <= sign * code <= sign * high)


def round_cut(column: Column, low: float, high: float) -> float:
    """The roundest code above `low` and up to `high`, at which a new bin can start."""
    return next((code for code in round_values(column, high, low) if code > low), high)


def _decimals(start: float, end: float, sign: int) -> Iterator[float]:
    top = math.ceil(math.log10(max(abs(start), abs(end), 1e-290)))
    for power in range(top, top - 15, -1):
        for step in (10.0**power, 10.0**power / 2):
            # Dividing leaves noise in the last digit, which must not count as being past a multiple.
            multiple = sign * math.ceil(sign * start / step - 1e-9)
            yield round(multiple * step, 1 - power) + 0.0


def _times(column: Column, start: float, sign: int) -> Iterator[float]:
    if column.kind == "date":
        for unit in "YM":
            period = np.datetime64(math.floor(start), "D").astype(f"datetime64[{unit}]")
            starts = period + np.arange(2).astype(f"timedelta64[{unit}]")
            yield from starts.astype("datetime64[D]").astype(float).tolist()
    for per_day in (1, 24, 1440, 86_400, 86_400_000):
        yield sign * math.ceil(sign * start * per_day) / per_day


def round_step(least: float) -> float:
    """The smallest round step of an axis that is at least this large.

    >>> round_step(0.07), round_step(230)
    (0.1, 250.0)
    """
    power = 10.0 ** math.floor(math.log10(least))
    return next(size * power for size in (1, 2, 2.5, 5, 10) if size * power >= least)
