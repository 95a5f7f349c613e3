"""What the model does on average as one variable moves."""

from paribus.explain_core.whole_model.average_profile.measure import average_profile
from paribus.explain_core.whole_model.average_profile.result import AverageCurve, AverageProfile

__all__ = ["AverageCurve", "AverageProfile", "average_profile"]
