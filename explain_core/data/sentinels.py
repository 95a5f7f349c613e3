"""Numbers such as -999 that probably stand for a missing value."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

_CODE = re.compile(r"-?(9+[789]|8{3,}|7{3,})(\.9+)?|-9|-[1-9]0{2,}")


def sentinel_values(values: NDArray[Any]) -> Iterator[str]:
    """The extremes that are customary codes and lie far from all other values, as text.

    >>> list(sentinel_values(np.array([31, -999, 45, 52])))
    ['-999']
    """
    for code in {np.fmin.reduce(values), np.fmax.reduce(values)}:
        if _CODE.fullmatch(text := str(code).removesuffix(".0")) and len(rest := values[values != code]):
            low, high = float(np.fmin.reduce(rest)), float(np.fmax.reduce(rest))
            if high > low and (max(low - code, code - high) > high - low or (code < -9 and low >= 0)):
                yield text
