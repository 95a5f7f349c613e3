"""A single estimator with scikit-learn's interface."""

from collections.abc import Hashable, Mapping
from copy import copy
from typing import Any

import numpy as np
import pandas as pd

from paribus.explain_core.models.adapters.base import Adapter
from paribus.explain_core.models.adapters.forests import tree_leaves
from paribus.explain_core.models.adapters.quick_forest import answer_of
from paribus.explain_core.models.adapters.refits import fit, rate_weights, seeded
from paribus.explain_core.models.adapters.traits import quantile_of
from paribus.explain_core.models.pipelines import is_a, library_of
from paribus.explain_core.models.recorded import NUMBER, Recorded
from paribus.explain_core.models.sklearn_internals import histogram_levels, is_multilabel
from paribus.explain_core.utils.arrays import Floats
from paribus.explain_core.utils.errors import ModelError

ENCODERS = ("OneHotEncoder", "OrdinalEncoder", "TargetEncoder")


class EstimatorAdapter(Adapter):
    #: The method that gives its number, if it is no classifier.
    _method = "predict"

    def __init__(self, model: Any) -> None:
        super().__init__(model)
        self._read_outputs()
        self._read_inputs()
        settings = model.get_params() if hasattr(model, "get_params") else {}
        self.can_refit = hasattr(model, "get_params") and not _holds_a_fitted_part(model, settings)
        self.can_refit &= self.score_name is None
        self.overwrites = any(key.endswith("copy") and value is False for key, value in settings.items())

    def _read_outputs(self) -> None:
        model, classes = self.model, getattr(self.model, "classes_", None)
        if is_a(model, "OutlierMixin"):
            self.output, self.score_name, self.threshold = "value", "inlier score", 0.0
            self._method = "decision_function"
            return
        if is_a(model, "SurvivalAnalysisMixin") and getattr(model, "_predict_risk_score", True):
            self.output, self.score_name = "value", "risk score"
            return
        if classes is None or not len(classes):
            self.quantile = quantile_of(model)
            self.output = "value" if library_of(model) == "sklearn" or is_a(model, "RegressorMixin") else None
            if self.output is None and hasattr(model, "predict_proba"):
                self.output = "probability"
            return
        if np.ndim(classes[0]) or is_multilabel(model):
            raise several_outcomes(self.name)
        self.classes = np.asarray(classes).tolist()
        self.output = "probability" if hasattr(model, "predict_proba") else "score"
        self.labels_only = self.output == "score" and not self._scores_each_class()

    def _scores_each_class(self) -> bool:
        settings = self.model.get_params() if hasattr(self.model, "get_params") else {}
        by_pairs = any(k.endswith("decision_function_shape") and v == "ovo" for k, v in settings.items())
        return hasattr(self.model, "decision_function") and not (by_pairs and len(self.classes or ()) > 2)

    def _read_inputs(self) -> None:
        self.inputs, self.width = inputs_of(self.model)
        if library_of(self.model) == "sklearn" and not hasattr(getattr(self.model, "estimator", 0), "steps"):
            self.recorded = dict.fromkeys(range(self.width or 0), NUMBER) | _native_levels(self.model)

    def _predict(self, rows: pd.DataFrame) -> Any:
        table = self.prepare(rows)
        if self.labels_only:
            return np.asarray(self.model.predict(table)).reshape(-1, 1) == np.asarray(self.classes)
        method = {"probability": "predict_proba", "score": "decision_function"}.get(str(self.output))
        return answer_of(self.model, method or self._method, table)

    def unfitted_clone(self) -> Any:
        """An unfitted, seeded copy of the model, which needs nothing but rows and outcomes to be fitted."""
        from sklearn.base import clone

        return seeded(clone(self.model))

    def fit_options(self) -> Mapping[str, Any]:
        """What the model was told in `fit`, as far as it remembers."""
        return {}

    def refit(
        self, rows: pd.DataFrame, y: pd.Series, weights: Floats | None = None, exposure: Floats | None = None
    ) -> Adapter:
        twin = copy(self)
        twin.model, twin.divisor = self.unfitted_clone(), 1.0
        present = np.unique(y).tolist() if self.classes else []
        # XGBoost insists on the labels 0, 1, 2 ... with none skipped, but a fold may lack a class.
        renumber = bool(present) and self.classes == list(range(len(self.classes or ()))) != present
        outcomes = np.searchsorted(present, y) if renumber else y
        fit(twin.model, self.prepare(rows), outcomes, rate_weights(weights, exposure), self.fit_options())
        if self.classes:
            twin.classes = present if renumber else np.asarray(twin.model.classes_).tolist()
        return twin

    def leaves_of(self, prepared: Any) -> Any:
        found = tree_leaves(self.model, prepared)
        return super().leaves_of(prepared) if found is None else found


def inputs_of(part: Any) -> tuple[list[Hashable] | None, int | None]:
    """The names and the number of the columns that a part was fitted on, as far as it records them."""
    names = getattr(part, "feature_names_in_", None)
    return None if names is None else np.asarray(names).tolist(), getattr(part, "n_features_in_", None)


def _holds_a_fitted_part(model: Any, settings: Mapping[str, Any]) -> bool:
    """A frozen or prefit part survives cloning, so a refit would still know the rows that it holds out."""
    return any(is_a(part, "FrozenEstimator") for part in (model, *settings.values())) or any(
        (key.endswith("prefit") and value is True) or (isinstance(value, str) and value == "prefit")
        for key, value in settings.items()
    )


def _native_levels(model: Any) -> dict[int, Recorded]:
    """Histogram boosting encodes its own categories."""
    by_dtype = isinstance(getattr(model, "categorical_features", None), str)
    return {
        at: Recorded.of_levels(known, "category")
        if by_dtype
        else Recorded.of_levels([*known.tolist(), np.nan])
        for at, known in histogram_levels(model).items()
    }


def several_outcomes(name: str) -> ModelError:
    return ModelError(
        f"{name} predicts several outcomes. Pick one with a predict_function, such as "
        "lambda model, rows: model.predict_proba(rows)[:, 0]."
    )


def unfitted(model: Any) -> ModelError:
    return ModelError(f"This {type(model).__name__} is not fitted yet. Call its fit() first.")
