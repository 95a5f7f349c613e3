"""What a model's answers show them to be, where its library does not say: labels, or a score."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from paribus.explain_core.data.columns.spelling import meaning, natural_order
from paribus.explain_core.data.table import ReferenceTable
from paribus.explain_core.models.answers import named_classes, raw_answer
from paribus.explain_core.models.caller import Caller
from paribus.explain_core.models.labels import distinct
from paribus.explain_core.models.predictor import Predictor
from paribus.explain_core.models.probes import Probes, sample_positions
from paribus.explain_core.models.target import Target
from paribus.explain_core.utils.arrays import Floats
from paribus.explain_core.utils.errors import ModelError

_TRIAL_ROWS, _LARGER_TRIAL_ROWS = 16, 1_000
#: Whole numbers are taken for classes only if there are so few, and each has this many rows on average.
_MAX_NUMBERED_CLASSES, _MIN_ROWS_PER_CLASS = 20, 5
_MAX_NAMED_CLASSES = 1_000


def read_output_kind(caller: Caller, table: ReferenceTable, y: pd.Series | None, task: str | None) -> None:
    """Note on the adapter which classes head the model's answer, or that it answers with a class's label."""
    adapter = caller.adapter
    answer = _trial(caller, table, _TRIAL_ROWS)
    adapter.classes = named_classes(answer, adapter.classes)
    if adapter.output is not None or task == "regression" or _labels(answer) is None:
        return
    larger = _trial(caller, table, _LARGER_TRIAL_ROWS)
    given = _labels(answer if larger is None else larger)
    seen = () if y is None else distinct(y)
    if given and (classes := _classes_of(given, adapter.classes or [], seen, len(table), task)):
        adapter.classes, adapter.output, adapter.labels_only = classes, "score", True


def _trial(caller: Caller, table: ReferenceTable, size: int) -> Any:
    """The answer for some rows, or None. One refused row spoils a call, so there is a second attempt."""
    sample = sample_positions(table)
    for start in range(0, min(len(table), 2 * size), size):
        try:
            with caller.turn():
                return raw_answer(caller.adapter, table.data.take(sample[start : start + size]))
        except ModelError:
            continue  # the probes will report it
    return None


def _labels(answer: Any) -> list[Any] | None:
    """The distinct answers, if there is one for each row and all are text or whole numbers."""
    try:
        column = pd.DataFrame(answer)
        labels = column[column.columns.item()].dropna().unique().tolist()
    except (TypeError, ValueError):
        return None
    whole = all(isinstance(label, int | float) and label % 1 == 0 for label in labels)
    return labels if whole or all(isinstance(label, str) for label in labels) else None


def _classes_of(
    given: list[Any], recorded: list[Any], seen: tuple[Any, ...], rows: int, task: str | None
) -> list[Any] | None:
    """The classes that these answers name, or None if they are amounts, or just 0 and 1."""
    text = isinstance(given[0], str)
    known = recorded or list(seen)
    if not text and set(given) <= {0, 1} and len(known) <= 2:
        return None  # `as_it_behaves` decides, once it is known which class the 1 stands for
    if set(given) == {-1, 1} and len(known) <= 2:
        return [-1, 1]
    spelt = {meaning(label): label for label in known} | {meaning(label): label for label in given}
    classes = sorted(spelt.values(), key=natural_order)
    if text:
        are_numbers = pd.to_numeric(pd.Series(given), errors="coerce").notna().all()
        is_amount = are_numbers and len(classes) > len(known)
        return classes if 2 <= len(classes) <= _MAX_NAMED_CLASSES and not is_amount else None
    if known and all(isinstance(label, str) for label in known) and set(given) <= set(range(len(known))):
        return list(range(len(known)))
    few = len(known) <= min(_MAX_NUMBERED_CLASSES, rows / _MIN_ROWS_PER_CLASS) and 2 * len(given) > len(known)
    are_known = len(classes) == len(known) and all(not isinstance(c, float) or c % 1 == 0 for c in known)
    return classes if are_known and len(known) > 1 and (few or task or recorded) else None


def as_it_behaves(
    target: Target, predictor: Predictor, probes: Probes, y: pd.Series | None, task: str | None, wanted: Any
) -> Target:
    """The target, corrected where the answers are not what they were taken for."""
    answers, real, sample = probes.answers, probes.positions, sample_positions(predictor.table)
    if answers.shape[1] > 1:
        if target.is_probability:
            _require_one_outcome(answers, y, wanted)
    elif predictor.adapter.output is not None:
        return target
    elif target.is_probability:
        if np.isin(answers, (0, 1)).all() and not (predictor.at_positions(sample) % 1 > 0).any():
            return replace(target, output="score", labels_only=True)
    elif y is not None and task is None:
        suspect = _runs_against(answers[: len(real)], target.observed(y.take(real)), min_z=-1)
        if suspect and _runs_against(predictor.at_positions(sample), target.observed(y.take(sample)), 4):
            return replace(target, score_name="risk score")
    return target


def _require_one_outcome(answers: Floats, y: pd.Series | None, wanted: Any) -> None:
    """The probabilities of classes sum to 1, except where each class was fitted against the rest."""
    sums = answers.sum(axis=1)
    one_against_rest = answers.shape[1] > 2 and y is not None and y.nunique() > 2
    if np.abs(sums - 1).mean() > 0.1 and not one_against_rest and (y is not None or wanted is None):
        raise ModelError(
            f"The model's {answers.shape[1]} probabilities sum to {sums.min():.2g} to {sums.max():.2g}, not "
            "to 1, so it predicts several outcomes. Pick one with a predict_function."
        )


def _runs_against(predicted: Floats, observed: Floats, min_z: float) -> bool:
    """Whether the answers fall as the outcome rises and lie at another level, as a Cox model's do."""
    both = pd.DataFrame({"predicted": predicted[:, 0], "observed": observed}).dropna()
    if (both.nunique() < 2).any():
        return False
    quartiles = both.quantile([0.25, 0.75], interpolation="nearest").to_numpy()
    apart = quartiles[0].max() > quartiles[1].min()
    return bool(apart and both.corr("spearman").to_numpy()[0, 1] * np.sqrt(len(both)) < -min_z)
