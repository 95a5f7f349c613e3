"""XGBoost's scikit-learn wrappers and its native booster."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from paribus.explain_core.models.adapters.base import Adapter
from paribus.explain_core.models.adapters.estimator import EstimatorAdapter, several_outcomes, unfitted
from paribus.explain_core.models.adapters.traits import weighs_classes
from paribus.explain_core.models.recorded import NUMBER, Recorded
from paribus.explain_core.utils.errors import ModelError, ParibusError

_SCORES = {"survival:cox": "hazard ratio", "rank": "ranking score"}


class XGBoostBoosterAdapter(Adapter):
    """Like `Booster.predict`, this uses all the trees, whatever the best iteration was."""

    def __init__(self, model: Any) -> None:
        super().__init__(model)
        learner = json.loads(model.save_config())["learner"]
        self._objective = learner["objective"]["name"]
        self.inputs, self.width = model.feature_names, model.num_features()
        self._levels = _levels(model)
        self.recorded = _records(model, self._levels)
        if self._objective.startswith(("binary:", "multi:", "reg:logistic")):
            self.classes = list(range(max(2, int(learner["learner_model_param"]["num_class"]))))
            self.output = "score" if self._objective in ("binary:logitraw", "binary:hinge") else "probability"
        else:
            self.output = "value"
        if self.classes and int(learner["learner_model_param"]["num_target"]) > 1:
            raise several_outcomes(self.name)
        self.score_name = _SCORES.get(self._objective) or _SCORES.get(self._objective.partition(":")[0])
        self.quantile = _quantile(learner["objective"])
        weighted = weighs_classes(learner["objective"].get("reg_loss_param", {}))
        self.rebalanced = "class weights" if self.classes and weighted else None

    @property
    def name(self) -> str:
        return "XGBoost"

    def records_for(self, rows: pd.DataFrame) -> Mapping[int, Recorded]:
        """Where XGBoost kept only a category's codes, or garbled its levels, the table must show them."""
        records = dict(self.recorded)
        for at, record in self.recorded.items():
            if record.kind == "levels" and rows.dtypes.iloc[at].kind == "O":
                column, kept = rows.iloc[:, at], self._levels.get(at)
                levels = column.astype("category").cat.categories.tolist()
                if not (_garbles_to(levels, kept) if kept else isinstance(column.dtype, pd.CategoricalDtype)):
                    raise ParibusError(
                        f"XGBoost was fitted on {column.name!r} as a category, but did not record all its "
                        "levels. Give the column the category dtype that it was fitted on."
                    )
                records[at] = Recorded.of_levels(levels, "category")
        return records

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
        self.can_refit &= not from_file

    def _read_inputs(self) -> None:
        booster = self._booster
        self.inputs, self.width, self.recorded = booster.inputs, booster.width, booster.recorded

    def _read_outputs(self) -> None:
        super()._read_outputs()
        self.output = self.output or "value"
        booster = self._booster
        self.score_name, self.quantile, self.rebalanced = (
            booster.score_name,
            booster.quantile,
            booster.rebalanced,
        )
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


def _quantile(objective: Mapping[str, Any]) -> float | None:
    if objective["name"] == "reg:quantileerror":
        # Written as "0.9", "[0.9]" or "(0.9,)", in single precision.
        return round(
            float(objective["quantile_loss_param"]["quantile_alpha"].strip("[(").split(",")[0].strip("])")), 6
        )
    return 0.5 if objective["name"] == "reg:absoluteerror" else None


def _levels(booster: Any) -> dict[int, Any]:
    """An Arrow array for each category column. XGBoost has recorded them since version 3.1."""
    if "c" not in (booster.feature_types or ()) or not hasattr(booster, "get_categories"):
        return {}
    columns = booster.get_categories(export_to_arrow=True).to_arrow()
    return {at: levels for at, (_, levels) in enumerate(columns) if levels is not None}


def _records(booster: Any, levels: Mapping[int, Any]) -> dict[int, Recorded]:
    types = booster.feature_types or ["float"] * booster.num_features()
    return {at: Recorded("levels") if kind == "c" else NUMBER for at, kind in enumerate(types)} | {
        at: Recorded.of_levels(kept.to_pylist(), "category")
        for at, kept in levels.items()
        if kept.type != "string" or b"".join(_pieces(kept)).isascii()
    }


def _pieces(kept: Any) -> list[bytes]:
    return list(kept.cast("binary").to_pylist())


def _garbles_to(levels: list[Any], kept: Any) -> bool:
    """XGBoost 3.2 counts characters where it should count bytes, and so cuts text beyond ASCII amiss."""
    pieces, words = _pieces(kept), [str(level) for level in levels]
    if pieces == [word.encode() for word in words]:
        return True
    same_cuts = list(map(len, pieces)) == list(map(len, words))
    return same_cuts and "".join(words).encode().startswith(b"".join(pieces))
