"""What analyses need of a model and its reference rows."""

from collections.abc import Callable, Collection, Hashable, Mapping
from dataclasses import dataclass, field, replace
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

import numpy as np
import pandas as pd

from paribus.explain_core.data.change_limits import Limit
from paribus.explain_core.data.derived import Formula
from paribus.explain_core.data.groups import Grouping, best_supported
from paribus.explain_core.data.ids import is_id_name
from paribus.explain_core.data.observations import Observations, observe, observe_one
from paribus.explain_core.data.relations import Relation, exact_relations
from paribus.explain_core.data.sampling import Sampling
from paribus.explain_core.data.table import ReferenceTable
from paribus.explain_core.models.linking import LinkedPredictor
from paribus.explain_core.models.predictor import Predictor
from paribus.explain_core.models.residual_source import ResidualSource
from paribus.explain_core.models.residuals import ASK_FOR_REFERENCE, Residuals
from paribus.explain_core.models.target import Target
from paribus.explain_core.neighbours import Metric, NeighbourSearch
from paribus.explain_core.profiles.auto_metric import auto_metric
from paribus.explain_core.profiles.global_importance import global_importance
from paribus.explain_core.profiles.profiler import Profiler
from paribus.explain_core.utils.arrays import Floats
from paribus.explain_core.utils.caching import Cache, lazy
from paribus.explain_core.utils.errors import ParibusError, listing

P = ParamSpec("P")
T = TypeVar("T")


