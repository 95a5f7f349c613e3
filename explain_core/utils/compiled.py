"""Compiles a numba kernel, with a cache on disk that may be damaged or read-only."""

from collections.abc import Callable
from typing import Any

import numba


def compiled(function: Callable[..., Any], signature: Any, **options: Any) -> Callable[..., Any]:
    """`function` as machine code that releases the GIL. `options` go to `numba.njit`."""

    def build(cache: bool) -> Callable[..., Any]:
        kernel: Callable[..., Any] = numba.njit(signature, nogil=True, cache=cache, **options)(function)
        return kernel

    try:
        return build(cache=True)
    except Exception:
        # A damaged file raises whatever pickle or LLVM makes of it.
        try:
            # With nothing compiled yet, this only empties the cache's index.
            numba.njit(cache=True)(function).recompile()
            return build(cache=True)
        except (RuntimeError, OSError):
            # Neither the install folder nor the user's cache folder can be written to.
            return build(cache=False)
