"""What the settings of a model and its parts say about it."""

from collections.abc import Iterator, Mapping
from typing import Any, Literal

import numpy as np

from paribus.explain_core.models.pipelines import SEARCHES, is_a, is_sampler, library_of, members, settings_of
from paribus.explain_core.models.sklearn_internals import tuned_positive_class

Rebalancing = Literal["class weights", "resampling"]

_AUTOML = {"autogluon", "autosklearn", "evalml", "flaml", "gama", "h2o", "supervised", "tpot"}
_THREAD_SAFE = {"builtins", "lightgbm", "numpy", "scipy", "sklearn", "xgboost"}


def all_parts(part: Any) -> Iterator[Any]:
    """The model and every estimator or function in its settings. Of a search, only the winner's count."""
    if isinstance(part, list | tuple):
        for inner in part:
            yield from all_parts(inner)
    elif callable(part) or any(hasattr(part, name) for name in ("fit", "predict", "transform")):
        yield part
        is_search = is_a(part, *SEARCHES) and members(part)
        yield from all_parts(members(part) + ([] if is_search else list(settings_of(part).values())))


def is_thread_safe(model: Any) -> bool:
    """Whether all its parts come unchanged from libraries whose predict only reads the model."""
    return all(map(_is_thread_safe, all_parts(model)))


def _is_thread_safe(part: Any) -> bool:
    if isinstance(part, np.ufunc):
        return True
    if hasattr(part, "__qualname__"):  # a function or a class
        return str(getattr(part, "__module__", "")).partition(".")[0] in _THREAD_SAFE
    patched = any(name in getattr(part, "__dict__", ()) for name in ("predict", "predict_proba", "transform"))
    linear = library_of(part) == "xgboost" and '"name":"gblinear"' in _xgboost_config(part)
    return library_of(part) in _THREAD_SAFE and not (patched or linear)


def _xgboost_config(part: Any) -> str:
    booster = getattr(part, "_Booster", part)
    return str(booster.save_config()) if hasattr(booster, "save_config") else ""


def runs_a_search(model: Any) -> bool:
    """Whether fitting it tries many models. scikit-learn's searches don't count: their winner is refitted."""
    return any(
        not _AUTOML.isdisjoint(base.__module__.partition(".")[0] for base in type(part).__mro__)
        for part in all_parts(model)
    )


def rebalancing(model: Any) -> Rebalancing | None:
    """How the classes' shares were changed for fitting, unless a calibration has undone that."""
    parts = list(all_parts(model))
    if any(is_a(part, "CalibratedClassifierCV") for part in parts):
        return None
    if any(is_sampler(part) or "sampling_strategy" in settings_of(part) for part in parts):
        return "resampling"
    settings = (part.get_params() if is_a(part, "CatBoost") else settings_of(part) for part in parts)
    return "class weights" if any(map(weighs_classes, settings)) else None


def weighs_classes(settings: Mapping[str, Any]) -> bool:
    """By the names that scikit-learn, XGBoost, LightGBM and CatBoost give this setting."""
    given = next(
        (settings[key] for key in ("class_weight", "class_weights") if settings.get(key) is not None), ()
    )
    # A mapping gives 1 to the classes that it leaves out.
    values = [*given.values(), *[1] * (len(given) == 1)] if isinstance(given, Mapping) else given
    weights = isinstance(given, str) or len(set(values)) > 1
    flags = (settings.get(name) for name in ("is_unbalance", "unbalance", "unbalanced_sets"))
    return bool(
        weights
        or any(str(flag).lower() in ("true", "1") for flag in flags)
        or str(settings.get("auto_class_weights")) != "None"
        or float(settings.get("scale_pos_weight") or 1) != 1
    )


def own_threshold(classifier: Any, on_probability: bool) -> float | None:
    """A threshold classifier's cut-off for its last class, if that is on the scale that is explained."""
    tuned = hasattr(classifier, "best_threshold_")
    threshold = classifier.best_threshold_ if tuned else classifier.threshold
    if threshold == "auto" or (on_probability and classifier.response_method == "decision_function"):
        return None
    positive = tuned_positive_class(classifier) if tuned else classifier.pos_label
    if positive is None or positive == classifier.classes_[-1]:
        return float(threshold)
    return float(1 - threshold if on_probability else -threshold)


def quantile_of(estimator: Any) -> float | None:
    """The level that one of scikit-learn's regressors was fitted for. Absolute errors give the median."""
    settings = settings_of(estimator)
    goal = [settings.get(name) for name in ("loss", "criterion", "strategy")]
    if "quantile" in goal or is_a(estimator, "QuantileRegressor"):
        level = settings.get("quantile", settings.get("alpha"))
        return float(level) if isinstance(level, float) else None
    return 0.5 if "absolute_error" in goal or "median" in goal else None
