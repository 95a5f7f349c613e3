"""One way to call any fitted model, with a file for what is particular to each library."""

from typing import Any

from paribus.explain_core.models.adapters.base import Adapter, Output, PredictFunction
from paribus.explain_core.models.adapters.catboost import CatBoostAdapter
from paribus.explain_core.models.adapters.composite import CompositeAdapter
from paribus.explain_core.models.adapters.estimator import EstimatorAdapter
from paribus.explain_core.models.adapters.function import FunctionAdapter
from paribus.explain_core.models.adapters.glum import GlumAdapter
from paribus.explain_core.models.adapters.lightgbm import LightGBMAdapter, LightGBMBoosterAdapter
from paribus.explain_core.models.adapters.onnx import OnnxAdapter
from paribus.explain_core.models.adapters.others import EbmAdapter, FlamlAdapter, MlflowAdapter, unwrap_mlflow
from paribus.explain_core.models.adapters.statsmodels import StatsmodelsAdapter
from paribus.explain_core.models.adapters.xgboost import XGBoostAdapter, XGBoostBoosterAdapter
from paribus.explain_core.models.pipelines import is_a, library_of, members, stages
from paribus.explain_core.utils.errors import ModelError

__all__ = ["Adapter", "EstimatorAdapter", "Output", "PredictFunction", "adapt"]

# By package and class name, so that none of these libraries is ever imported here.
_ADAPTERS: dict[tuple[str, str], type[Adapter]] = {
    ("xgboost", "XGBModel"): XGBoostAdapter,
    ("xgboost", "Booster"): XGBoostBoosterAdapter,
    ("lightgbm", "LGBMModel"): LightGBMAdapter,
    ("lightgbm", "Booster"): LightGBMBoosterAdapter,
    ("catboost", "CatBoost"): CatBoostAdapter,
    ("statsmodels", "ResultsWrapper"): StatsmodelsAdapter,
    ("statsmodels", "Results"): StatsmodelsAdapter,
    ("onnxruntime", "InferenceSession"): OnnxAdapter,
    ("glum", "GeneralizedLinearRegressorBase"): GlumAdapter,
    ("interpret", "EBMModel"): EbmAdapter,
    ("flaml", "AutoML"): FlamlAdapter,
    ("mlflow", "PyFuncModel"): MlflowAdapter,
}


def adapt(model: Any, predict_function: PredictFunction | None = None, per_unit: bool = False) -> Adapter:
    """The adapter for this kind of model.

    With `per_unit`, a model that was fitted with an exposure predicts for one unit of it.
    """
    adapter = _adapter_for(model, predict_function)
    adapter.per_unit = per_unit
    return adapter


def _adapter_for(model: Any, predict_function: PredictFunction | None) -> Adapter:
    if predict_function is not None:
        try:
            own = adapt(model)
        except ModelError:
            own = None  # the user's function may be just what such a model needs
        return FunctionAdapter(model, predict_function, own)
    if isinstance(model, type):
        raise ModelError(f"{model.__name__} is a class. Pass an instance of it that has been fitted.")
    if is_a(model, "PyFuncModel"):
        model = unwrap_mlflow(model)
    for base in type(model).__mro__:
        if adapter := _ADAPTERS.get((base.__module__.partition(".")[0], base.__name__)):
            return adapter(model)
    if library_of(model) == "statsmodels":
        raise ModelError(f"{type(model).__name__} has not been fitted. Pass the result of its fit().")
    if hasattr(model, "predict") or hasattr(model, "predict_proba"):
        return CompositeAdapter(model, adapt) if members(model) or stages(model) else EstimatorAdapter(model)
    if hasattr(model, "fit") and hasattr(model, "get_params") and not callable(model):
        raise ModelError(f"This {type(model).__name__} can't predict: it is not fitted, or is no predictor.")
    if callable(model):
        return FunctionAdapter(model)
    raise ModelError(
        f"A {type(model).__name__} is not a model. Pass a fitted estimator, a function of a DataFrame, "
        "or a predict_function."
    )
