"""scikit-learn's pipelines, searches, calibrators and other wrappers."""

from collections.abc import Callable, Hashable, Mapping
from copy import copy
from typing import Any

import pandas as pd

from paribus.explain_core.models.adapters.base import Adapter
from paribus.explain_core.models.adapters.estimator import ENCODERS, EstimatorAdapter, inputs_of
from paribus.explain_core.models.adapters.offsets import BaseScore
from paribus.explain_core.models.adapters.refits import seeded
from paribus.explain_core.models.adapters.tracing import Tracer
from paribus.explain_core.models.adapters.traits import own_threshold
from paribus.explain_core.models.pipelines import (
    ENSEMBLES,
    SEARCHES,
    STACKS,
    THRESHOLD_CLASSIFIERS,
    branches,
    final_step,
    first_steps,
    is_a,
    line_up,
    members,
    stages,
    unused_inputs,
)
from paribus.explain_core.models.recorded import Recorded


class CompositeAdapter(EstimatorAdapter):
    """Predicts through the whole model, and asks its parts for what only they know."""

    def __init__(self, model: Any, adapt: Callable[[Any], Adapter]) -> None:
        self._adapt = adapt
        *self._transformers, last = line_up(model)
        self._last = adapt(last)
        #: Whether the model's answer is that of its last estimator, unchanged.
        self._is_direct = final_step(model) is last
        super().__init__(model)
        self.can_refit &= self._last.can_refit
        self.tells_stored_zeros = self._last.tells_stored_zeros
        self.omits_offset = self._is_direct and self._last.omits_offset

    @property
    def name(self) -> str:
        core = self.model
        while not is_a(core, *ENSEMBLES) and (parts := stages(core)[-1:] or members(core)):
            core = parts[0]
        return type(core).__name__

    def _read_outputs(self) -> None:
        super()._read_outputs()
        last, final = self._last, final_step(self.model)
        if self.classes is None and (self._is_direct or stages(self.model)):
            self.output = last.output
        if self._is_direct and isinstance(last, EstimatorAdapter):
            self._method, self.threshold = last._method, last.threshold
        if is_a(final, *THRESHOLD_CLASSIFIERS):
            self.threshold = own_threshold(final, self.output == "probability")
        self.score_name = last.score_name
        # An ensemble predicts a quantile only if all that make its answer do.
        deciders = [final.final_estimator_] if is_a(final, *STACKS) else members(final)
        levels = {self._adapt(member).quantile for member in deciders} or {last.quantile}
        self.quantile = levels.pop() if len(levels) == 1 else None

    def _scores_each_class(self) -> bool:
        # A search's own settings don't show the ones that it chose.
        return super()._scores_each_class() and not self._last.labels_only

    def _read_inputs(self) -> None:
        readers = [self._reader(part) for part in first_steps(self.model)]
        # LightGBM records "a b" as "a_b", but takes either. The other members of an ensemble don't.
        exact = (reader for reader in readers if reader.inputs and reader.spell("a b") == "a b")
        self._first = next(exact, readers[0])
        self.inputs, self.width = self._first.inputs, self._first.width
        self.unused = unused_inputs(self.model)
        self.recorded = Tracer(self._adapt).records(self.model, self.width or 0)

    def _reader(self, part: Any) -> Adapter:
        """An adapter that knows the columns of one of the first steps."""
        if part is self._last.model:
            return self._last
        if hasattr(part, "predict") and not hasattr(part, "transform"):
            return self._adapt(part)
        reader = Adapter(part)
        reader.inputs, reader.width = inputs_of(part)
        return reader

    def spell(self, name: Hashable) -> str:
        return self._first.spell(name)

    def records_for(self, rows: pd.DataFrame) -> Mapping[int, Recorded]:
        if self._transformers or self._last.recorded is (own := self._last.records_for(rows)):
            return self.recorded
        return own

    def base_score(self) -> BaseScore | None:
        return self._last.base_score() if self._is_direct else None

    def leaves_of(self, prepared: Any) -> Any:
        if self.name != type(self._last.model).__name__:
            return Adapter.leaves_of(self, prepared)
        for transformer in self._transformers:
            prepared = transformer.transform(prepared)
        return self._last.leaves_of(prepared)

    def unfitted_clone(self) -> Any:
        return seeded(self._clone(self.model))

    def _clone(self, part: Any) -> Any:
        """Like `clone`, but with what fitting settled: a search's winner, the columns, the levels."""
        from sklearn.base import clone

        if part is None or isinstance(part, str):
            return part
        # A threshold changes no probability, so it need not be tuned again.
        if is_a(part, *SEARCHES, *THRESHOLD_CLASSIFIERS) and members(part):
            return self._clone(members(part)[0])
        if inner := self._cloned_parts(part):
            return _rebuilt(part, inner)
        if (
            is_a(part, *ENCODERS)
            and getattr(part, "handle_unknown", None) == "error"
            and hasattr(part, "categories_")
        ):
            # A rare level may be missing from a fold. Knowing its name tells nothing of any outcome.
            return clone(part).set_params(categories=part.categories_)
        adapter = self._adapt(part) if hasattr(part, "predict") else None
        return adapter.unfitted_clone() if isinstance(adapter, EstimatorAdapter) else clone(part)

    def _cloned_parts(self, part: Any) -> dict[str, Any]:
        if is_a(part, "Pipeline"):
            return {"steps": [(name, self._clone(step)) for name, step in part.steps]}
        if is_a(part, "ColumnTransformer"):
            # A selector by dtype would choose anew, and could choose a column that is only padding now.
            chosen = {name: columns for name, _, columns in part.transformers_}
            used = [
                # "remainder" is a reserved name.
                ("the_remainder", self._clone(step), positions)
                if name == "remainder"
                else (name, self._clone(step), chosen[name])
                for name, step, positions in branches(part, part.n_features_in_)
            ]
            return {"transformers": used, "remainder": "drop"}
        if is_a(part, *ENSEMBLES):
            return {
                "estimators": [(name, self._clone(inner)) for name, inner in part.named_estimators_.items()]
            }
        role = "regressor" if is_a(part, "TransformedTargetRegressor") else "estimator"
        return {role: self._clone(inner[0])} if (inner := members(part)) else {}

    def fit_options(self) -> Mapping[str, Any]:
        core = final_step(self.model)
        while is_a(core, "TransformedTargetRegressor", *THRESHOLD_CLASSIFIERS) and members(core):
            core = final_step(members(core)[0])
        last = self._last
        return last.fit_options() if core is last.model and isinstance(last, EstimatorAdapter) else {}


def _rebuilt(part: Any, inner: Mapping[str, Any]) -> Any:
    """A clone with these settings replaced. They are never cloned themselves, which fails for CatBoost."""
    from sklearn.base import clone

    shell = copy(part)
    vars(shell).update(dict.fromkeys(inner))
    rebuilt = clone(shell)
    vars(rebuilt).update(inner)
    return rebuilt
