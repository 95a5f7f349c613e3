"""CatBoost's models."""

import re
from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from paribus.explain_core.models.adapters.estimator import EstimatorAdapter, several_outcomes, unfitted
from paribus.explain_core.models.adapters.traits import weighs_classes
from paribus.explain_core.models.pipelines import is_a
from paribus.explain_core.models.recorded import NUMBER, Recorded

_REPLACED_IN_A_REFIT = {
    *("iterations", "n_estimators", "num_boost_round", "num_trees"),
    *("early_stopping_rounds", "od_type", "od_wait", "od_pval", "use_best_model"),
    *("verbose", "verbose_eval", "silent", "logging_level", "cat_features", "text_features"),
}
_RANKS = re.compile("PairLogit|YetiRank|LambdaMart|Stochastic|Query|GroupQuantile")
_PROBE_ROWS = 500


class CatBoostAdapter(EstimatorAdapter):
    def __init__(self, model: Any) -> None:
        if not model.is_fitted():
            raise unfitted(model)
        super().__init__(model)

    def _read_outputs(self) -> None:
        self.classes = np.asarray(self.model.classes_).tolist() or None
        settings = self.model.get_all_params()
        loss, _, options = str(settings.get("loss_function")).partition(":")
        if loss in ("MultiLogloss", "MultiCrossEntropy"):
            raise several_outcomes(self.name)
        self._has_log_link = loss in ("Poisson", "Tweedie")
        if loss == "CrossEntropy":
            self.classes = self.classes or [0, 1]
        self.output = "probability" if self.classes else "value"
        self.score_name = (
            "log hazard ratio" if loss == "Cox" else "ranking score" if _RANKS.match(loss) else None
        )
        if loss in ("Quantile", "MAE"):
            level = re.search(r"alpha=([^;]+)", options)
            self.quantile = float(level[1]) if level else 0.5
        self.rebalanced = "class weights" if weighs_classes(settings) else None
        if len(self.classes or ()) == 2 and hasattr(self.model, "get_probability_threshold"):
            threshold = self.model.get_probability_threshold()
            self.threshold = None if threshold == 0.5 else threshold

    def _read_inputs(self) -> None:
        self.inputs, self.width = self.model.feature_names_, len(self.model.feature_names_)
        self.recorded = (
            dict.fromkeys(range(self.width), NUMBER)
            | dict.fromkeys(self.model.get_cat_feature_indices(), Recorded("levels"))
            | dict.fromkeys(self.model.get_text_feature_indices(), Recorded("text"))
        )

    @property
    def text_columns(self) -> list[Hashable]:
        """CatBoost hashes the text of each level, so the file's own spelling is the one to try first."""
        return [name for name, record in self._records() if record.kind != "number"]

    def records_for(self, rows: pd.DataFrame) -> Mapping[int, Recorded]:
        """It keeps no levels, but shows whether it knows "020" or 20: unknown ones all predict alike."""
        records = dict(self.recorded)
        for at in self.model.get_cat_feature_indices():
            column = rows.iloc[:, at]
            if column.dtype.kind == "O" and str(column.iloc[0]).isdecimal() and not column.hasnans:
                spelt = {str(value) for value in column.unique()}
                if all(map(str.isdecimal, spelt)) and self._knows_only_numbers(rows, at):
                    records[at] = Recorded.of_levels(sorted(set(map(int, spelt))))
        return records

    def _knows_only_numbers(self, rows: pd.DataFrame, at: int) -> bool:
        text = rows.iloc[:, at].astype(str)
        probe = rows[text.str.match(r"0\d").to_numpy()].iloc[:_PROBE_ROWS].copy()
        if probe.empty:
            return False
        padded, answers = probe.iloc[:, at].astype(str), []
        for values in (padded, "never seen " + padded, padded.map(int)):
            probe[probe.columns[at]] = values.to_numpy()
            answers.append(self._predict(probe))
        return np.array_equal(answers[0], answers[1]) and not np.array_equal(answers[0], answers[2])

    def _predict(self, rows: pd.DataFrame) -> Any:
        table = self.prepare(rows)
        if self.classes and hasattr(self.model, "predict_proba"):
            return self.model.predict_proba(table)
        # The plain CatBoost class gives raw scores, unless it is asked for the outcome's scale.
        if self.classes or (self._has_log_link and not is_a(self.model, "CatBoostRegressor")):
            return self.model.predict(table, "Probability" if self.classes else "Exponent")
        return self.model.predict(table)

    def unfitted_clone(self) -> Any:
        """Grows as many trees as the model kept, at the rate that it chose, and writes no files."""
        model = self.model
        settings = {
            key: value for key, value in model.get_params().items() if key not in _REPLACED_IN_A_REFIT
        }
        settings |= {
            "iterations": model.tree_count_,
            "cat_features": tuple(model.get_cat_feature_indices()) or None,
            "text_features": tuple(model.get_text_feature_indices()) or None,
            "logging_level": "Silent",
            "allow_writing_files": False,
        }
        if "eta" not in settings:
            settings["learning_rate"] = model.learning_rate_
        settings = {key: value for key, value in settings.items() if value is not None}
        return type(model)(settings) if type(model).__name__ == "CatBoost" else type(model)(**settings)

    def leaves_of(self, prepared: Any) -> Any:
        return self.model.calc_leaf_indexes(prepared)
