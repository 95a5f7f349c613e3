"""How well a model does over all reference rows, beside a constant prediction."""

from paribus.explain_core.whole_model.performance.measure import measure_performance
from paribus.explain_core.whole_model.performance.result import Performance, PerformanceMetric

__all__ = ["Performance", "PerformanceMetric", "measure_performance"]
