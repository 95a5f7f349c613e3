"""What would change a model's prediction, and can it be trusted here?"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from paribus.callbacks.review import Review
    from paribus.explain_core.contributions import Contributions, MeanContributions
    from paribus.explain_core.diagnostics.bias_by_k import BiasByK
    from paribus.explain_core.diagnostics.checks import Check
    from paribus.explain_core.diagnostics.diagnosis import Diagnosis
    from paribus.explain_core.diagnostics.fidelity import Fidelity
    from paribus.explain_core.diagnostics.recourse import Recourse, RecourseOption
    from paribus.explain_core.diagnostics.stability import Stability
    from paribus.explain_core.diagnostics.verdict import Verdict
    from paribus.explain_core.explainer import Explainer, compare
    from paribus.explain_core.neighbours import Neighbours
    from paribus.explain_core.profiles.importance import Importance
    from paribus.explain_core.profiles.profile import Profile
    from paribus.explain_core.utils.errors import ModelError, ParibusError
    from paribus.explain_core.what_if.flips import Change, Flips
    from paribus.explain_core.what_if.plausible import Plausibility
    from paribus.explain_core.what_if.surfaces import Surface
    from paribus.explain_core.whole_model.actual_vs_predicted import ActualVsPredicted
    from paribus.explain_core.whole_model.average_profile import AverageProfile
    from paribus.explain_core.whole_model.comparison import Comparison
    from paribus.explain_core.whole_model.performance import Performance
    from paribus.explain_core.whole_model.scan import Scan, Spot
    from paribus.loading import load_model
    from paribus.reading import read_table
    from paribus.reporting import report
    from paribus.review_file import open_review
    from paribus.web import create_app, dashboard

# Each name loads on first use, so that a notebook never pays for Dash, nor `paribus --help` for pandas.
_HOMES = {
    "ActualVsPredicted": "explain_core.whole_model.actual_vs_predicted",
    "AverageProfile": "explain_core.whole_model.average_profile",
    "BiasByK": "explain_core.diagnostics.bias_by_k",
    "Change": "explain_core.what_if.flips",
    "Check": "explain_core.diagnostics.checks",
    "Comparison": "explain_core.whole_model.comparison",
    "Contributions": "explain_core.contributions",
    "Diagnosis": "explain_core.diagnostics.diagnosis",
    "Explainer": "explain_core.explainer",
    "Fidelity": "explain_core.diagnostics.fidelity",
    "Flips": "explain_core.what_if.flips",
    "Importance": "explain_core.profiles.importance",
    "MeanContributions": "explain_core.contributions",
    "ModelError": "explain_core.utils.errors",
    "Neighbours": "explain_core.neighbours",
    "ParibusError": "explain_core.utils.errors",
    "Performance": "explain_core.whole_model.performance",
    "Plausibility": "explain_core.what_if.plausible",
    "Profile": "explain_core.profiles.profile",
    "Recourse": "explain_core.diagnostics.recourse",
    "RecourseOption": "explain_core.diagnostics.recourse",
    "Review": "callbacks.review",
    "Scan": "explain_core.whole_model.scan",
    "Spot": "explain_core.whole_model.scan",
    "Stability": "explain_core.diagnostics.stability",
    "Surface": "explain_core.what_if.surfaces",
    "Verdict": "explain_core.diagnostics.verdict",
    "compare": "explain_core.explainer",
    "create_app": "web",
    "dashboard": "web",
    "load_model": "loading",
    "open_review": "review_file",
    "read_table": "reading",
    "report": "reporting",
}

__all__ = [
    "ActualVsPredicted",
    "AverageProfile",
    "BiasByK",
    "Change",
    "Check",
    "Comparison",
    "Contributions",
    "Diagnosis",
    "Explainer",
    "Fidelity",
    "Flips",
    "Importance",
    "MeanContributions",
    "ModelError",
    "Neighbours",
    "ParibusError",
    "Performance",
    "Plausibility",
    "Profile",
    "Recourse",
    "RecourseOption",
    "Review",
    "Scan",
    "Spot",
    "Stability",
    "Surface",
    "Verdict",
    "compare",
    "create_app",
    "dashboard",
    "load_model",
    "open_review",
    "read_table",
    "report",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'paribus' has no attribute {name!r}")
    return getattr(import_module(f"paribus.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
