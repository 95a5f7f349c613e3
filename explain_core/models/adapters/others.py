"""Libraries that follow scikit-learn's interface, but record their columns in ways of their own."""

import re
from typing import Any

import numpy as np

from paribus.explain_core.models.adapters.estimator import EstimatorAdapter, unfitted
from paribus.explain_core.models.recorded import NUMBER, Recorded

_WRITTEN_NUMBER = re.compile(r"-?(0|[1-9]\d*)(\.\d+)?|True|False")
_MLFLOW_FLAVOURS = {
    f"mlflow.{name}" for name in ("catboost", "lightgbm", "sklearn", "statsmodels", "xgboost")
}


class EbmAdapter(EstimatorAdapter):
    """InterpretML's explainable boosting machines."""

    def _read_inputs(self) -> None:
        if not hasattr(self.model, "bins_"):
            raise unfitted(self.model)
        super()._read_inputs()
        if self.inputs == [f"feature_{at:04}" for at in range(self.width or 0)]:
            self.inputs = None  # made up for an array
        self.recorded = {at: _ebm_record(bins[0]) for at, bins in enumerate(self.model.bins_) if bins}


def _ebm_record(bins: Any) -> Recorded:
    if not isinstance(bins, dict):
        return NUMBER
    # It records every level as text, but takes numbers for those that are written as numbers.
    numeric = all(_WRITTEN_NUMBER.fullmatch(level) for level in bins)
    return Recorded("levels") if numeric else Recorded.of_levels([*bins, np.nan])


class FlamlAdapter(EstimatorAdapter):
    """FLAML's AutoML."""

    def _read_outputs(self) -> None:
        if self.model.model is None:
            raise unfitted(self.model)
        if self.model._state.task.is_classification():
            super()._read_outputs()
        else:
            self.output = "value"  # although it has a predict_proba

    def _read_inputs(self) -> None:
        """Its `feature_names_in_` are those after its own transformer, which adds the parts of dates."""
        steps = self.model.feature_transformer
        if not hasattr(steps, "_cat_columns"):
            return super()._read_inputs()
        dates = "|".join(re.escape(str(name)) for name in steps._datetime_columns)
        made = re.compile(rf"(year|quarter|month|day(ofweek|ofyear)?|hour|minute|second)_({dates})")
        self.inputs = [
            *steps._cat_columns,
            *(name for name in steps._num_columns if not made.fullmatch(str(name))),
        ]
        self.width = len(self.inputs)
        known = getattr(getattr(steps, "_ordinal_encoder", None), "categories_", ())
        self.recorded = dict.fromkeys(range(len(steps._cat_columns)), Recorded("levels")) | {
            at: Recorded.of_levels([np.nan if level == "__NAN__" else level for level in levels])
            for at, levels in enumerate(known)
        }
        return None


class MlflowAdapter(EstimatorAdapter):
    """An MLflow model with code of its own, which is known only by its signature."""

    def _read_inputs(self) -> None:
        schema = self.model.metadata.get_input_schema()
        if schema is not None and schema.has_input_names() and not schema.is_tensor_spec():
            self.inputs = schema.required_input_names()
            self.width = len(self.inputs or ())
            if schema.optional_input_names():
                self.inputs = self.width = None


def unwrap_mlflow(model: Any) -> Any:
    """The library's own model, if there is one. MLflow's `predict` gives a classifier's labels only."""
    return model.get_raw_model() if model.loader_module in _MLFLOW_FLAVOURS else model
