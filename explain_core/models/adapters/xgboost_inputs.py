"""What an XGBoost model recorded about its columns and their levels."""

import json
from collections.abc import Mapping
from typing import Any

import pandas as pd

from paribus.explain_core.models.recorded import NUMBER, Recorded
from paribus.explain_core.utils.errors import ParibusError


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
