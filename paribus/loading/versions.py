"""scikit-learn's objects are only valid under the release that saved them."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path

from paribus.explain_core.utils.errors import ModelError

_STAMP = re.compile(rb"_sklearn_version.{1,12}?(\d+\.\d+\.(?:\d+|dev0))", re.DOTALL)


@contextmanager
def same_version(file: Path) -> Iterator[None]:
    """Refuse what is loaded inside if another release saved it. A bug-fix release is close enough."""
    with warnings.catch_warnings(record=True, action="always") as caught:
        try:
            yield
        except Exception:
            # Loading may fail on a renamed class before any object has told its version.
            _refuse_other(file, _stated(caught) or [v.decode() for v in _STAMP.findall(file.read_bytes())])
            raise
    _refuse_other(file, _stated(caught))
    for warning in {w.category: w.message for w in caught}.values():
        warnings.warn(warning, stacklevel=1)


def _stated(caught: list[warnings.WarningMessage]) -> list[str]:
    return [saved for w in caught if (saved := getattr(w.message, "original_sklearn_version", None))]


def _refuse_other(file: Path, saved_under: list[str]) -> None:
    for saved in saved_under:
        if saved.split(".")[:2] != (installed := version("scikit-learn")).split(".")[:2]:
            raise ModelError(
                f"{file.name} was saved under scikit-learn {saved}, but {installed} is installed, so its "
                f'predictions could differ. Run pip install "scikit-learn=={saved}", or fit and save it '
                "again. To take the risk, load it in a module of your own and give module:name."
            )
