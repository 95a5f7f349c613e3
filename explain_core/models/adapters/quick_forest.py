"""A scikit-learn forest's own answer, without the 0.1 ms a tree that joblib adds to each call."""

from typing import Any

import numpy as np

from paribus.explain_core.models.sklearn_internals import takes_missing_values

_METHODS = {
    "RandomForestRegressor": "predict",
    "ExtraTreesRegressor": "predict",
    "RandomForestClassifier": "predict_proba",
    "ExtraTreesClassifier": "predict_proba",
}
#: With more rows the overhead matters little, and the forest may have threads to use.
_MAX_ROWS = 2_000


def answer_of(model: Any, method: str, table: Any) -> Any:
    """What that method of the model gives. For a plain forest it is the same sum, in the same order."""
    is_pipeline = _plain_name(model, method) == "Pipeline"
    forest = model.steps[-1][1] if is_pipeline else model
    is_forest = _METHODS.get(_plain_name(forest, method)) == method and forest.n_outputs_ == 1
    if not is_forest or table.shape[0] > _MAX_ROWS:
        return getattr(model, method)(table)
    from sklearn.utils.validation import validate_data

    for _, step in model.steps[:-1] if is_pipeline else ():
        table = table if step is None or step == "passthrough" else step.transform(table)
    trees = forest.estimators_
    if hasattr(table, "tocsr"):
        return getattr(forest, method)(table)
    finite = "allow-nan" if takes_missing_values(trees[0]) else True
    array = validate_data(forest, table, dtype=np.float32, reset=False, ensure_all_finite=finite)
    mean: Any = sum(tree.tree_.predict(array) for tree in trees) / len(trees)
    return mean[:, 0] if method == "predict" else mean


def _plain_name(model: Any, method: str) -> str:
    """Its class's name, if that is scikit-learn's own and the method has not been replaced."""
    is_plain = type(model).__module__.startswith("sklearn.") and method not in getattr(model, "__dict__", ())
    return type(model).__name__ if is_plain else ""
