"""Where a model and its reference rows enter, and are checked against each other."""

from collections.abc import Hashable, Iterable
from typing import Any

import pandas as pd

from paribus.explain_core.errors import ParibusError, listing
from paribus.explain_core.frames import as_frame, select
from paribus.explain_core.models.adapters import PredictFunction, adapt
from paribus.explain_core.models.predictor import Predictor
from paribus.explain_core.outcomes import Target, as_outcomes, choose_target
from paribus.explain_core.table import ReferenceTable

_TRIAL_ROWS = 7


def take_in(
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
    rows = as_frame(data, adapter.columns)
    if rows.empty:
        raise ParibusError(f"The data needs rows and columns, but its shape is {rows.shape}.")
    levelled = (
        [categorical] if isinstance(categorical, str) else [] if categorical is None else list(categorical)
    )
    if unknown := [name for name in levelled if name not in rows.columns]:
        raise ParibusError(f"categorical names {listing(unknown)}, but the data has {listing(rows.columns)}.")
    if adapter.columns is not None:
        rows = select(rows, adapter.columns, "the data")
    predictor = Predictor(adapter, ReferenceTable(adapter.align(rows), levelled))
    outcomes = None if y is None else as_outcomes(y, rows.index)
    trial = predictor.matrix(predictor.table.data.iloc[:_TRIAL_ROWS])
    target = choose_target(adapter, trial.shape[1], outcomes, task, target_class)
    target.pick(trial)  # refuses a classifier whose answers are not probabilities
    return predictor, outcomes, target
