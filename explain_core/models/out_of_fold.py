"""Honest predictions for rows that a model was fitted on."""

from typing import Any

import numpy as np
import pandas as pd

from paribus.explain_core.data.duplicates import originals
from paribus.explain_core.models.answers import ask
from paribus.explain_core.models.predictor import Predictor
from paribus.explain_core.utils.arrays import Floats
from paribus.explain_core.utils.errors import ModelError
from paribus.explain_core.utils.progress import track

FOLDS = 5
USE_PREDICTIONS = "Pass out-of-fold predictions with predictions=, or use rows that the model has not seen."


def out_of_fold(predictor: Predictor, y: pd.Series) -> Floats:
    """Each row's outputs from a copy of the model fitted without it. `y` is in the model's labels."""
    adapter, data = predictor.adapter, predictor.table.data
    order, original = predictor.table.shuffled, originals(data, y)
    order = order[y.notna().to_numpy()[order] & (original[order] == order)]
    if adapter.classes:
        # Dealing the rows out class by class gives every fold its share of each.
        order = order[np.argsort(y.factorize()[0][order], kind="stable")]
    fold_of = np.full(len(data), -1)
    fold_of[order] = np.arange(len(order)) % FOLDS
    fold_of = fold_of[original]
    outputs = predictor.at_reference.copy()
    for fold in track(range(min(FOLDS, len(order))), f"Refitting {adapter.name}"):
        fit, held = (fold_of >= 0) & (fold_of != fold), fold_of == fold
        try:
            twin = adapter.refit(data[fit], y[fit].infer_objects())
            outputs[held] = _for_all_classes(ask(twin, data[held]), twin.classes, adapter.classes)
        except Exception as error:
            raise ModelError(
                f"Refitting {adapter.name} failed: {str(error).rstrip('.')}. {USE_PREDICTIONS}"
            ) from error
    return outputs


def _for_all_classes(answer: Floats, present: list[Any] | None, classes: list[Any] | None) -> Floats:
    """A copy that never saw a rare class gives it no chance."""
    if not present or not classes or present == classes:
        return answer
    widened = np.zeros((len(answer), len(classes)))
    widened[:, [classes.index(label) for label in present]] = answer[:, : len(present)]
    return widened
