"""A model's errors on the reference rows, with weights and groups: their usual size, and tests of bias."""

from paribus.explain_core.statistics.errors.base import PredictionErrors
from paribus.explain_core.statistics.errors.numbers import NumberErrors, are_constant
from paribus.explain_core.statistics.errors.probabilities import ProbabilityErrors, count_test
from paribus.explain_core.statistics.errors.quantiles import QuantileErrors
from paribus.explain_core.statistics.errors.transformed import TransformedErrors

__all__ = [
    "NumberErrors",
    "PredictionErrors",
    "ProbabilityErrors",
    "QuantileErrors",
    "TransformedErrors",
    "are_constant",
    "count_test",
]
