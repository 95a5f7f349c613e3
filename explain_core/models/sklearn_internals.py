"""Every use of scikit-learn's private names, so that a new release can break only this module."""

from copy import copy
from typing import Any

import numpy as np

#: The private classes that ordinary fitted models hold.
PRIVATE_TYPES = {
    "sklearn.calibration._CalibratedClassifier",
    "sklearn.calibration._SigmoidCalibration",
    "sklearn.compose._column_transformer._RemainderColsList",
    "sklearn.compose._column_transformer.make_column_selector",
    "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor",
    "sklearn.tree._tree.Tree",
}


def branch_inputs(column_transformer: Any, name: str) -> list[int]:
    """The positions of the columns that one branch reads."""
    return [int(at) for at in column_transformer._transformer_to_input_indices[name]]


def one_hot_widths(encoder: Any) -> list[int]:
    """How many columns it makes of each input."""
    return list(encoder._n_features_outs)


def tuned_positive_class(classifier: Any) -> Any:
    """The class that a TunedThresholdClassifierCV's threshold is about, or None for the last."""
    return classifier._curve_scorer._get_pos_label()


def is_multilabel(classifier: Any) -> bool:
    """Whether a row can have several of its classes, so that each output is an outcome of its own."""
    binarizer = getattr(classifier, "label_binarizer_", None) or getattr(classifier, "_label_binarizer", None)
    return str(getattr(binarizer, "y_type_", "")).startswith("multilabel")


def takes_missing_values(tree: Any) -> bool:
    return bool(tree._support_missing_values(np.zeros((1, 1))))


def histogram_levels(booster: Any) -> dict[int, Any]:
    """The levels of each column that histogram boosting encodes itself, by position."""
    if getattr(booster, "is_categorical_", None) is None:
        return {}
    levels = booster._preprocessor.named_transformers_["encoder"].categories_
    return dict(zip(np.flatnonzero(booster.is_categorical_).tolist(), levels, strict=True))


def without_encoder(booster: Any) -> Any:
    """A copy of histogram boosting that takes its levels as codes."""
    booster = copy(booster)
    booster._preprocessor = None
    return booster


def histogram_leaves(booster: Any, table: Any) -> Any:
    """Histogram boosting has no `apply`, so each tree predicts with its nodes' numbers for values."""
    array = booster._preprocess_X(table, reset=False)
    known_levels, level_rows = booster._bin_mapper.make_known_categories_bitsets()
    leaves = []
    for tree in (copy(tree) for iteration in booster._predictors for tree in iteration):
        tree.nodes = tree.nodes.copy()
        tree.nodes["value"] = np.arange(len(tree.nodes))
        leaves.append(tree.predict(array, known_levels, level_rows, 1).astype(np.int32))
    return np.column_stack(leaves)
