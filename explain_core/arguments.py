"""From the arguments of `Explainer` to a context, with each one checked."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, cast

import numpy as np
import pandas as pd

from paribus.explain_core.context import Context
from paribus.explain_core.data.change_limits import Rule, read_limits
from paribus.explain_core.data.derived import Derivation, Formula, checked_formulas, with_derived
from paribus.explain_core.data.groups import Grouping
from paribus.explain_core.data.row_values import as_amounts, as_times, column_name, row_values
from paribus.explain_core.data.sampling import Sampling
from paribus.explain_core.data.table import ReferenceTable, as_names
from paribus.explain_core.models.adapters import Adapter, PredictFunction
from paribus.explain_core.models.decision import Decision, checked_threshold
from paribus.explain_core.models.intake import validate_inputs
from paribus.explain_core.models.linking import LinkedPredictor
from paribus.explain_core.models.predictor import Predictor
from paribus.explain_core.models.residual_source import ResidualSource
from paribus.explain_core.models.residuals import ResidualFunction
from paribus.explain_core.models.target import Target, Task
from paribus.explain_core.models.transform import OutcomeTransform, TransformName, transform_named
from paribus.explain_core.profiles.profiler import Profiler
from paribus.explain_core.utils.arrays import Floats
from paribus.explain_core.utils.errors import ParibusError, listing

_ROWS_TO_CHECK_SCALE = 2_000


@dataclass(frozen=True, eq=False, kw_only=True)
class Arguments:
    """As the user gave them. `Explainer` describes each."""

    model: Any
    data: Any
    y: Any
    label: str | None
    task: Task | None
    target_class: Any
    categorical: Iterable[Hashable] | None
    predict_function: PredictFunction | None
    residual_function: ResidualFunction | None
    reference: str | None
    predictions: Any
    groups: Any
    time: Any
    weights: Any
    exposure: Any
    transform: TransformName | None
    derived: Mapping[Any, Derivation] | None
    threshold: float | None
    decision: Sequence[str] | None
    limits: Mapping[Any, Rule] | None
    labels: Mapping[Any, str] | None
    units: Mapping[Any, str] | None


def make_context(given: Arguments) -> Context:
    if hasattr(given.data, "to_pandas"):
        given = replace(given, data=given.data.to_pandas())
    transform, formulas = transform_named(given.transform), _formulas(given)
    if formulas:
        given = replace(given, data=with_derived(pd.DataFrame(given.data), formulas))
    predictor, y, target = _validated(given)
    data = _all_columns(given, predictor.table)
    read = predictor.table.names
    if transform:
        _check_transform(transform, given, predictor, y, target)
    if formulas or transform:
        predictor = LinkedPredictor(predictor, formulas, transform, data, y, as_names(given.categorical))
    table = predictor.table
    sampling = _sampling(given, data, table, y)
    if y is not None and sampling.weights is not None:
        y = _counted_outcomes(y, target, sampling)
    target = _with_decision(_with_wording(target, table, given), predictor.adapter, given)
    unread = data.drop(columns=[*read, *table.names, *table.derived], errors="ignore")
    source = ResidualSource(
        predictor, y, target, given.predictions, given.residual_function, sampling, unread
    )
    return Context(
        label=predictor.adapter.name if given.label is None else str(given.label),
        predictor=predictor,
        profiler=Profiler(predictor),
        target=target,
        y=y,
        residual_source=source,
        reference=source.checked(given.reference),
        limits=read_limits(table, given.limits, unread.columns, predictor.derived_columns),
        labels=dict(given.labels or {}),
        units=dict(given.units or {}),
    )


def _formulas(given: Arguments) -> list[Formula]:
    if given.derived is None:
        return []
    if not isinstance(given.data, pd.DataFrame | Mapping):
        raise ParibusError("derived refers to columns by name, so the data must be a DataFrame.")
    return checked_formulas(given.derived, pd.DataFrame(given.data))


def _check_transform(
    transform: OutcomeTransform, given: Arguments, own: Predictor, y: pd.Series | None, target: Target
) -> None:
    if target.task != "regression" or target.score_name or given.exposure is not None:
        raise ParibusError("transform is for a model of an amount, not of a class, a score or a rate.")
    if y is not None and y.notna().any():
        known = np.flatnonzero(y.notna())
        some = known[:: 1 + len(known) // _ROWS_TO_CHECK_SCALE]
        transform.check(target.pick(own.at_positions(some)), target.observed(y))


def _all_columns(given: Arguments, table: ReferenceTable) -> pd.DataFrame:
    return pd.DataFrame(given.data) if isinstance(given.data, pd.DataFrame | Mapping) else table.data


def _validated(given: Arguments) -> tuple[Predictor, pd.Series | None, Target]:
    """A column that was named as groups, time, weights or exposure goes to the model only if it needs it."""
    task = given.task or (None if given.exposure is None else "regression")
    if given.transform and not hasattr(given.model, "classes_"):
        task = task or "regression"

    def exposure_of(table: ReferenceTable, y: pd.Series) -> Floats:
        values = row_values(given.exposure, _all_columns(given, table), "exposure")
        return as_amounts(values, y.notna().to_numpy(), "exposure")

    def validate(data: Any) -> tuple[Predictor, pd.Series | None, Target]:
        return validate_inputs(
            given.model,
            data,
            given.y,
            task,
            given.target_class,
            given.categorical,
            given.predict_function,
            None if given.exposure is None else exposure_of,
        )

    named = [column_name(one) for one in (given.groups, given.time, given.weights, given.exposure)]
    named = [name for name in named if name is not None]
    if isinstance(given.data, pd.DataFrame) and any(name in given.data for name in named):
        try:
            return validate(given.data.drop(columns=named, errors="ignore"))
        except ParibusError:
            pass
    return validate(given.data)


def _sampling(given: Arguments, data: pd.DataFrame, table: ReferenceTable, y: pd.Series | None) -> Sampling:
    needed = np.zeros(len(table), dtype=bool) if y is None else y.notna().to_numpy()
    weights, exposure = (
        None if values is None else as_amounts(row_values(values, data, what), needed, what)
        for what, values in (("weights", given.weights), ("exposure", given.exposure))
    )
    time = None if given.time is None else as_times(row_values(given.time, data, "time"), needed)
    grouping = None
    if given.groups is not None and given.groups is not False:
        labels = row_values(given.groups, data, "groups")
        grouping = Grouping.of(labels, table.shuffled, "given", () if labels.name is None else (labels.name,))
        if grouping.count < 2:
            raise ParibusError("groups puts all rows in one group, so none is left to judge the model on.")
    return Sampling(grouping, time.codes if time else None, weights, exposure, given.groups is None, time)


def _counted_outcomes(y: pd.Series, target: Target, sampling: Sampling) -> pd.Series:
    """Outcomes per unit of exposure. A row that counts for nothing has none."""
    assert sampling.weights is not None
    counts = sampling.weights > 0
    if sampling.exposure is None:
        return y if counts.all() else y.where(counts)
    if target.task != "regression":
        raise ParibusError("exposure is for counts and amounts. For a classifier, use weights.")
    per_unit = np.divide(target.observed(y), sampling.exposure, out=np.full(len(y), np.nan), where=counts)
    return pd.Series(per_unit, name=y.name)


def _with_wording(target: Target, table: ReferenceTable, given: Arguments) -> Target:
    """Gives the table's columns their labels and units, and the target its own."""
    outcome = target.name or "y"
    others = given.data.columns if isinstance(given.data, pd.DataFrame) else ()
    labels, units = given.labels or {}, given.units or {}
    for what, texts in (("labels", labels), ("units", units)):
        if not isinstance(texts, Mapping) or not all(isinstance(text, str) for text in texts.values()):
            raise ParibusError(f"{what} must be a dict of {{name: text}}, not {texts!r}.")
        if unknown := [name for name in texts if name not in (*table.names, *others, outcome)]:
            raise ParibusError(
                f"{what} names {listing(unknown)}. Choose from {listing([outcome, *table.names])}."
            )
    for name, column in table.columns.items():
        column.label, column.unit = labels.get(name, column.label), units.get(name, "")
    per_unit = given.exposure is not None
    if target.name is None and outcome in table.columns:
        return replace(target, per_unit=per_unit)
    return replace(target, given_label=labels.get(outcome), unit=units.get(outcome, ""), per_unit=per_unit)


def _with_decision(target: Target, adapter: Adapter, given: Arguments) -> Target:
    words = given.decision
    if words is not None and (isinstance(words, str) or len(words) != 2):
        raise ParibusError(f'decision must name both sides, as in ("Approved", "Declined"), not {words!r}.')
    if given.threshold is not None:
        threshold = checked_threshold(given.threshold, target.is_probability)
    elif adapter.threshold is not None and len(target.classes) == 2:
        # The model's own threshold is for its last class.
        last = replace(target, target_class=target.classes[-1], decision=Decision(adapter.threshold))
        threshold = cast(float, last.for_class(target.target_class).threshold)
    elif words is None:
        return target
    else:
        raise ParibusError("decision names the two sides of a threshold, so it needs a threshold too.")
    return replace(target, decision=Decision(threshold, *map(str, words or ())))
