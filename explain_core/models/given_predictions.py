"""Checks the out-of-fold predictions that a user passes as `predictions=`."""

from typing import Any

import numpy as np
import pandas as pd

from paribus.explain_core.data.row_values import align
from paribus.explain_core.models.answers import as_matrix, in_class_order
from paribus.explain_core.models.predictor import Predictor
from paribus.explain_core.models.target import Target
from paribus.explain_core.utils.arrays import Floats
from paribus.explain_core.utils.errors import ParibusError


def given_predictions(
    predictions: Any, predictor: Predictor, y: pd.Series, target: Target
) -> dict[Any, Floats]:
    """The user's predictions for each class that they cover. A regression has the one key None."""
    index = predictor.table.data.index
    given = pd.DataFrame(in_class_order(align(predictions, index, "predictions"), target.classes))
    # A row without an outcome needs no prediction.
    needed = given.notna().all(axis=1).to_numpy() | (y.notna().to_numpy() if len(y) else True)
    known = as_matrix(given[needed], int(needed.sum()), "predictions=")
    if known.shape[1] not in (1, len(target.classes)):
        raise ParibusError(f"predictions= has {known.shape[1]} columns. It needs one, or one for each class.")
    if target.is_probability:
        _check_probabilities(known, predictor)
    matrix = np.full((len(index), known.shape[1]), np.nan)
    matrix[needed] = known
    transform = predictor.adapter.transform
    # Cross-validation gives them on the scale that the model was fitted on.
    if transform and len(y) and transform.is_on_models_scale(matrix[:, 0], target.observed(y)):
        matrix = transform.in_outcome_units(matrix)
    if matrix.shape[1] > 1:
        return dict(zip(target.classes, matrix.T, strict=True))
    opposite = dict.fromkeys(target.classes, 1 - matrix[:, 0]) if len(target.classes) == 2 else {}
    return opposite | {target.target_class: matrix[:, 0]}


def _check_probabilities(given: Floats, predictor: Predictor) -> None:
    if not 0 <= given.min() <= given.max() <= 1:
        raise ParibusError(
            f"predictions= must be probabilities, but reaches {given.min():g} to {given.max():g}."
        )
    if np.isin(given, (0, 1)).all() and not np.isin(predictor.at_reference, (0, 1)).all():
        raise ParibusError(
            "predictions= holds only 0 and 1, so it looks like labels. It needs probabilities, as from "
            'cross_val_predict(..., method="predict_proba").'
        )
