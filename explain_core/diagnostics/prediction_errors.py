"""A context's errors, with the tests that suit its kind of model."""

from paribus.explain_core.context import Context, once_per_context
from paribus.explain_core.statistics.errors import (
    NumberErrors,
    PredictionErrors,
    ProbabilityErrors,
    QuantileErrors,
    TransformedErrors,
)


@once_per_context
def prediction_errors(context: Context) -> PredictionErrors:
    """This needs the residuals, and so may refit the model."""
    if context.target.is_probability:
        return ProbabilityErrors(context.residuals, context.sampling)
    if (quantile := context.predictor.adapter.quantile) is not None:
        return QuantileErrors(context.residuals, context.sampling, quantile)
    if transform := context.predictor.adapter.transform:
        return TransformedErrors(context.residuals, context.sampling, transform)
    return NumberErrors(context.residuals, context.sampling)
