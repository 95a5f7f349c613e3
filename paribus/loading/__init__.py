"""Loads a fitted model from a file, or from a Python module."""

import os
import re
from pathlib import Path
from typing import Any

from paribus.explain_core.utils.errors import ModelError, ParibusError
from paribus.loading.formats import loader_for
from paribus.loading.modules import import_object, working_folder_importable
from paribus.loading.versions import same_version

_MODULE_AND_NAME = re.compile(r"([\w.]+?)(?:\.py)?:([\w.]+)")


def load_model(path: str | os.PathLike[str]) -> object:
    """The model in a file, or the Python object that `"module:name"` names.

    Reads joblib, pickle, skops, XGBoost, LightGBM, CatBoost and ONNX files, and MLflow's model folders.
    Pickles, modules and MLflow models run code as they load, so name only those that you trust.

    Parameters
    ----------
    path : str or path
        A model file, a folder that holds an `MLmodel` file, or `"module:name"`.

    Returns
    -------
    object
        The model, as its own library would load it.

    Examples
    --------
    >>> import paribus
    >>> paribus.load_model("math:sqrt")(9)
    3.0
    """
    file = Path(path).expanduser()
    if (file / "MLmodel").is_file():
        file /= "MLmodel"
    with working_folder_importable():
        if file.is_file():
            return _from_file(file)
        named = _MODULE_AND_NAME.fullmatch(os.fspath(path))
        if named and not _is_drive(named[1]):
            return import_object(named[1], named[2])
    raise ModelError(
        f"There is no model file {path}. Give the path of a file or an MLflow folder, or module:name."
    )


def _is_drive(prefix: str) -> bool:
    """On Windows, C:model.pkl is a path."""
    return len(prefix) == 1 and not Path(f"{prefix}.py").exists()


def _from_file(file: Path) -> Any:
    try:
        with same_version(file):
            return loader_for(file)(file)
    except ParibusError:
        raise
    except Exception as error:
        raise ModelError(f"{file.name} could not be loaded: {_cause(error)}") from error


def _cause(error: Exception) -> str:
    if isinstance(error, ModuleNotFoundError):
        return f"it needs the module {error.name!r}. Install it, or work in the folder that holds it."
    if isinstance(error, AttributeError | ImportError):
        return (
            f"it needs something that can't be imported ({error}). A saved model holds only the names of its "
            "functions and classes: define them in a module that can be imported, and save it again."
        )
    # XGBoost follows its message with a native stack trace.
    return f"{type(error).__name__}: {str(error).partition('Stack trace')[0].strip() or 'it is cut short'}"
