"""Hand each family of models to treelite, and say how it reads its input.

treelite does not cover everything that these libraries can fit, so some models go to it as an
equivalent copy. The user's model is never changed.
"""

import json
import re
from copy import copy
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
import treelite

from paribus.explain_core.models.sklearn_internals import (
    histogram_levels,
    takes_missing_values,
    without_encoder,
)
from paribus.explain_core.models.trees.anatomy import UnsupportedError
from paribus.explain_core.models.trees.catboost import import_catboost
from paribus.explain_core.models.trees.ensemble import Ensemble
from paribus.explain_core.models.trees.input_format import InputFormat

Imported = tuple[Ensemble, InputFormat]


def import_trees(estimator: Any, family: str, table: Any) -> Imported:
    """`table` is a sample of what the estimator is handed."""
    if family == "catboost":
        return import_catboost(estimator, table)
    if family == "xgboost":
        return _xgboost(estimator, _categories(table))
    if family == "lightgbm":
        return _lightgbm(estimator, table)
    return {"tree": _tree, "forest": _forest, "boosting": _boosting, "histogram": _histogram}[family](
        estimator
    )


def _categories(table: Any) -> dict[int, pd.Index]:
    dtypes: Any = table.dtypes if isinstance(table, pd.DataFrame) else []
    return {at: dtype.categories for at, dtype in enumerate(dtypes) if isinstance(dtype, pd.CategoricalDtype)}


def _from_sklearn(estimator: Any, **changes: Any) -> Ensemble:
    estimator = copy(estimator)
    vars(estimator).update(changes)
    return Ensemble.from_treelite(treelite.sklearn.import_model(estimator))


def _tree(tree: Any) -> Imported:
    from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

    forest = RandomForestClassifier() if hasattr(tree, "classes_") else RandomForestRegressor()
    vars(forest).update(vars(tree), estimators_=[tree])
    return _forest(forest)


def _forest(forest: Any) -> Imported:
    takes_missing = takes_missing_values(forest.estimators_[0])
    ensemble = _from_sklearn(forest, n_estimators=len(forest.estimators_))
    return ensemble, InputFormat(single_precision=True, takes_missing=takes_missing)


def _boosting(booster: Any) -> Imported:
    # Early stopping leaves fewer trees than were asked for, and treelite would read past their end.
    ensemble = _from_sklearn(booster, n_estimators=len(booster.estimators_))
    if booster.loss == "exponential":
        ensemble = replace(ensemble, slope=2.0)
    return ensemble, InputFormat(single_precision=True, takes_missing=False)


def _histogram(booster: Any) -> Imported:
    ensemble = _from_sklearn(without_encoder(booster))
    if booster.is_categorical_ is None:
        return ensemble, InputFormat()
    # The trees were grown on ordinal codes, with the categorical features moved to the front.
    order = np.argsort(~booster.is_categorical_, kind="stable")
    ensemble.nodes.splits["feature"] = order[ensemble.nodes.splits["feature"]]
    known = histogram_levels(booster)
    if any(level is None for levels in known.values() for level in levels):
        raise UnsupportedError("None is a level to scikit-learn, but a missing value to pandas")
    levels = {at: pd.Index(found).dropna().infer_objects() for at, found in known.items()}
    return ensemble, InputFormat(levels=levels)


def _xgboost(estimator: Any, categories: dict[int, pd.Index]) -> Imported:
    booster, marker = estimator, np.nan
    if hasattr(estimator, "get_booster"):
        booster, marker = estimator.get_booster(), float(np.float32(estimator.missing))
        # The wrappers stop at the best iteration. A native booster uses every tree.
        if hasattr(booster, "best_iteration"):
            booster = booster[: booster.best_iteration + 1]
    levels = categories
    if categories or "c" in (booster.feature_types or ()):
        # From version 3.1, XGBoost recodes categories by names that it stores, and treelite refuses those.
        document = json.loads(booster.save_raw("json"))
        trees = document["learner"]["gradient_booster"]
        if stored := trees.get("gbtree", trees)["model"].pop("cats", {}).get("enc"):
            levels = {at: _xgboost_levels(stored[at], given) for at, given in categories.items()}
        model = treelite.frontend.from_xgboost_json(json.dumps(document))
    else:
        model = treelite.frontend.from_xgboost(booster)
    input_format = InputFormat(
        single_precision=True, missing_marker=marker, sparse_filler=np.nan, by_dtype=True
    )
    return Ensemble.from_treelite(model), replace(input_format, levels=levels, declared=categories)


def _xgboost_levels(stored: dict[str, Any], given: pd.Index) -> pd.Index:
    if "offsets" not in stored:
        numbers: list[int] = stored["values"]
        return pd.Index(numbers)
    text = bytes(byte % 256 for byte in stored["values"])
    # XGBoost 3.2 cuts the bytes at offsets counted in characters, which garbles names that are not ASCII.
    cuts = [[0, *np.cumsum(list(map(len, names)))] for names in (given, map(str.encode, given))]
    if stored["offsets"] in cuts and "".join(given).encode().startswith(text):
        return given
    return pd.Index([text[begin:end].decode("ascii") for begin, end in pairwise(stored["offsets"])])


# The bits of LightGBM's decision types.
_BY_CATEGORY, _ZERO_IS_MISSING, _NAN_IS_MISSING = 1, 4, 8
_DECISIONS = re.compile(r"(?<=\ndecision_type=).*")


def _lightgbm(estimator: Any, table: Any) -> Imported:
    booster, categories = getattr(estimator, "booster_", estimator), _categories(table)
    text = booster.model_to_string()
    if "\nis_linear=1" in text or getattr(estimator, "_other_params", {}).get("pred_early_stop"):
        raise UnsupportedError("linear trees, or predictions that stop early")
    known = map(pd.Index, booster.pandas_categorical or [])
    levels = dict(zip(categories, known, strict=True)) if categories else {}
    input_format = InputFormat(zero_below=float(np.float32(1e-35)), by_dtype=True, levels=levels)

    decisions = {int(code) for code in set(" ".join(_DECISIONS.findall(text)).split())}
    missing = {code & (_ZERO_IS_MISSING | _NAN_IS_MISSING) for code in decisions if not code & _BY_CATEGORY}
    if _ZERO_IS_MISSING in missing:
        if _NAN_IS_MISSING in missing:
            raise UnsupportedError("zero is missing at some splits only")
        # treelite keeps the side that missing values take only at splits where NaN is the missing value.
        booster = type(booster)(model_str=_DECISIONS.sub(_nan_for_zero, re.sub(r"tree_sizes=.*\n", "", text)))
        input_format = replace(input_format, missing_marker=0.0, marker_is_a_level=True)
    ensemble = Ensemble.from_treelite(treelite.frontend.from_lightgbm(booster))
    # LightGBM reads an array that isn't of floats in single precision, unless its wrapper converts objects.
    kind = "f" if isinstance(table, pd.DataFrame) else table.dtype.kind
    large = np.abs(ensemble.nodes.splits["threshold"]).max(initial=0) >= 2**24
    if (kind in "iu" and large) or (kind == "O" and not hasattr(estimator, "booster_")):
        raise UnsupportedError("an array whose precision depends on its dtype")
    return ensemble, input_format


def _nan_for_zero(line: re.Match[str]) -> str:
    swap = _ZERO_IS_MISSING | _NAN_IS_MISSING
    codes = map(int, line[0].split())
    return " ".join(str(code ^ swap if code & _ZERO_IS_MISSING else code) for code in codes)
