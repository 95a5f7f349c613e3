"""XGBoost's scikit-learn wrappers and its native booster."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from paribus.explain_core.errors import ModelError, ParibusError
from paribus.explain_core.models.adapters.base import Adapter
from paribus.explain_core.models.adapters.estimator import EstimatorAdapter, unfitted
from paribus.explain_core.models.recorded import NUMBER, Recorded


class XGBoostBoosterAdapter(Adapter):
    """Like `Booster.predict`, this uses all the trees, whatever the best iteration was."""

    def __init__(self, model: Any) -> None:
        super().__init__(model)
        learner = json.loads(model.save_config())["learner"]
        self._objective = learner["objective"]["name"]
        self.inputs, self.width = model.feature_names, model.num_features()
        self.recorded = _records(model)
        if self._objective.startswith(("binary:", "multi:", "reg:logistic")):
            self.classes = list(range(max(2, int(learner["learner_model_param"]["num_class"]))))
            self.output = "score" if self._objective in ("binary:logitraw", "binary:hinge") else "probability"
        else:
            self.output = "value"

    @property
    def name(self) -> str:
        return "XGBoost"

    def records_for(self, rows: pd.DataFrame) -> Mapping[int, Recorded]:
        """Before version 3.1, XGBoost kept only the codes of categories, so the table must supply them."""
        for at, record in self.recorded.items():
            dtype = rows.dtypes.iloc[at] if record.kind == "levels" else None
            if dtype is not None and dtype.kind == "O" and not isinstance(dtype, pd.CategoricalDtype):
                raise ParibusError(
                    f"XGBoost was fitted on {rows.columns[at]!r} as a category, but did not record its "
                    "levels. Give the column the category dtype that it was fitted on."
                )
        return self.recorded

    def _predict(self, rows: pd.DataFrame) -> Any:
        # These two objectives round their answer to a label, but the margin has it all.
        margin = self._objective in ("multi:softmax", "binary:hinge")
        answer = self.model.predict(self._matrix(self.prepare(rows)), output_margin=margin)
        if self._objective != "multi:softmax":
            return answer
        odds = np.exp(answer.astype(float) - answer.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)

    def leaves_of(self, prepared: Any) -> Any:
        return self.model.predict(self._matrix(prepared), pred_leaf=True)

    def _matrix(self, table: Any) -> Any:
        import xgboost

        types = None if isinstance(table, pd.DataFrame) else self.model.feature_types
        return xgboost.DMatrix(table, feature_types=types, enable_categorical=True)


class XGBoostAdapter(EstimatorAdapter):
    def __init__(self, model: Any) -> None:
        if not model.__sklearn_is_fitted__():
            raise unfitted(model)
        self._booster = XGBoostBoosterAdapter(model.get_booster())
        super().__init__(model)
        # A model file keeps the trees, but not the settings that grew them.
        from_file = model.n_estimators is None and model.booster is not None and model.base_score is not None
        self.can_refit = not from_file

    def _read_inputs(self) -> None:
        booster = self._booster
        self.inputs, self.width, self.recorded = booster.inputs, booster.width, booster.recorded

    def _read_outputs(self) -> None:
        super()._read_outputs()
        self.output = self.output or "value"
        if self.classes and self.model.objective == "binary:logitraw":
            raise ModelError(
                "With binary:logitraw, predict_proba gives no probabilities. Pass model.get_booster()."
            )

    def records_for(self, rows: pd.DataFrame) -> Mapping[int, Recorded]:
        return self._booster.records_for(rows)

    def blank(self) -> Any:
        """Grows as many trees as the model uses, since a fold has no rows to stop early on."""
        best = getattr(self.model, "best_iteration", None)
        rounds = self.model.get_booster().num_boosted_rounds() if best is None else best + 1
        blank = super().blank().set_params(early_stopping_rounds=None, callbacks=None)
        return blank if type(blank).__name__.startswith("XGBRF") else blank.set_params(n_estimators=rounds)

    def leaves_of(self, prepared: Any) -> Any:
        return self.model.apply(prepared)


def _records(booster: Any) -> dict[int, Recorded]:
    types = booster.feature_types or ["float"] * booster.num_features()
    records = {at: Recorded("levels") if kind == "c" else NUMBER for at, kind in enumerate(types)}
    if "c" in types and hasattr(booster, "get_categories"):
        for at, (_, levels) in enumerate(booster.get_categories(export_to_arrow=True).to_arrow()):
            if levels is not None:
                records[at] = Recorded.of_levels(levels.to_pylist(), "category")
    return records
