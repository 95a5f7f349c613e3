"""Names for the array types that the core passes around, and two operations that numpy lacks."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Positions: TypeAlias = NDArray[np.integer[Any]]
Mask: TypeAlias = NDArray[np.bool_]
Objects: TypeAlias = NDArray[Any]


def magnitude(values: Floats) -> float:
    """The largest absolute value, or 1 if all are 0. Divided by it, values can be squared without overflow.

    >>> magnitude(np.array([1e200, -3e200])), magnitude(np.zeros(2))
    (3e+200, 1.0)
    """
    return float(np.abs(values).max()) or 1.0


def same(codes: Floats, others: Floats | float) -> Mask:
    """As `==`, but two missing values are equal.

    >>> same(np.array([1.0, np.nan]), np.nan).tolist()
    [False, True]
    """
    equal: Mask = (codes == others) | (np.isnan(codes) & np.isnan(others))
    return equal