@dataclass(frozen=True, eq=False, repr=False)
class Context:
    """One output of one model, over its reference rows. Each property is computed when first read.

    `dataclasses.replace` gives the context for another class or label. The copy shares the model's
    predictions and refits, and computes the rest again.
    """

    label: str
    predictor: Predictor
    profiler: Profiler
    target: Target
    y: pd.Series | None
    residual_source: ResidualSource
    #: "held-out", "training", or None until the user says whether the model saw the reference rows.
    reference: str | None
    #: How the user lets variables change in flips and recourse.
    limits: Mapping[Hashable, Limit] = field(default_factory=dict)
    #: The user's words for any column, whether or not the model reads it.
    labels: Mapping[Hashable, str] = field(default_factory=dict)
    units: Mapping[Hashable, str] = field(default_factory=dict)
    _computed: Cache[Any] = field(default_factory=lambda: Cache(64), init=False)

    @property
    def table(self) -> ReferenceTable:
        return self.predictor.table

    @property
    def unread(self) -> pd.DataFrame:
        """The data's columns that are no variables of the model."""
        return self.residual_source.unread

    def observe(self, given: Any) -> Observations:
        """A user's rows, checked and in the model's dtypes."""
        self.predictor.require_unchanged()
        return observe(self.table, given, self.predictor.adapter.align)

    def observe_one(self, given: Any) -> Observations:
        return observe_one(self.observe(given))

    def predict(self, rows: Observations) -> Floats:
        """The explained output, from the model's own method."""
        if not len(rows):
            return np.empty(0)
        if (known := rows.outputs.find(self.target)) is not None:
            return known.copy()
        return self.target.pick(rows.outputs.get(None, lambda: self.predictor.matrix(rows.rows))).copy()

    def with_prediction(self, row: Observations, prediction: float) -> Observations:
        """The row, which now keeps an answer that the model has already given for it."""
        row.outputs.get(self.target, lambda: np.array([prediction]))
        return row

    @lazy
    def reference_predictions(self) -> Floats:
        """The model's own predictions for the reference rows. NaN for a row that it refuses."""
        return self.target.pick(self.predictor.at_reference)

    @property
    def why_no_residuals(self) -> str | None:
        """Why there can be no residuals, or None if there are."""
        return self.residual_source.why_none

    @property
    def awaits_reference(self) -> bool:
        """Whether the user has yet to say if the model saw the reference rows."""
        source = self.residual_source.source(self.target, self.reference)
        return not self.why_no_residuals and source == "unstated"

    @property
    def why_no_evidence(self) -> str | None:
        """Why the residuals don't show how the model does on new rows, or None if they do."""
        return self.why_no_residuals or (ASK_FOR_REFERENCE if self.awaits_reference else self.residuals.doubt)

    def require_honest_residuals(self, purpose: str) -> None:
        self.predictor.require_unchanged()
        if self.awaits_reference:
            raise ParibusError(
                f"{purpose} needs to know whether the model was fitted on the reference rows. "
                'Pass reference="held-out" or "training" (--reference on the command line).'
            )
        if self.why_no_evidence:
            raise ParibusError(f"{purpose} needs honest residuals. {self.why_no_evidence}")

    @lazy
    def residuals(self) -> Residuals:
        if self.why_no_residuals:
            raise ParibusError(self.why_no_residuals)
        return self.residual_source.residuals(self.target, self.reference)

    @property
    def given_sampling(self) -> Sampling:
        """As the user stated it. Unlike `sampling`, it never looks for groups, and so takes no refit."""
        return self.residual_source.sampling

    @lazy
    def sampling(self) -> Sampling:
        """Groups, time and weights. Finding groups takes the residuals, and so may refit the model."""
        given = self.given_sampling
        if not given.detects_groups or self.why_no_evidence:
            return given
        found = best_supported(self.residual_source.candidate_groupings, self.residuals.differences)
        return replace(given, grouping=next(filter(self._is_no_variable, found), None))

    def _is_no_variable(self, grouping: Grouping) -> bool:
        """Errors that differ between the levels of a variable are the model's bias, not a sign of groups."""
        if grouping.origin != "column" or (name := grouping.names[0]) not in self.table.columns:
            return True
        return is_id_name(name) or not self.global_importance[self.table.names.index(name)]

    @lazy
    def global_importance(self) -> Floats:
        """How much the model uses each variable, from 0 to 1."""
        return global_importance(self.profiler, self.target)

    def metric(self, kind: Any, variables: Any = None) -> Metric:
        """The distance that the user asked for, checked."""
        metric = Metric.checked(self.table, kind, variables)
        if metric.kind == "auto":
            return self._auto_metric
        return metric.weighted_by(self.table, self.global_importance) if kind == "weighted" else metric

    @lazy
    def _auto_metric(self) -> Metric:
        observed = None
        if self.y is not None and not self.why_no_residuals:
            observed = np.where(self.predictor.usable, self.target.observed(self.y), np.nan)
        return auto_metric(self.profiler, self.target, observed)

    @lazy
    def relations(self) -> list[Relation]:
        """The exact relations between variables, such as a total and its parts."""
        return exact_relations(self.table)

    @lazy
    def keepable_relations(self) -> dict[Hashable, Relation]:
        """The relations that can be kept by deriving their first column, by the name of that column."""
        kept: dict[Hashable, Relation] = {}
        for one in self.relations:
            total = self.table.columns[one.names[0]]
            taken = {name for other in kept.values() for name in other.names}
            if not one.is_one_hot and not total.is_category and total.name not in taken:
                kept[total.name] = one
        return kept

    def keeping(self, totals: Collection[Hashable]) -> "Context":
        """This context, with those columns derived from the relations that the rows show."""
        if unknown := [name for name in totals if name not in self.keepable_relations]:
            found = listing(self.keepable_relations) or "no column"
            raise ParibusError(f"No exact relation was found for {listing(unknown)}, but for {found}.")
        data = self.table.data
        # A later relation's total is no part of an earlier one, so the later ones are computed last.
        formulas = [
            Formula.of_relation(relation, data)
            for name, relation in self.keepable_relations.items()
            if name in totals
        ]
        linked = LinkedPredictor(self.predictor, formulas, None, data, self.y)
        return replace(self, predictor=linked, profiler=Profiler(linked))

    @lazy
    def search(self) -> NeighbourSearch:
        return NeighbourSearch(self.predictor)

    @lazy
    def outcome_search(self) -> NeighbourSearch:
        """Searches the rows that the model takes and, if any row has a residual, that have one."""
        eligible = self.predictor.usable
        if not self.why_no_residuals:
            eligible = eligible & self.residual_source.has_residual(self.target, self.reference)
        return self.search if eligible.all() else NeighbourSearch(self.predictor, eligible)


def once_per_context(compute: Callable[Concatenate[Context, P], T]) -> Callable[Concatenate[Context, P], T]:
    """Keep a function's result for each context and set of arguments, which must be hashable.

    This is how the layers above add properties of their own to a context.
    """

    @wraps(compute)
    def cached(context: Context, /, *args: P.args, **kwargs: P.kwargs) -> T:
        key: Hashable = (compute, args, tuple(kwargs.items()))
        value: T = context._computed.get(key, lambda: compute(context, *args, **kwargs))
        return value

    return cached
