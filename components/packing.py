"""A figure in few bytes: each array once, without repeats or unseen digits. assets/unpack.js restores it."""

import base64
import re
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

from paribus.explain_core.plots.style import Spec
from paribus.explain_core.utils.arrays import Floats

#: Shorter arrays stay in their traces as they are.
_MIN_LENGTH = 16
_MIN_BINARY_LENGTH = 64
#: A d3 format with a fixed number of decimals, such as ",.2f" or ".1%".
_FIXED_FORMAT = re.compile(r",?\.(\d+)([f%])")


def packed(figure: Spec) -> Spec:
    """Long arrays move to the figure's `arrays`, and a trace says which one it has and how it repeats."""
    arrays: dict[bytes, tuple[int, Any]] = {}

    def pack(trace: Spec, key: str) -> Any:
        values = trace[key]
        is_array = isinstance(values, np.ndarray)
        if not (is_array or isinstance(values, list)) or len(values) < _MIN_LENGTH:
            return values.tolist() if is_array else values
        values, repeats = _without_repeats(values) if is_array and values.ndim == 1 else (values, {})
        binary = _numbers(values, trace.get(f"{key}hoverformat")) if is_array and key in ("x", "y") else None
        sent = binary or (values.tolist() if is_array else values)
        text = orjson.dumps(sent, option=orjson.OPT_SERIALIZE_NUMPY)
        return {"array": arrays.setdefault(text, (len(arrays), sent))[0]} | repeats

    data = [{key: pack(trace, key) for key in trace} for trace in figure["data"]]
    return figure | {"data": data, "arrays": [sent for _, sent in arrays.values()]}


def _without_repeats(values: NDArray[Any]) -> tuple[NDArray[Any], dict[str, int]]:
    """Undoes `np.repeat`, as "each", or `np.tile`, as "times"."""
    like_first = np.asarray(values == values[0])
    run = int(np.argmin(np.append(like_first, False)))
    if run > 1 and len(values) % run == 0 and (values.reshape(-1, run) == values[::run, None]).all():
        return values[::run], {"each": run}
    for period in np.flatnonzero(like_first)[1:4].tolist():
        if len(values) % period == 0 and (values.reshape(-1, period) == values[:period]).all():
            return values[:period], {"times": len(values) // period}
    return values, {}


def _numbers(values: NDArray[Any], hover_format: str | None) -> Spec | None:
    """In binary, which is far quicker to write and read than JSON. None unless they are many floats."""
    if values.ndim > 1 or values.dtype.kind != "f" or len(values) < _MIN_BINARY_LENGTH:
        return None
    if fixed := _FIXED_FORMAT.fullmatch(hover_format or ""):
        scale = 10 ** (int(fixed[1]) + 2 * (fixed[2] == "%"))
        if np.fmax.reduce(np.abs(values)) < 2**29 / scale:
            return _steps(np.rint(values * scale)) | {"scale": float(scale)}
    return _binary(values, "f4" if _fits_32_bits(values) else "f8")


def _steps(whole: Floats) -> Spec:
    """The differences between whole numbers. Along a curve most are 0 or alike, so they compress well."""
    known = ~np.isnan(whole)
    steps = np.diff(whole[known], prepend=0)
    dtype = "i2" if np.abs(steps).max() < 2**15 else "i4"
    missing = int(np.iinfo(dtype).min)
    codes = np.full(len(whole), missing)
    codes[known] = steps
    return _binary(codes, dtype) | {"missing": missing}


def _binary(values: NDArray[Any], dtype: str) -> Spec:
    return {"dtype": dtype, "bdata": base64.b64encode(values.astype("<" + dtype).tobytes()).decode()}


def _fits_32_bits(numbers: Floats) -> bool:
    """Whether the seven digits that are left still place each point well within a pixel."""
    low, high = float(np.fmin.reduce(numbers)), float(np.fmax.reduce(numbers))
    return 1e-30 < max(abs(low), abs(high)) < min(100 * (high - low), 1e30)
