"""Why a prediction is what it is: interventional Shapley values of the user's own variables."""

from paribus.explain_core.contributions.explain import explain
from paribus.explain_core.contributions.overall import MeanContributions, mean_contributions
from paribus.explain_core.contributions.result import Contributions, Reason

__all__ = ["Contributions", "MeanContributions", "Reason", "explain", "mean_contributions"]
