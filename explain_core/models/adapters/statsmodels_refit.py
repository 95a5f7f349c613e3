"""Fits the coefficients of statsmodels' linear and generalized linear models again."""

from copy import copy
from typing import Any

import numpy as np

from paribus.explain_core.models.adapters.refits import rate_weights
from paribus.explain_core.models.adapters.statsmodels_design import design
from paribus.explain_core.utils.arrays import Floats
from paribus.explain_core.utils.errors import ModelError

_PLAIN_FITS = {
    ("OLS", "RegressionResultsWrapper"),
    ("WLS", "RegressionResultsWrapper"),
    ("GLM", "GLMResultsWrapper"),
    ("Logit", "BinaryResultsWrapper"),
    ("Probit", "BinaryResultsWrapper"),
    ("Poisson", "PoissonResultsWrapper"),
}


def can_refit(results: Any) -> bool:
    """Results don't keep the penalty or the constraints that they were fitted with."""
    plain = (type(results.model).__name__, type(results).__name__) in _PLAIN_FITS
    return plain and not any(hasattr(results, mark) for mark in ("regularized", "constraints"))


def refitted_coefficients(
    results: Any, table: Any, y: Floats, weights: Floats | None, exposure: Floats | None
) -> Floats:
    """All these models are fitted as a GLM, which takes weights and allows a level that a fold lacks."""
    from statsmodels.genmod import families
    from statsmodels.genmod.generalized_linear_model import GLM

    model = results.model
    family = {
        "Logit": families.Binomial(),
        "Probit": families.Binomial(families.links.Probit()),
        "Poisson": families.Poisson(),
    }.get(type(model).__name__, copy(getattr(model, "family", None)))
    if isinstance(family, families.Binomial):
        family.n = 1  # it keeps each row's number of trials
    if weights is None and exposure is None and _was_weighted(model):
        raise ModelError("It was fitted with weights. Name them with weights=.")
    if exposure is not None and has_offset(model):
        fit = GLM(y * exposure, design(results, table), family, exposure=exposure, var_weights=weights)
    else:
        fit = GLM(y, design(results, table), family, var_weights=rate_weights(weights, exposure))
    return np.asarray(fit.fit().params)


def has_offset(model: Any) -> bool:
    return any(getattr(model, extra, None) is not None for extra in ("offset", "exposure"))


def _was_weighted(model: Any) -> bool:
    names = ["weights"] if type(model).__name__ == "WLS" else ["freq_weights", "var_weights", "n_trials"]
    return any(np.ptp(given) > 0 for name in names if (given := getattr(model, name, None)) is not None)
