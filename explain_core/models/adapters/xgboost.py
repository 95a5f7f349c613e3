"""XGBoost's scikit-learn wrappers and its native booster."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from paribus.explain_core.models.adapters.base import Adapter
from paribus.explain_core.models.adapters.estimator import EstimatorAdapter, several_outcomes, unfitted
from paribus.explain_core.models.adapters.offsets import MIN_FIRST_STEP, BaseScore
from paribus.explain_core.models.adapters.traits import weighs_classes
from paribus.explain_core.models.adapters.xgboost_inputs import (
    record_from_table,
    records_of,
    stored_levels,
    trees_of,
)
from paribus.explain_core.models.adapters.xgboost_missing import refuse_lost_missing_code
from paribus.explain_core.models.recorded import Recorded
from paribus.explain_core.utils.errors import ModelError

_SCORES = {"survival:cox": "hazard ratio", "rank": "ranking score"}
_LOG_LINK = ("count:poisson", "reg:gamma", "reg:tweedie")


class XGBoostBoosterAdapter(Adapter):
    """Like `Booster.predict`, this uses all the trees, whatever the best iteration was."""

    tells_stored_zeros = True

    def __init__(self, model: Any) -> None:
        super().__init__(model)
        learner = json.loads(model.save_config())["learner"]
        self._objective, self._settings = learner["objective"]["name"], learner["learner_model_param"]
        self.inputs, self.width = model.feature_names, model.num_features()
        self._levels = stored_levels(model)
        self.recorded = records_of(model, self._levels)
        if self._objective.startswith(("binary:", "multi:", "reg:logistic")):
            self.classes = list(range(max(2, int(self._settings["num_class"]))))
            self.output = "score" if self._objective in ("binary:logitraw", "binary:hinge") else "probability"
        else:
            self.output = "value"
        if self.classes and int(self._settings["num_target"]) > 1:
            raise several_outcomes(self.name)
        self.score_name = _SCORES.get(self._objective) or _SCORES.get(self._objective.partition(":")[0])
        if self._objective == "reg:quantileerror":
            self.quantile = round(
                _first_number(learner["objective"]["quantile_loss_param"]["quantile_alpha"]), 6
            )
        elif self._objective == "reg:absoluteerror":
            self.quantile = 0.5
        weighted = weighs_classes(learner["objective"].get("reg_loss_param", {}))
        self.rebalanced = "class weights" if self.classes and weighted else None

    @property
    def name(self) -> str:
        return "XGBoost"

    def records_for(self, rows: pd.DataFrame) -> Mapping[int, Recorded]:
        return {
            at: record_from_table(self.model, at, rows.iloc[:, at], self._levels.get(at))
            if record.kind == "levels"
            else record
            for at, record in self.recorded.items()
        }

    def check_rows(self, rows: pd.DataFrame) -> None:
        self.check_missing_code(self, rows)

    def check_missing_code(self, caller: Adapter, rows: pd.DataFrame) -> None:
        if not caller.takes_sparse:
            refuse_lost_missing_code(
                self.model, rows, lambda some, code: self._matrix(caller.prepare(some), code)
            )

    def base_score(self) -> BaseScore | None:
        trees = trees_of(self.model, 1) if self._objective in _LOG_LINK else []
        if not trees or (step := abs(trees[0]["base_weights"][0])) < MIN_FIRST_STEP:
            return None
        value = _first_number(self._settings["base_score"])
        # Before version 2, it was always 0.5.
        return BaseScore(value, self._settings.get("boost_from_average") == "1" and value != 0.5, step)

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

    def _matrix(self, table: Any, missing: float = np.nan) -> Any:
        import xgboost

        types = None if isinstance(table, pd.DataFrame) else self.model.feature_types
        return xgboost.DMatrix(table, missing=missing, feature_types=types, enable_categorical=True)


class XGBoostAdapter(EstimatorAdapter):
    tells_stored_zeros = True

    def __init__(self, model: Any) -> None:
        if not model.__sklearn_is_fitted__():
            raise unfitted(model)
        self._booster = XGBoostBoosterAdapter(model.get_booster())
        super().__init__(model)
        # A model file keeps the trees, but not the settings that grew them.
        self._from_file = (
            model.n_estimators is None and model.booster is not None and model.base_score is not None
        )
        self.can_refit &= not self._from_file

    def _read_inputs(self) -> None:
        booster = self._booster
        self.inputs, self.width, self.recorded = booster.inputs, booster.width, booster.recorded

    def _read_outputs(self) -> None:
        super()._read_outputs()
        self.output = self.output or "value"
        booster = self._booster
        self.score_name, self.quantile = booster.score_name, booster.quantile
        self.rebalanced = booster.rebalanced
        if self.classes and self.model.objective == "binary:logitraw":
            raise ModelError(
                "With binary:logitraw, predict_proba gives no probabilities. Pass model.get_booster()."
            )

    def records_for(self, rows: pd.DataFrame) -> Mapping[int, Recorded]:
        # The user's own `feature_types` declare columns of codes. A file's are those of the trees.
        declared = self.model.feature_types is not None and not self._from_file
        is_plain = all(dtype.kind != "O" for dtype in rows.dtypes)
        return self.recorded if declared and is_plain else self._booster.records_for(rows)

    def check_rows(self, rows: pd.DataFrame) -> None:
        if pd.isna(self.model.missing):
            self._booster.check_missing_code(self, rows)

    def base_score(self) -> BaseScore | None:
        return self._booster.base_score()

    def unfitted_clone(self) -> Any:
        """Grows as many trees as the model uses, since a fold has no rows to stop early on."""
        best = getattr(self.model, "best_iteration", None)
        rounds = self.model.get_booster().num_boosted_rounds() if best is None else best + 1
        clone = super().unfitted_clone().set_params(early_stopping_rounds=None, callbacks=None)
        return clone if type(clone).__name__.startswith("XGBRF") else clone.set_params(n_estimators=rounds)

    def leaves_of(self, prepared: Any) -> Any:
        return self.model.apply(prepared)


def _first_number(text: str) -> float:
    """XGBoost's releases write a setting as "0.9", "[0.9]" or "(0.9,)"."""
    return float(text.split(",")[0].strip("[()]"))
