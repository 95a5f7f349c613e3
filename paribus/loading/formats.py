"""One loader for each kind of model file."""

import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from paribus.explain_core.models.adapters.others import unwrap_mlflow
from paribus.explain_core.models.sklearn_internals import PRIVATE_TYPES
from paribus.explain_core.utils.errors import ModelError, listing
from paribus.loading.modules import optional

Loader = Callable[[Path], Any]

# Parts of ordinary models that skops doesn't vouch for. None of them runs code from the file.
_PLAIN_TYPES = {
    "collections.OrderedDict",
    "collections.defaultdict",
    "lightgbm.basic.Booster",
    "lightgbm.sklearn.LGBMClassifier",
    "lightgbm.sklearn.LGBMRegressor",
    "numpy.dtype",
    *PRIVATE_TYPES,
    "xgboost.core.Booster",
    "xgboost.sklearn.XGBClassifier",
    "xgboost.sklearn.XGBRegressor",
}


def _pickle(file: Path) -> Any:
    import joblib

    return joblib.load(file)


def _skops(file: Path) -> Any:
    skops = optional("skops.io", "paribus[skops]")
    untrusted = skops.get_untrusted_types(file=file)
    if unknown := [name for name in untrusted if name not in _PLAIN_TYPES]:
        raise ModelError(
            f"{file.name} holds types that could run code: {listing(unknown)}. If you trust them, load it "
            "with skops.io.load(file, trusted=[...]) in a module of your own, and give module:name."
        )
    return skops.load(file, trusted=untrusted)


def _xgboost(file: Path) -> Any:
    xgboost = optional("xgboost")
    # From bytes, XGBoost tells JSON from UBJSON by itself. From a path, it goes by the suffix.
    content = bytearray(file.read_bytes())
    booster = xgboost.Booster(model_file=content)
    # A wrapper predicts with its best iteration and a booster with all, so give back what was saved.
    saved_as = json.loads(booster.attr("scikit_learn") or "{}").get("_estimator_type")
    wrapper = {"classifier": xgboost.XGBClassifier, "regressor": xgboost.XGBRegressor}.get(saved_as)
    if wrapper is None:
        return booster
    model = wrapper(enable_categorical=True)
    model.load_model(content)
    return model


def _lightgbm(file: Path) -> Any:
    text = file.read_text(encoding="utf-8")
    # LightGBM ends the whole process on a file that is cut short.
    if "\nend of trees" not in text:
        raise ModelError(f"{file.name} is not a whole LightGBM model: it has no line 'end of trees'.")
    return optional("lightgbm").Booster(model_str=text)


def _catboost(file: Path) -> Any:
    catboost = optional("catboost")
    model = catboost.CatBoost().load_model(str(file), "json" if file.suffix.lower() == ".json" else "cbm")
    loss = model.get_all_params()["loss_function"]
    if len(model.classes_) or loss == "CrossEntropy":
        return catboost.to_classifier(model)
    # Only the regressor turns these two from logarithms into counts, and it refuses ranking losses.
    return catboost.to_regressor(model) if loss.startswith(("Poisson", "Tweedie")) else model


def _json(file: Path) -> Any:
    return _xgboost(file) if b'"learner"' in _start(file) else _catboost(file)


def _onnx(file: Path) -> Any:
    optional("onnxruntime", "paribus[onnx]")
    from paribus.loading.onnx_session import OnnxSession

    return OnnxSession(file.read_bytes())


def _mlflow(file: Path) -> Any:
    # Otherwise MLflow reports its use over the network.
    os.environ.setdefault("MLFLOW_DISABLE_TELEMETRY", "true")
    return unwrap_mlflow(optional("mlflow.pyfunc", "mlflow").load_model(str(file.parent.resolve())))


_BY_SUFFIX: dict[str, Loader] = {
    ".joblib": _pickle,
    ".pkl": _pickle,
    ".pickle": _pickle,
    ".skops": _skops,
    ".json": _json,
    ".ubj": _xgboost,
    ".txt": _lightgbm,
    ".cbm": _catboost,
    ".onnx": _onnx,
} | dict.fromkeys([".gz", ".bz2", ".xz", ".lzma", ".z"], _pickle)

_BY_START: dict[bytes, Loader] = {b"{": _xgboost, b"tree": _lightgbm, b"CBM1": _catboost, b"\x80": _pickle}


def _start(file: Path) -> bytes:
    with file.open("rb") as stream:
        return stream.read(64)


def loader_for(file: Path) -> Loader:
    """The suffix decides, so a pickle never runs under the name of a safe format. Else the content does."""
    if not (start := _start(file)):
        raise ModelError(f"{file.name} is empty.")
    if file.name == "MLmodel":
        return _mlflow
    by_start = (loader for mark, loader in _BY_START.items() if start.startswith(mark))
    loader = _BY_SUFFIX.get(file.suffix.lower()) or next(by_start, None)
    if loader is None:
        raise ModelError(
            f"{file.name} is not a model file that Paribus knows. Give one that ends in "
            f"{listing(_BY_SUFFIX, most=9)}, or module:name for a Python object."
        )
    return loader
