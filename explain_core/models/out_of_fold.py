"""Out-of-fold predictions for the rows that a model was fitted on."""

from typing import Any

import numpy as np
import pandas as pd

from paribus.explain_core.data.folds import Fold, folds
from paribus.explain_core.data.sampling import Sampling
from paribus.explain_core.models.adapters import adapt
from paribus.explain_core.models.answers import ask, finite
from paribus.explain_core.models.consistency import spread
from paribus.explain_core.models.pipelines import line_up
from paribus.explain_core.models.predictor import Predictor
from paribus.explain_core.utils.arrays import Floats
from paribus.explain_core.utils.errors import ModelError
from paribus.explain_core.utils.progress import track

USE_PREDICTIONS = "Pass out-of-fold predictions with predictions=, or use rows that the model has not seen."


def out_of_fold(predictor: Predictor, y: pd.Series, sampling: Sampling) -> Floats | None:
    """Each row's outputs from a copy of the model fitted without it. `y` is in the model's labels.

    A row that is in no fold keeps the model's own outputs. None if fitting a copy has no effect.
    """
    y = y.mask(np.isnan(predictor.at_reference[:, 0]))  # rows that the model refuses
    adapter = predictor.adapter
    plan = folds(
        predictor.table, y, stratify=bool(adapter.classes), groups=sampling.groups, time=sampling.time
    )
    if adapter.refit_rows is not None:
        in_sample = np.isin(np.arange(len(y)), adapter.refit_rows)
        plan = [Fold(fold.fit & in_sample, fold.held_out) for fold in plan]
    outputs = predictor.at_reference.copy()
    predictor.require_unchanged()
    for fold in track(plan, f"Refitting {adapter.name}"):
        answers = _refitted_answers(predictor, y, sampling, fold)
        if fold is plan[0] and _ignores_outcomes(predictor, y, sampling, fold, answers):
            return None
        outputs[fold.held_out] = answers
    return outputs


def _refitted_answers(predictor: Predictor, y: pd.Series, sampling: Sampling, fold: Fold) -> Floats:
    """What a copy that is fitted on some rows gives for others."""
    adapter, data, (fit, held) = predictor.adapter, predictor.table.data, fold
    weights, exposure = (
        None if one is None else one[fit] for one in (sampling.sample_weights, sampling.exposure)
    )
    try:
        with predictor.caller.settings():
            twin = adapter.refit(data[fit], y[fit].infer_objects(), weights, exposure)
        with predictor.caller.turn():
            answers = finite(ask(twin, data[held]), "The model")
        return _for_all_classes(answers, twin.classes, adapter.classes)
    except Exception as error:
        raise ModelError(
            f"Refitting {adapter.name} failed: {str(error).rstrip('.')}. {USE_PREDICTIONS}"
        ) from error


def _ignores_outcomes(
    predictor: Predictor, y: pd.Series, sampling: Sampling, fold: Fold, answers: Floats
) -> bool:
    """Whether a copy fitted on shuffled outcomes gives the same `answers`, as when `fit` does nothing.

    That takes one more fit, so it is tried only if the copy answers exactly as the model does, or if
    refitted preprocessing could hide that the user's own last step does.
    """
    fit, held = fold
    tolerance = 1e-4 * spread(answers)
    if not np.ptp(answers, axis=0).any():
        return False  # a constant prediction can't leak any row's outcome
    *steps, last = line_up(predictor.adapter.model)
    could_hide = bool(steps) and not adapt(last).thread_safe
    if not could_hide and np.abs(answers - predictor.at_reference[held]).max() > tolerance:
        return False
    shuffled = y.copy()
    shuffled[fit] = np.random.default_rng(0).permutation(y[fit].to_numpy())
    try:
        return bool(
            np.abs(_refitted_answers(predictor, shuffled, sampling, fold) - answers).max() <= tolerance
        )
    except ModelError:
        return False  # only a fit that reads the outcomes can fail on these


def _for_all_classes(answer: Floats, present: list[Any] | None, classes: list[Any] | None) -> Floats:
    """A copy that never saw a rare class gives it the probability 0."""
    if not present or not classes or present == classes:
        return answer
    widened = np.zeros((len(answer), len(classes)))
    widened[:, [classes.index(label) for label in present]] = answer[:, : len(present)]
    return widened
