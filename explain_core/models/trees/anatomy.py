"""Which models the walk supports, and the column that each feature of their trees comes from.

Classes are recognised by package and exact name. That imports nothing, and leaves out subclasses,
which may predict or transform in ways of their own.
"""

from typing import Any

import numpy as np

from paribus.explain_core.models.pipelines import branches, imputer_outputs, library_of, members, stages
from paribus.explain_core.models.sklearn_internals import one_hot_widths
from paribus.explain_core.utils.arrays import Positions


class UnsupportedError(Exception):
    """The walk can't be sure to reproduce this model or input, so the model's own predict must answer."""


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
        "catboost.CatBoost": "catboost",
    }.items()
    for task in ("Classifier", "Regressor")
} | {"xgboost.Booster": "xgboost", "lightgbm.Booster": "lightgbm", "catboost.CatBoost": "catboost"}

#: These pass on the values and probabilities of the one model inside.
_WRAPPERS = {
    "sklearn.FixedThresholdClassifier",
    "sklearn.TunedThresholdClassifierCV",
    "sklearn.FrozenEstimator",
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


def kind_of(part: object) -> str:
    """The package and name of the class, or nothing if a method was replaced on the instance."""
    if not {"predict", "predict_proba", "transform"}.isdisjoint(getattr(part, "__dict__", ())):
        return ""
    return f"{library_of(part)}.{type(part).__name__}"


def chain(step: Any) -> list[Any]:
    """The steps that do something, in order, with pipelines opened."""
    if kind_of(step) in ("sklearn.Pipeline", "imblearn.Pipeline"):
        return [link for inner in stages(step) for link in chain(inner)]
    return [] if step is None or isinstance(step, str) else [step]


def unwrap(model: Any) -> tuple[list[Any], Any]:
    """The steps that transform the rows, and the estimator after them."""
    *steps, last = chain(model)
    if kind_of(last) not in _WRAPPERS:
        return steps, last
    inner, estimator = unwrap(members(last)[0])
    return steps + inner, estimator


def dissect(model: Any) -> tuple[list[Any], Any, str]:
    """As `unwrap`, with the family of the estimator's trees."""
    steps, estimator = unwrap(model)
    if (kind := kind_of(estimator)) not in _FAMILIES:
        raise UnsupportedError(f"{type(estimator).__name__} is not a known tree model")
    return steps, estimator, _FAMILIES[kind]


def trace(steps: list[Any], sources: Positions) -> Positions:
    """Given the source column of each input of the steps, give that of each output."""
    for step in steps:
        sources = _trace_step(step, sources)
    return sources


def _trace_step(step: Any, sources: Positions) -> Positions:
    match kind_of(step):
        case "sklearn.ColumnTransformer" | "sklearn.FeatureUnion":
            used = branches(step, len(sources))
            return np.concatenate([trace(chain(branch.step), sources[branch.inputs]) for branch in used])
        case "sklearn.SimpleImputer":
            return np.take(sources, np.concatenate(imputer_outputs(step)))
        case "sklearn.MissingIndicator":
            return np.asarray(sources[step.features_])
        case _:
            return np.repeat(sources, _widths(step))


def _widths(step: Any) -> Any:
    """How many adjacent outputs a step makes of each input."""
    match kind := kind_of(step):
        case _ if kind in _ONE_TO_ONE:
            return 1
        case "sklearn.FunctionTransformer" if step.func is None or _is_elementwise(step.func):
            return 1
        case "sklearn.OneHotEncoder":
            return one_hot_widths(step)
        case "sklearn.TargetEncoder":
            return len(step.encodings_) // step.n_features_in_
        case "sklearn.SplineTransformer":
            return step.n_features_out_ // step.n_features_in_
        case "sklearn.KBinsDiscretizer":
            return 1 if step.encode == "ordinal" else step.n_bins_
        case _ if kind and type(step).__module__.startswith("sklearn.feature_selection."):
            return step.get_support().astype(int)
    raise UnsupportedError(f"{type(step).__name__} may mix columns")


def _is_elementwise(function: object) -> bool:
    return isinstance(function, np.ufunc) and function.nin == 1
