"""What the kernels share. numba's cache does not notice edits to this file: touch the kernels too."""

from typing import Any

import numba
import numpy as np

# Inlining by LLVM compiles in half the time of numba's own.
inlined = numba.njit(forceinline=True, no_cpython_wrapper=True)


@inlined  # type: ignore[untyped-decorator]
def side_of(node: Any, listed: Any, value: float) -> Any:
    """0 for left and 1 for right."""
    if np.isnan(value):
        return np.uint64(node.missing_side)
    if node.categorical:
        start = np.int64(node.threshold)
        if value < 0 or value >= listed[start]:
            return np.uint64(1)
        level = np.int64(value)
        return np.uint64(1 - (listed[start + 1 + (level >> 5)] >> (level & 31) & 1))
    return np.uint64(value > node.threshold)


def read_only(dtype: Any, dimensions: int = 1) -> Any:
    return numba.types.Array(numba.from_dtype(np.dtype(dtype)), dimensions, "C", readonly=True)
