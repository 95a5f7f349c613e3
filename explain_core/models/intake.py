"""Where a model and its reference rows enter, and are checked against each other."""

from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np
import pandas as pd

from paribus.explain_core.data.columns.spelling import GAP_WORDS
from paribus.explain_core.data.frames import as_frame
from paribus.explain_core.data.table import ReferenceTable
from paribus.explain_core.models.adapters import Adapter, PredictFunction, adapt
from paribus.explain_core.models.answers import as_matrix, named_classes, raw_answer
from paribus.explain_core.models.predictor import Predictor
from paribus.explain_core.models.target import Target, as_outcomes, choose_target
from paribus.explain_core.utils.errors import ParibusError, listing

_TRIAL_ROWS = 7
_ROWS_TO_MATCH_LABELS = 5000


def validate_inputs(
    model: Any,
    data: Any,
    y: Any,
    task: str | None,
    target_class: Any,
    categorical: Iterable[Hashable] | None,
    predict_function: PredictFunction | None,
) -> tuple[Predictor, pd.Series | None, Target]:
    """The model over its columns of the data, the outcomes in the data's order, and what is explained."""
    adapter = adapt(model, predict_function)
    predictor = Predictor(adapter, _reference_table(adapter, data, categorical))
    rows = predictor.table.data.iloc[:_TRIAL_ROWS]
    answer = raw_answer(adapter, rows)
    trial = as_matrix(answer, len(rows), "The model")
    adapter.classes = named_classes(answer, adapter.classes)
    outcomes = None if y is None else _outcomes(y, predictor)

    def sample() -> tuple[pd.Series, Any]:
        assert outcomes is not None
        known = outcomes.take(predictor.table.shuffled).dropna()
        # As many of each class, so that the rare ones are all there.
        some = known.groupby(known.factorize()[0]).head(_ROWS_TO_MATCH_LABELS // known.nunique())
        return some, predictor.matrix(predictor.table.data.take(some.index.to_numpy()))

    target = choose_target(adapter, trial.shape[1], outcomes, task, target_class, sample)
    target.pick(trial)  # refuses a classifier whose answers are not probabilities
    return predictor, outcomes, target


def _reference_table(adapter: Adapter, data: Any, categorical: Iterable[Hashable] | None) -> ReferenceTable:
    bare = isinstance(data, np.ndarray) and not data.dtype.names
    rows = as_frame(data) if adapter.is_numbered else as_frame(data, adapter.inputs, adapter.columns)
    if rows.empty:
        raise ParibusError(f"The data needs rows and columns, but its shape is {rows.shape}.")
    one = isinstance(categorical, str) or not isinstance(categorical, Iterable)
    levelled: list[Any] = [] if categorical is None else [categorical] if one else list(categorical)
    if unknown := [name for name in levelled if name not in rows.columns]:
        raise ParibusError(f"categorical names {listing(unknown)}, but the data has {listing(rows.columns)}.")
    rows = adapter.bind(rows, bare)
    return ReferenceTable(rows, [*levelled, *adapter.level_columns], adapter.bound)


def _outcomes(y: Any, predictor: Predictor) -> pd.Series:
    adapter = predictor.adapter
    outcomes = as_outcomes(y, predictor.table.data.index)
    if outcomes.dtype.kind == "O" and (adapter.classes or adapter.output == "value"):
        # "NA" is a missing outcome, unless it is one of the model's classes, or stands in for one.
        words = outcomes.isin(GAP_WORDS.difference(adapter.classes or ()))
        if words.any() and outcomes[~words].nunique() >= len(adapter.classes or ()):
            outcomes = outcomes.mask(words)
    adapter.check_outcomes(outcomes)
    return outcomes
