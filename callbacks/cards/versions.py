"""The versions of Paribus, its main libraries and the models' libraries, in the report."""

import platform
from importlib.metadata import packages_distributions, version

from paribus.callbacks.card import Card
from paribus.callbacks.page_results import PageResults
from paribus.components.report import facts
from paribus.explain_core.models.adapters.base import library_of

_LIBRARIES = ("paribus", "numpy", "pandas", "scipy", "plotly")


def _versions(results: PageResults) -> dict[str, str]:
    models = [explainer.model for explainer in results.review.explainers]
    models += [step for model in models for _, step in getattr(model, "steps", ())]
    installed = packages_distributions()
    theirs = [name for model in models for name in installed.get(library_of(model), ())]
    return {"Python": platform.python_version()} | {name: version(name) for name in (*_LIBRARIES, *theirs)}


CARD = Card(name="versions", title="Versions", report=lambda results: facts(_versions(results)))
