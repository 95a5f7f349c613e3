"""A booster doesn't keep `missing=-999`, nor that a sparse matrix left its zeros out.

Its trees show it in two ways: which side they send missing values to, and how many rows reached each leaf.
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from paribus.explain_core.models.adapters.xgboost_inputs import trees_of
from paribus.explain_core.utils.arrays import Floats
from paribus.explain_core.utils.errors import ParibusError

_MAX_ROWS, _MAX_CODES, _MAX_ROUNDS = 2000, 5, 100
# Only in the first rounds is a leaf's weight close to its number of rows.
_COUNTED_ROUNDS = 10
# A clearly better match with the leaves' sizes: in deviance, and as a share of it.
_MIN_GAIN, _MIN_SHARE = 50.0, 0.2

Trees = list[dict[str, Any]]


def refuse_lost_missing_code(booster: Any, rows: pd.DataFrame, matrix: Callable[..., Any]) -> None:
    """Refuse a number that stood for missing in fitting. `matrix(rows, missing)` gives a DMatrix."""
    rows = rows.iloc[:: 1 + len(rows) // _MAX_ROWS]
    complete = {
        at: column.to_numpy(float)
        for at, (_, column) in enumerate(rows.items())
        if column.dtype.kind in "biuf" and not column.hasnans
    }
    if not (codes := _likely_codes(complete)) or not (trees := trees_of(booster, _MAX_ROUNDS)):
        return
    first = booster[: min(_COUNTED_ROUNDS, booster.num_boosted_rounds())]
    splits = _splits(trees)

    def deviance(missing: float) -> float:
        leaves = first.predict(matrix(rows, missing), pred_leaf=True).astype(int).reshape(len(rows), -1)
        return sum(map(_deviance, trees, leaves.T))

    for code in codes:
        columns = [
            (values[values != code], splits[splits["column"] == at])
            for at, values in complete.items()
            if (values == code).any() and (values != code).any()
        ]
        # Without missing values to learn from, all splits of a column send them the same way.
        both_ways = [others for others, own in columns if len(set(own["left"])) > 1]
        # A threshold beyond all values splits off only the missing ones.
        beyond = any(
            ((own["threshold"] > v.max()) | (own["threshold"] < v.min())).any() for v, own in columns
        )
        if not (both_ways or beyond or any(own["left"].any() for _, own in columns)):
            continue
        as_number = deviance(np.nan)
        gain, clearly = as_number - deviance(code), max(_MIN_GAIN, _MIN_SHARE * as_number)
        if any(_stands_apart(code, others) for others in both_ways):
            needed = -clearly
        else:
            needed = _MIN_GAIN if both_ways else clearly
        if gain > needed:
            raise _lost(code)


def _lost(code: float) -> ParibusError:
    cause, remedy = (", as in a sparse matrix", ", or pass the sparse matrix") if code == 0 else ("", "")
    return ParibusError(
        f"XGBoost seems to have been fitted with {code:g} as a missing value{cause}, but the model doesn't "
        f"record that. Make {code:g} a missing value in the data{remedy}. If it is a real value, pass a "
        "predict_function."
    )


def _likely_codes(columns: Mapping[int, Floats]) -> list[float]:
    """Zero, and whole numbers that repeat at either end of a column and are negative or all nines."""
    ends = {
        float(end)
        for values in columns.values()
        for end in (values.min(), values.max())
        if end % 1 == 0 and (end < 0 or set(f"{end:.0f}") == {"9"}) and (values == end).sum() > 1
    }
    zero = [0.0] if any((values == 0).any() for values in columns.values()) else []
    return [*sorted(ends, key=abs, reverse=True)[:_MAX_CODES], *zero]


def _stands_apart(code: float, others: Floats) -> bool:
    """Whether it is the only negative value, or further from the others than they are from each other."""
    distance = max(others.min() - code, code - others.max())
    return bool(code < 0 <= others.min() or (abs(code) >= 99 and distance > np.ptp(others)))


def _splits(trees: Trees) -> Any:
    """The column and threshold of each split, and whether it sends missing values left."""
    names = ("left_children", "split_indices", "split_conditions", "default_left")
    children, *fields = (np.concatenate([tree[name] for tree in trees]) for name in names)
    layout = [(name, one.dtype) for name, one in zip(("column", "threshold", "left"), fields, strict=True)]
    return np.rec.fromarrays(fields, np.dtype(layout))[children >= 0]


def _deviance(tree: Mapping[str, Any], leaves: Any) -> float:
    """How far the rows' shares of the leaves are from those in fitting."""
    reached, counts = np.unique(leaves, return_counts=True)
    weights = np.maximum(tree["sum_hessian"], 1e-12)
    return float(2 * counts @ np.log(counts / len(leaves) / (weights[reached] / weights[0])))
