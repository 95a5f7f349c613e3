"""What an XGBoost model recorded of its columns, and what only its trees show of them."""

import json
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from paribus.explain_core.models.recorded import NUMBER, Recorded
from paribus.explain_core.utils.errors import ParibusError

_MAX_TREES, _MAX_ROWS, _MAX_CODES = 10, 2000, 5
# How much better a code must explain the leaves' sizes: in deviance, and as a share of it.
_MIN_GAIN, _MIN_SHARE = 50.0, 0.2


def trees_of(booster: Any, rounds: int | None = None) -> list[dict[str, Any]]:
    """The trees of the first rounds, in XGBoost's JSON format. A linear booster has none."""
    if '"name":"gblinear"' in booster.save_config() or not booster.num_boosted_rounds():
        return []
    part = booster if rounds is None else booster[: min(rounds, booster.num_boosted_rounds())]
    model = json.loads(part.save_raw("json"))["learner"]["gradient_booster"]
    return list(model.get("gbtree", model)["model"]["trees"])


def stored_levels(booster: Any) -> dict[int, Any]:
    """An Arrow array for each category column. XGBoost has recorded them since version 3.1."""
    if "c" not in (booster.feature_types or ()) or not hasattr(booster, "get_categories"):
        return {}
    columns = booster.get_categories(export_to_arrow=True).to_arrow()
    return {at: levels for at, (_, levels) in enumerate(columns) if levels is not None}


def records_of(booster: Any, levels: Mapping[int, Any]) -> dict[int, Recorded]:
    types = booster.feature_types or ["float"] * booster.num_features()
    return {at: Recorded("levels") if kind == "c" else NUMBER for at, kind in enumerate(types)} | {
        at: Recorded.of_levels(kept.to_pylist(), "category")
        for at, kept in levels.items()
        if kept.type != "string" or b"".join(_pieces(kept)).isascii()
    }


def record_from_table(booster: Any, at: int, column: pd.Series, kept: Any) -> Recorded:
    """Where XGBoost kept only a category's codes, or garbled its levels, the table must show them."""
    if column.dtype.kind != "O" and (booster.feature_names is None or _are_codes(booster, at, column)):
        return Recorded("levels")
    levels = column.astype("category").cat.categories.tolist()
    if not (_garbles_to(levels, kept) if kept else isinstance(column.dtype, pd.CategoricalDtype)):
        raise ParibusError(
            f"XGBoost was fitted on {column.name!r} as a category, but did not record all its "
            "levels. Give the column the category dtype that it was fitted on."
        )
    return Recorded.of_levels(levels, "category")


def _are_codes(booster: Any, at: int, column: pd.Series) -> bool:
    """Whether these numbers are the codes that the trees split on, rather than the names of the levels."""
    used: set[int] = set()
    for tree in trees_of(booster):
        splits = zip(
            tree["categories_nodes"], tree["categories_segments"], tree["categories_sizes"], strict=True
        )
        for node, start, size in splits:
            if tree["split_indices"][node] == at:
                used.update(tree["categories"][start : start + size])
    values = set(column.dropna().unique().tolist())
    # The code of a level is its position, so the largest code falls short of the largest level.
    return not used or values == set(range(len(values))) or max(used) >= max(values)


def _pieces(kept: Any) -> list[bytes]:
    return list(kept.cast("binary").to_pylist())


def _garbles_to(levels: list[Any], kept: Any) -> bool:
    """XGBoost 3.2 counts characters where it should count bytes, and so cuts text beyond ASCII wrongly."""
    pieces, words = _pieces(kept), [str(level) for level in levels]
    if pieces == [word.encode() for word in words]:
        return True
    same_cuts = list(map(len, pieces)) == list(map(len, words))
    return same_cuts and "".join(words).encode().startswith(b"".join(pieces))


def refuse_lost_missing_code(booster: Any, rows: pd.DataFrame, matrix: Callable[..., Any]) -> None:
    """A booster doesn't keep `missing=-999`, nor that a sparse matrix left its zeros out.

    It does keep how many rows reached each leaf. Refuse rows that only match that with the code as missing.
    `matrix(rows, missing)` gives a DMatrix.
    """
    rows = rows.iloc[:: 1 + len(rows) // _MAX_ROWS]
    numbers = {
        at: column.dropna().to_numpy(float)
        for at, (_, column) in enumerate(rows.items())
        if column.dtype.kind in "iuf"
    }
    codes = _likely_codes(numbers)
    if not codes or not (trees := trees_of(booster, _MAX_TREES)):
        return
    first = booster[: min(_MAX_TREES, booster.num_boosted_rounds())]

    def deviance(missing: float) -> float:
        leaves = first.predict(matrix(rows, missing), pred_leaf=True).astype(int).reshape(len(rows), -1)
        return sum(map(_deviance, trees, leaves.T))

    for code in (code for code in codes if any(_saw_missing_values(trees, numbers, code))):
        as_number = deviance(np.nan)
        if as_number - deviance(code) > max(_MIN_GAIN, _MIN_SHARE * as_number):
            sparse = ", as in a sparse matrix" if code == 0 else ""
            raise ParibusError(
                f"XGBoost seems to have been fitted with {code:g} as a missing value{sparse}, but the model "
                f"doesn't record that. Make {code:g} a missing value in the data"
                f"{', or pass the sparse matrix' if sparse else ''}. "
                "If it is a real value, pass a predict_function."
            )


def _likely_codes(numbers: Mapping[int, Any]) -> list[float]:
    """Zero, and whole numbers that repeat at either end of a column and are negative or all nines."""
    ends = [
        float(end)
        for values in numbers.values()
        for end in ((values.min(), values.max()) if len(values) else ())
        if end % 1 == 0 and (end < 0 or set(f"{end:.0f}") == {"9"}) and (values == end).sum() > 1
    ]
    zero = [0.0] if any((values == 0).any() for values in numbers.values()) else []
    return [*sorted(set(ends), key=abs, reverse=True)[:_MAX_CODES], *zero]


def _saw_missing_values(
    trees: list[dict[str, Any]], numbers: Mapping[int, Any], code: float
) -> Iterator[bool]:
    """For each split of a column with the code: whether it sends NaN left, or splits off only NaN."""
    others = {at: values[values != code] for at, values in numbers.items() if (values == code).any()}
    ranges = {at: (values.min(), values.max()) for at, values in others.items() if len(values)}
    for tree in trees:
        fields = (
            tree[name] for name in ("left_children", "split_indices", "split_conditions", "default_left")
        )
        for child, at, threshold, goes_left in zip(*fields, strict=True):
            if child >= 0 and at in ranges:
                yield bool(
                    goes_left or not ranges[at][0] <= threshold <= ranges[at][1] + 1e-6 * abs(threshold)
                )


def _deviance(tree: Mapping[str, Any], leaves: Any) -> float:
    """How far the rows' shares of the leaves are from those in fitting."""
    reached, counts = np.unique(leaves, return_counts=True)
    weights = np.maximum(tree["sum_hessian"], 1e-12)
    return float(2 * counts @ np.log(counts / len(leaves) / (weights[reached] / weights[0])))
