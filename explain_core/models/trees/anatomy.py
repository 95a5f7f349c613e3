"""Take a model apart: its trees, the steps before them, and the column that each feature comes from.

Classes are recognised by package and exact name. That imports nothing, and leaves out subclasses,
which may predict or transform in ways of their own.
"""

from typing import Any

import numpy as np

from paribus.explain_core.arrays import Positions


class UnsupportedError(Exception):
    """The walk can't vouch for this model or input, so the model's own predict must answer."""


_FAMILIES = {
    f"{stem}{task}": family
    for stem, family in {
        "sklearn.DecisionTree": "tree",
        "sklearn.ExtraTree": "tree",
        "sklearn.RandomForest": "forest",
        "sklearn.ExtraTrees": "forest",
        "sklearn.GradientBoosting": "boosting",
        "sklearn.HistGradientBoosting": "histogram",
        "xgboost.XGB": "xgboost",
        "xgboost.XGBRF": "xgboost",
        "lightgbm.LGBM": "lightgbm",
    }.items()
    for task in ("Classifier", "Regressor")
} | {"xgboost.Booster": "xgboost", "lightgbm.Booster": "lightgbm"}

_SEARCHES = {
    "sklearn.GridSearchCV",
    "sklearn.RandomizedSearchCV",
    "sklearn.HalvingGridSearchCV",
    "sklearn.HalvingRandomSearchCV",
}

_ONE_TO_ONE = {
    "sklearn.Binarizer",
    "sklearn.MaxAbsScaler",
    "sklearn.MinMaxScaler",
    "sklearn.OrdinalEncoder",
    "sklearn.PowerTransformer",
    "sklearn.QuantileTransformer",
    "sklearn.RobustScaler",
    "sklearn.StandardScaler",
}


def _kind(part: object) -> str:
    """The package and name of the class, or nothing if a method was replaced on the instance."""
    if not {"predict", "predict_proba", "transform"}.isdisjoint(getattr(part, "__dict__", ())):
        return ""
    return f"{type(part).__module__.partition('.')[0]}.{type(part).__name__}"


def dissect(model: Any) -> tuple[list[Any], Any, str]:
    """The steps that transform the rows, the estimator after them, and its family."""
    kind = _kind(model)
    if kind in _SEARCHES:
        return dissect(model.best_estimator_)
    if kind == "sklearn.Pipeline":
        *first, last = (step for _, step in model.steps)
        steps, estimator, family = dissect(last)
        return [step for step in first if step not in (None, "passthrough")] + steps, estimator, family
    if kind not in _FAMILIES:
        raise UnsupportedError(f"{type(model).__name__} is not a known tree model")
    return [], model, _FAMILIES[kind]


def trace(steps: list[Any], sources: Positions) -> Positions:
    """Given the source column of each input of the steps, give that of each output."""
    for step in steps:
        sources = _trace_step(step, sources)
    return sources


def _trace_step(step: Any, sources: Positions) -> Positions:
    if step in (None, "passthrough"):
        return sources
    if step == "drop" or not len(sources):
        return sources[:0]
    match _kind(step):
        case "sklearn.Pipeline":
            return trace([inner for _, inner in step.steps], sources)
        case "sklearn.ColumnTransformer":
            inputs = step._transformer_to_input_indices
            parts = [_trace_step(inner, sources[inputs[name]]) for name, inner, _ in step.transformers_]
            return np.concatenate(parts)
        case "sklearn.FeatureUnion":
            return np.concatenate([_trace_step(inner, sources) for _, inner in step.transformer_list])
        case "sklearn.SimpleImputer":
            # A column that was empty at fit has NaN for a statistic, and is dropped.
            kept = step.keep_empty_features | (step.statistics_ == step.statistics_)
            flagged = step.indicator_.features_ if step.add_indicator else []
            return np.concatenate([sources[kept], sources[flagged]])
        case "sklearn.MissingIndicator":
            return np.take(sources, step.features_)
        case _:
            return np.repeat(sources, _widths(step))


def _widths(step: Any) -> Any:
    """How many adjacent outputs a step makes of each input."""
    match kind := _kind(step):
        case _ if kind in _ONE_TO_ONE:
            return 1
        case "sklearn.FunctionTransformer" if step.func is None or _is_elementwise(step.func):
            return 1
        case "sklearn.OneHotEncoder":
            return step._n_features_outs
        case "sklearn.TargetEncoder":
            return len(step.encodings_) // step.n_features_in_
        case "sklearn.KBinsDiscretizer":
            return 1 if step.encode == "ordinal" else step.n_bins_
        case _ if kind and type(step).__module__.startswith("sklearn.feature_selection."):
            return step.get_support().astype(int)
    raise UnsupportedError(f"{type(step).__name__} may mix columns")


def _is_elementwise(function: object) -> bool:
    return isinstance(function, np.ufunc) and function.nin == 1
