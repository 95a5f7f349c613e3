"""Takes pipelines and wrappers apart, for the adapters and for the tree walk."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from paribus.explain_core.models.sklearn_internals import branch_inputs
from paribus.explain_core.utils.arrays import Positions

SEARCHES = ("BaseSearchCV", "OptunaSearchCV")
STACKS = ("StackingClassifier", "StackingRegressor")
ENSEMBLES = ("VotingClassifier", "VotingRegressor", *STACKS)
THRESHOLD_CLASSIFIERS = ("FixedThresholdClassifier", "TunedThresholdClassifierCV")

_ONE_MEMBER = {
    **dict.fromkeys(SEARCHES, "best_estimator_"),
    **dict.fromkeys(THRESHOLD_CLASSIFIERS, "estimator_"),
    "FrozenEstimator": "estimator",
    "TransformedTargetRegressor": "regressor_",
}


class Branch(NamedTuple):
    """A part of a ColumnTransformer or FeatureUnion."""

    name: str
    step: Any
    #: The positions of the columns that it reads.
    inputs: list[int]


def library_of(part: object) -> str:
    """The package that a class comes from. Asking this imports nothing."""
    return type(part).__module__.partition(".")[0]


def is_a(part: object, *class_names: str) -> bool:
    """`isinstance` by name, so that looking at a model imports nothing."""
    return any(base.__name__ in class_names for base in type(part).__mro__)


def settings_of(part: Any) -> Mapping[str, Any]:
    """An estimator's own settings. Anything else has none."""
    return part.get_params(deep=False) if is_a(part, "BaseEstimator") else {}


def is_sampler(step: Any) -> bool:
    """Whether this is one of imbalanced-learn's steps, which act only while fitting."""
    return hasattr(step, "fit_resample")


def stages(model: Any) -> list[Any]:
    """The steps of a pipeline that act when it predicts. Anything else has none."""
    steps = model.steps if is_a(model, "Pipeline") else []
    return [step for _, step in steps if not (step is None or isinstance(step, str) or is_sampler(step))]


def members(model: Any) -> list[Any]:
    """The fitted models that a wrapper hands its rows to, unchanged."""
    for wrapper, attribute in _ONE_MEMBER.items():
        if is_a(model, wrapper) and attribute in vars(model):
            return [getattr(model, attribute)]
    if is_a(model, "CalibratedClassifierCV"):
        return [pair.estimator for pair in getattr(model, "calibrated_classifiers_", ())]
    if is_a(model, *ENSEMBLES):
        return [member for member in getattr(model, "estimators_", ()) if not isinstance(member, str)]
    return []


def branches(step: Any, width: int) -> list[Branch]:
    """The branches of a ColumnTransformer or FeatureUnion that give outputs. `width` counts its inputs."""
    if is_a(step, "FeatureUnion"):
        found = [Branch(name, inner, list(range(width))) for name, inner in step.transformer_list]
    else:
        fitted = getattr(step, "transformers_", ()) if is_a(step, "ColumnTransformer") else ()
        found = [Branch(name, inner, branch_inputs(step, name)) for name, inner, _ in fitted]
    return [branch for branch in found if branch.step != "drop" and branch.inputs]


def imputer_outputs(imputer: Any) -> tuple[Positions, Positions]:
    """The inputs that a SimpleImputer passes on, and those for which it adds a flag after them."""
    # A column that was empty when it was fitted has NaN for a statistic, and is dropped.
    kept = np.flatnonzero(imputer.keep_empty_features | (imputer.statistics_ == imputer.statistics_))
    return kept, imputer.indicator_.features_ if imputer.add_indicator else kept[:0]


def line_up(model: Any) -> list[Any]:
    """What rows pass through, from the first transformer to the estimator. Of members, the first counts."""
    parts = stages(model) or members(model)[:1]
    return [inner for part in parts for inner in line_up(part)] if parts else [model]


def first_steps(model: Any) -> list[Any]:
    """The parts that get the rows just as the whole model does."""
    parts = stages(model)[:1] or members(model)
    return [inner for part in parts for inner in first_steps(part)] if parts else [model]


def final_step(model: Any) -> Any:
    """What gives the answer, inside the pipelines and wrappers that pass it on unchanged."""
    inner = stages(model) or (members(model) if is_a(model, *SEARCHES, "FrozenEstimator") else [])
    return final_step(inner[-1]) if inner else model


def unused_inputs(model: Any) -> frozenset[int]:
    """The positions of the columns that the model drops before anything reads them, in a refit too."""
    if is_a(model, "ColumnTransformer") and hasattr(model, "transformers_"):
        width = model.n_features_in_
        return frozenset(range(width)) - {at for branch in branches(model, width) for at in branch.inputs}
    readers = stages(model)[:1] or members(model)
    samples = is_a(model, "Pipeline") and is_sampler(model.steps[0][1])
    if not readers or samples or (is_a(model, *STACKS) and model.passthrough):
        return frozenset()
    return frozenset.intersection(*map(unused_inputs, readers))
