"""Honest predictions for rows that a model was fitted on."""

from typing import Any

import numpy as np
import pandas as pd

from paribus.explain_core.data.duplicates import originals
from paribus.explain_core.models.adapters import adapt
from paribus.explain_core.models.adapters.wrappers import line_up
from paribus.explain_core.models.answers import ask, finite
from paribus.explain_core.models.consistency import spread
from paribus.explain_core.models.predictor import Predictor
from paribus.explain_core.utils.arrays import Floats, Mask
from paribus.explain_core.utils.errors import ModelError
from paribus.explain_core.utils.progress import track

FOLDS = 5
USE_PREDICTIONS = "Pass out-of-fold predictions with predictions=, or use rows that the model has not seen."


def out_of_fold(predictor: Predictor, y: pd.Series) -> Floats | None:
    """Each row's outputs from a copy of the model fitted without it. `y` is in the model's labels.

    None if fitting a copy has no effect.
    """
    y = y.mask(np.isnan(predictor.at_reference[:, 0]))  # rows that the model refuses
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
    predictor.require_unchanged()
    for fold in track(range(min(FOLDS, len(order))), f"Refitting {adapter.name}"):
        fit, held = (fold_of >= 0) & (fold_of != fold), fold_of == fold
        answers = _refitted_answers(predictor, y, fit, held)
        if fold == 0 and _ignores_outcomes(predictor, y, fit, held, answers):
            return None
        outputs[held] = answers
    return outputs


def _refitted_answers(predictor: Predictor, y: pd.Series, fit: Mask, held: Mask) -> Floats:
    """What a copy that is fitted on some rows gives for others."""
    adapter, data = predictor.adapter, predictor.table.data
    try:
        with predictor.caller.settings():
            twin = adapter.refit(data[fit], y[fit].infer_objects())
        with predictor.caller.turn():
            answers = finite(ask(twin, data[held]), "The model")
        return _for_all_classes(answers, twin.classes, adapter.classes)
    except Exception as error:
        raise ModelError(
            f"Refitting {adapter.name} failed: {str(error).rstrip('.')}. {USE_PREDICTIONS}"
        ) from error


def _ignores_outcomes(predictor: Predictor, y: pd.Series, fit: Mask, held: Mask, answers: Floats) -> bool:
    """Whether a copy fitted on shuffled outcomes gives the same `answers`, as when `fit` does nothing.

    That takes one more fit, so it is tried only if the copy answers exactly as the model does, or if
    refitted preprocessing could hide that the user's own last step does.
    """
    tolerance = 1e-4 * spread(answers)
    if not np.ptp(answers, axis=0).any():
        return False  # a constant knows nothing of any row
    *steps, last = line_up(predictor.adapter.model)
    could_hide = bool(steps) and not adapt(last).thread_safe
    if not could_hide and np.abs(answers - predictor.at_reference[held]).max() > tolerance:
        return False
    shuffled = y.copy()
    shuffled[fit] = np.random.default_rng(0).permutation(y[fit].to_numpy())
    try:
        return bool(np.abs(_refitted_answers(predictor, shuffled, fit, held) - answers).max() <= tolerance)
    except ModelError:
        return False  # only a fit that reads the outcomes can fail on these


def _for_all_classes(answer: Floats, present: list[Any] | None, classes: list[Any] | None) -> Floats:
    """A copy that never saw a rare class gives it the probability 0."""
    if not present or not classes or present == classes:
        return answer
    widened = np.zeros((len(answer), len(classes)))
    widened[:, [classes.index(label) for label in present]] = answer[:, : len(present)]
    return widened
