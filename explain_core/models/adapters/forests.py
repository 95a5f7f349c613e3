"""The leaves that rows reach in scikit-learn's trees."""

from typing import Any

import numpy as np

from paribus.explain_core.models.sklearn_internals import histogram_leaves


def tree_leaves(model: Any, table: Any) -> Any:
    """A leaf's number for each row and tree, or None if the model is not made of trees."""
    if hasattr(model, "n_trees_per_iteration_") and not hasattr(model, "estimators_"):
        return histogram_leaves(model, table)
    if hasattr(model, "apply") and not hasattr(model, "init_"):
        return model.apply(table)
    # Gradient boosting, AdaBoost and bagging fit their trees on bare arrays.
    fitted = getattr(model, "estimators_", [])
    trees = fitted.ravel() if isinstance(fitted, np.ndarray) else fitted
    if not len(trees) or not all(hasattr(tree, "tree_") for tree in trees):
        return None
    array = table.tocsr() if hasattr(table, "tocsr") else np.asarray(table, dtype=np.float32)
    # A tree is only handed its own features if they are fewer than all, or the model is a bagging.
    subsets = getattr(model, "estimators_features_", None)
    whole = subsets is None or (hasattr(model, "offset_") and len(subsets[0]) == array.shape[1])
    return np.column_stack(
        [
            tree.apply(array if whole or not subsets else array[:, subsets[at]])
            for at, tree in enumerate(trees)
        ]
    )
