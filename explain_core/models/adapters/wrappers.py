"""Looks inside scikit-learn's pipelines and wrappers."""

from typing import Any

_ONE_MEMBER = {
    "BaseSearchCV": "best_estimator_",
    "BaseThresholdClassifier": "estimator_",
    "FrozenEstimator": "estimator",
    "OptunaSearchCV": "best_estimator_",
    "TransformedTargetRegressor": "regressor_",
}


def library_of(part: object) -> str:
    """The package that a class comes from. Asking this imports nothing."""
    return type(part).__module__.partition(".")[0]


def is_a(part: object, *class_names: str) -> bool:
    """`isinstance` by name, so that looking at a model imports nothing."""
    return any(base.__name__ in class_names for base in type(part).__mro__)


def stages(model: Any) -> list[Any]:
    """The steps of a pipeline that do something. Anything else has none."""
    steps = model.steps if is_a(model, "Pipeline") else []
    return [step for _, step in steps if step is not None and not isinstance(step, str)]


def members(model: Any) -> list[Any]:
    """The fitted models that a wrapper hands its rows to, unchanged."""
    for wrapper, attribute in _ONE_MEMBER.items():
        if is_a(model, wrapper) and attribute in vars(model):
            return [getattr(model, attribute)]
    if is_a(model, "CalibratedClassifierCV"):
        return [pair.estimator for pair in getattr(model, "calibrated_classifiers_", ())]
    if is_a(model, "_BaseVoting", "_BaseStacking"):
        return [member for member in getattr(model, "estimators_", ()) if not isinstance(member, str)]
    return []


def line_up(model: Any) -> list[Any]:
    """What rows pass through, from the first transformer to the estimator. Of members, the first counts."""
    parts = stages(model) or members(model)[:1]
    return [inner for part in parts for inner in line_up(part)] if parts else [model]


def final_step(model: Any) -> Any:
    """What gives the answer, inside the pipelines and wrappers that pass it on unchanged."""
    passes_on = is_a(model, "BaseSearchCV", "OptunaSearchCV", "FrozenEstimator")
    inner = stages(model) or (members(model) if passes_on else [])
    return final_step(inner[-1]) if inner else model


def own_threshold(classifier: Any, on_probability: bool) -> float | None:
    """A threshold classifier's cut-off for its last class, if that is on the scale that is explained."""
    tuned = hasattr(classifier, "best_threshold_")
    threshold = classifier.best_threshold_ if tuned else classifier.threshold
    if threshold == "auto" or (on_probability and classifier.response_method == "decision_function"):
        return None
    positive = classifier._curve_scorer._get_pos_label() if tuned else classifier.pos_label
    if positive is None or positive == classifier.classes_[-1]:
        return float(threshold)
    return float(1 - threshold if on_probability else -threshold)


def branches(transformer: Any) -> list[tuple[str, Any, list[int]]]:
    """The name, fitted step and input positions of each branch of a ColumnTransformer that is used."""
    inputs = transformer._transformer_to_input_indices
    return [
        (name, step, [int(at) for at in inputs[name]])
        for name, step, _ in transformer.transformers_
        if step != "drop" and len(inputs[name])
    ]


def unused_inputs(model: Any) -> frozenset[int]:
    """The positions of the columns that the model drops before anything reads them."""
    if is_a(model, "ColumnTransformer") and hasattr(model, "transformers_"):
        used = {at for _, _, positions in branches(model) for at in positions}
        return frozenset(range(model.n_features_in_)) - used
    readers = stages(model)[:1] or members(model)
    if not readers or (is_a(model, "_BaseStacking") and model.passthrough):
        return frozenset()
    return frozenset.intersection(*map(unused_inputs, readers))
