"""Validates a model and its reference rows against each other."""

from collections.abc import Callable, Hashable, Iterable
from typing import Any

import numpy as np
import pandas as pd

from paribus.explain_core.data.columns.spelling import MISSING_WORDS
from paribus.explain_core.data.frames import as_frame
from paribus.explain_core.data.table import ReferenceTable, as_names
from paribus.explain_core.models.adapters import Adapter, PredictFunction, adapt
from paribus.explain_core.models.caller import Caller
from paribus.explain_core.models.output_kind import as_it_behaves, read_output_kind
from paribus.explain_core.models.predictor import Predictor
from paribus.explain_core.models.probes import probe_positions, take_probes
from paribus.explain_core.models.target import Target
from paribus.explain_core.models.target_choice import as_outcomes, choose_target
from paribus.explain_core.utils.arrays import Floats
from paribus.explain_core.utils.errors import ParibusError, listing

_ROWS_TO_MATCH_LABELS = 5000


def validate_inputs(
    model: Any,
    data: Any,
    y: Any,
    task: str | None,
    target_class: Any,
    categorical: Iterable[Hashable] | None,
    predict_function: PredictFunction | None,
    exposure_of: Callable[[ReferenceTable, pd.Series], Floats] | None = None,
) -> tuple[Predictor, pd.Series | None, Target]:
    """The model over its columns of the data, the outcomes in the data's order, and what is explained."""
    adapter = adapt(model, predict_function, per_unit=exposure_of is not None)
    caller = Caller(adapter)
    with caller.turn():
        table, outcomes = _reference_rows(adapter, data, y, categorical)
        read_output_kind(caller, table, outcomes, task)
        if outcomes is not None:
            outcomes = _without_missing_words(outcomes, adapter)
            _check_scale(adapter, outcomes, exposure_of(table, outcomes) if exposure_of else None)
    probes = take_probes(caller, table, probe_positions(table))
    predictor = Predictor(caller, table, probes)

    def sample() -> tuple[pd.Series, Floats]:
        assert outcomes is not None
        known = outcomes.take(table.shuffled).dropna()
        # As many of each class, so that the rare ones are all there.
        some = known.groupby(known.factorize()[0]).head(_ROWS_TO_MATCH_LABELS // known.nunique())
        answers = predictor.at_positions(some.index.to_numpy())
        answered = ~np.isnan(answers[:, 0])
        return some[answered], answers[answered]

    target = choose_target(adapter, probes.answers.shape[1], outcomes, task, target_class, sample)
    target.pick(probes.answers)  # refuses a classifier whose answers are not probabilities
    return predictor, outcomes, as_it_behaves(target, predictor, probes, outcomes, task, target_class)


def _reference_rows(
    adapter: Adapter, data: Any, y: Any, categorical: Iterable[Hashable] | None
) -> tuple[ReferenceTable, pd.Series | None]:
    bare = isinstance(data, np.ndarray) and not data.dtype.names
    rows = as_frame(data) if adapter.is_numbered else as_frame(data, adapter.inputs, adapter.columns)
    if rows.empty:
        raise ParibusError(f"The data needs rows and columns, but its shape is {rows.shape}.")
    levelled = as_names(categorical)
    if unknown := [name for name in levelled if name not in rows.columns]:
        raise ParibusError(f"categorical names {listing(unknown)}, but the data has {listing(rows.columns)}.")
    adapter.expect_like(data)
    rows = adapter.bind(rows, bare)
    outcomes = None if y is None else as_outcomes(y, rows.index)
    return ReferenceTable(rows, [*levelled, *adapter.level_columns], adapter.bound, outcomes), outcomes


def _without_missing_words(outcomes: pd.Series, adapter: Adapter) -> pd.Series:
    if outcomes.dtype.kind == "O" and (adapter.classes or adapter.output == "value"):
        # "NA" is a missing outcome, unless it is one of the model's classes, or stands in for one.
        words = outcomes.isin(MISSING_WORDS.difference(adapter.classes or ()))
        if words.any() and outcomes[~words].nunique() >= len(adapter.classes or ()):
            outcomes = outcomes.mask(words)
    return outcomes


def _check_scale(adapter: Adapter, outcomes: pd.Series, exposure: Floats | None) -> None:
    if exposure is not None and outcomes.dtype.kind in "iuf":
        outcomes = outcomes / np.where(exposure > 0, exposure, np.nan)
    adapter.check_outcomes(outcomes, exposure)
