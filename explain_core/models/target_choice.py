"""Works out the target from what a model records, what it gives, and the observed outcomes."""

from typing import Any

import numpy as np
import pandas as pd

from paribus.explain_core.data.row_values import align
from paribus.explain_core.models.adapters import Adapter, Output
from paribus.explain_core.models.labels import (
    Sample,
    as_predicted,
    distinct,
    for_unnamed_outputs,
    in_users_words,
)
from paribus.explain_core.models.target import Target, find_class
from paribus.explain_core.utils.errors import ModelError, ParibusError, listing


def as_outcomes(y: Any, index: pd.Index) -> pd.Series:
    y = align(y, index, "y")
    if np.ndim(y) == 2 and np.shape(y)[1] == 1:
        y = y.iloc[:, 0] if isinstance(y, pd.DataFrame) else np.ravel(y)
    if np.ndim(y) != 1:
        raise ParibusError(f"y must hold one outcome per row, but its shape is {np.shape(y)}.")
    outcomes: pd.Series = pd.Series(y).reset_index(drop=True)
    return outcomes


def choose_target(
    adapter: Adapter, outputs: int, y: pd.Series | None, task: str | None, wanted: Any, sample: Sample
) -> Target:
    """`outputs` counts the model's values per row, and `wanted` is the user's target_class."""
    if task not in (None, "regression", "classification"):
        raise ParibusError(f'task must be "regression" or "classification", not {task!r}.')
    name = None if y is None or y.name is None else str(y.name)
    seen = () if y is None else distinct(y)
    output = _output(adapter, outputs, seen, task, wanted)
    if output == "value":
        if outputs > 1:
            raise ModelError(f"The model gives {outputs} values per row. Pick one with a predict_function.")
        target = Target(output, name, score_name=adapter.score_name)
        return target if wanted is None else target.for_class(wanted)
    own = tuple(adapter.classes or _unnamed_classes(outputs, y, seen, wanted, sample))
    if outputs not in (1, len(own)):
        raise ModelError(f"The model gives {outputs} values per row, but the classes are {listing(own)}.")
    classes = in_users_words(own, seen, sample, headings=adapter.output is None and outputs > 1)
    # A user's function with one output gives the probability of the class that the user names.
    by_name = outputs == 1 and adapter.output is None
    if by_name and wanted is None and len(classes) > 2:
        raise ParibusError(f"The model gives one chance per row. Name its target_class: {listing(classes)}.")
    chosen = classes[-1] if wanted is None else _chosen(classes, own, wanted)
    of_outputs = classes if outputs > 1 else (chosen if by_name else classes[-1],)
    if by_name and len(seen) == len(classes) == 2:
        of_outputs = (_class_of_output(classes, chosen, wanted is not None, sample),)
    return Target(output, name, classes, chosen, of_outputs, own, adapter.labels_only)


def _class_of_output(classes: tuple[Any, ...], chosen: Any, named: bool, sample: Sample) -> Any:
    """The class whose probability a function gives: the chosen one, unless its answers show otherwise."""
    shown = (as_predicted(classes, sample) or (chosen,))[-1]
    if shown != chosen and not named:
        if not isinstance(chosen, str):
            return chosen  # with 0 and 1 there is no ambiguity, so the model is just worse than random
        raise ParibusError(
            f"The model's answers are highest where the outcome is {shown!r}, not {chosen!r}. "
            f"Say which class to explain, such as target_class={shown!r}."
        )
    return shown


def _output(adapter: Adapter, outputs: int, seen: tuple[Any, ...], task: str | None, wanted: Any) -> Output:
    if adapter.score_name:
        return "value"
    if task is not None:
        return "value" if task == "regression" else "score" if adapter.output == "score" else "probability"
    # Logistic models are also fitted on shares.
    if outputs == 1 and len(seen) > 2 and all(isinstance(y, float) and 0 <= y <= 1 for y in seen):
        return "value"
    looks_like_classes = len(seen) == 2 or outputs > 1 or wanted is not None or adapter.classes
    return adapter.output or ("probability" if looks_like_classes else "value")


def _unnamed_classes(
    outputs: int, y: pd.Series | None, seen: tuple[Any, ...], wanted: Any, sample: Sample
) -> tuple[Any, ...]:
    """The classes of a model that records none."""
    if y is None and outputs == 1 and isinstance(wanted, str) and wanted not in ("0", "1"):
        return f"not {wanted}", wanted
    if y is None or len(seen) < max(outputs, 2):
        return tuple(range(max(outputs, 2)))
    if outputs not in (1, len(seen)) or (outputs == 1 and (wanted is not None or len(seen) > 2)):
        return seen
    if (classes := for_unnamed_outputs(y, seen, sample)) is None:
        raise ParibusError(
            f"The model's answers don't show which of {listing(seen)} they stand for. Give a frame with the "
            "classes as its column names, or one chance per row and its target_class."
        )
    return classes


def _chosen(classes: tuple[Any, ...], own: tuple[Any, ...], wanted: Any) -> Any:
    """The user's word for a class comes first, but the model's own label names it too."""
    by_code = wanted not in classes and wanted in own
    return classes[own.index(wanted)] if by_code else find_class(classes, wanted)
