"""The versions of Paribus, its main libraries and the models' libraries, in the report."""

import platform
import sys
from importlib.metadata import version

from paribus.callbacks.card import Card
from paribus.callbacks.page_results import PageResults
from paribus.components.report import facts
from paribus.explain_core.models.adapters.base import library_of

_LIBRARIES = ("paribus", "numpy", "pandas", "scipy", "plotly")
_PACKAGES = {"sklearn": "scikit-learn", "imblearn": "imbalanced-learn"}


def _versions(results: PageResults) -> dict[str, str]:
    models = [explainer.model for explainer in results.review.explainers]
    models += [step for model in models for _, step in getattr(model, "steps", ())]
    versions = {"Python": platform.python_version()} | {name: version(name) for name in _LIBRARIES}
    # Looking a module up among all installed packages would take longer than the rest of the report.
    for library in map(library_of, models):
        if stated := getattr(sys.modules.get(library), "__version__", None):
            versions[_PACKAGES.get(library, library)] = str(stated)
    return versions


CARD = Card(name="versions", title="Versions", report=lambda results: facts(_versions(results)))
