"""scikit-learn's pipelines, searches, calibrators and other wrappers."""

from collections.abc import Callable, Hashable, Mapping
from copy import copy
from typing import Any

import pandas as pd

from paribus.explain_core.models.adapters.base import Adapter
from paribus.explain_core.models.adapters.estimator import EstimatorAdapter, inputs_of, seeded
from paribus.explain_core.models.adapters.tracing import Tracer
from paribus.explain_core.models.adapters.wrappers import (
    branches,
    final_step,
    is_a,
    line_up,
    members,
    own_threshold,
    stages,
    unused_inputs,
)
from paribus.explain_core.models.recorded import Recorded

_ENSEMBLES = ("_BaseVoting", "_BaseStacking")


class CompositeAdapter(EstimatorAdapter):
    """Predicts through the whole model, and asks its parts for what only they know."""

    def __init__(self, model: Any, adapt: Callable[[Any], Adapter]) -> None:
        self._adapt = adapt
        *self._transformers, last = line_up(model)
        self._last = adapt(last)
        super().__init__(model)
        self.can_refit &= self._last.can_refit

    @property
    def name(self) -> str:
        core = self.model
        while not is_a(core, *_ENSEMBLES) and (parts := stages(core)[-1:] or members(core)):
            core = parts[0]
        return type(core).__name__

    def _read_outputs(self) -> None:
        super()._read_outputs()
        if self.classes is None and stages(self.model):
            self.output = self._last.output
        last = self._last
        if last.score_name and isinstance(last, EstimatorAdapter):
            self.output, self.score_name, self._method = last.output, last.score_name, last._method
        final = final_step(self.model)
        levels = {self._adapt(member).quantile for member in _deciders(final)} or {last.quantile}
        self.quantile = levels.pop() if len(levels) == 1 else None
        if is_a(final, "BaseThresholdClassifier"):
            self.threshold = own_threshold(final, self.output == "probability")
        elif final is last.model:
            self.threshold = last.threshold

    def _scores_each_class(self) -> bool:
        # A search's own settings don't show the ones that it chose.
        return super()._scores_each_class() and not self._last.labels_only

    def _read_inputs(self) -> None:
        last = self._last.inputs, self._last.width
        self.inputs, self.width = inputs_of(self._transformers[0]) if self._transformers else last
        self.unused = unused_inputs(self.model)
        self.recorded = Tracer(self._adapt).records(self.model, self.width or 0)

    def spell(self, name: Hashable) -> str:
        return super().spell(name) if self._transformers else self._last.spell(name)

    def records_for(self, rows: pd.DataFrame) -> Mapping[int, Recorded]:
        if self._transformers or self._last.recorded is (own := self._last.records_for(rows)):
            return self.recorded
        return own

    def leaves_of(self, prepared: Any) -> Any:
        if self.name != type(self._last.model).__name__:
            return Adapter.leaves_of(self, prepared)
        for transformer in self._transformers:
            # The samplers of imbalanced-learn act only while fitting.
            prepared = prepared if hasattr(transformer, "fit_resample") else transformer.transform(prepared)
        return self._last.leaves_of(prepared)

    def blank(self) -> Any:
        return seeded(self._blank(self.model))

    def _blank(self, part: Any) -> Any:
        """Like `clone`, but with what fitting settled: a search's winner, the columns, the levels."""
        from sklearn.base import clone

        if part is None or isinstance(part, str):
            return part
        if is_a(part, "BaseSearchCV"):
            return self._blank(part.best_estimator_)
        if inner := self._blank_parts(part):
            return _rebuilt(part, inner)
        if is_a(part, "_BaseEncoder") and getattr(part, "handle_unknown", None) == "error":
            # A rare level may be missing from a fold. Knowing its name tells nothing of any outcome.
            return clone(part).set_params(categories=part.categories_)
        adapter = self._adapt(part) if hasattr(part, "predict") else None
        return adapter.blank() if isinstance(adapter, EstimatorAdapter) else clone(part)

    def _blank_parts(self, part: Any) -> dict[str, Any]:
        if is_a(part, "Pipeline"):
            return {"steps": [(name, self._blank(step)) for name, step in part.steps]}
        if is_a(part, "ColumnTransformer"):
            # A selector by dtype would choose anew, and could choose a column that is only padding now.
            chosen = {name: columns for name, _, columns in part.transformers_}
            used = [
                # "remainder" is a reserved name.
                ("the_remainder", self._blank(step), positions)
                if name == "remainder"
                else (name, self._blank(step), chosen[name])
                for name, step, positions in branches(part)
            ]
            return {"transformers": used, "remainder": "drop"}
        if is_a(part, *_ENSEMBLES):
            return {
                "estimators": [(name, self._blank(inner)) for name, inner in part.named_estimators_.items()]
            }
        role = "regressor" if is_a(part, "TransformedTargetRegressor") else "estimator"
        return {role: self._blank(inner[0])} if (inner := members(part)) else {}

    def fit_options(self) -> Mapping[str, Any]:
        core, prefix = self.model, ""
        while is_a(core, "Pipeline", "BaseSearchCV", "TransformedTargetRegressor"):
            prefix += f"{core.steps[-1][0]}__" if stages(core) else ""
            core = (stages(core) or members(core))[-1]
        if core is not self._last.model or not isinstance(self._last, EstimatorAdapter):
            return {}
        return {prefix + key: value for key, value in self._last.fit_options().items()}


def _deciders(model: Any) -> list[Any]:
    """The models whose loss an ensemble's answer follows."""
    return [model.final_estimator_] if is_a(model, "_BaseStacking") else members(model)


def _rebuilt(part: Any, inner: Mapping[str, Any]) -> Any:
    """A clone with these settings replaced. They are never cloned themselves, which CatBoost can't bear."""
    from sklearn.base import clone

    shell = copy(part)
    vars(shell).update(dict.fromkeys(inner))
    blank = clone(shell)
    vars(blank).update(inner)
    return blank
