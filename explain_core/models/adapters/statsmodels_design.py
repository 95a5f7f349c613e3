"""The design matrix of a statsmodels model."""

from typing import Any

import numpy as np
import pandas as pd

from paribus.explain_core.models.pipelines import is_a
from paribus.explain_core.utils.arrays import Floats
from paribus.explain_core.utils.errors import ModelError


def design(results: Any, table: Any) -> Floats:
    """The matrix that the coefficients multiply."""
    return np.asarray(results._transform_predict_exog(table)[0], dtype=float)


def inflation_columns(fitted: Any) -> list[int] | None:
    """The columns of its design that a zero-inflated model also predicts its extra zeros from."""
    if getattr(fitted, "exog_infl", None) is None:
        return None
    same = [(fitted.exog == column[:, None]).all(axis=0) for column in fitted.exog_infl.T]
    if all(matches.any() for matches in same):
        return [int(matches.argmax()) for matches in same]
    if fitted.exog_infl.shape[1] == 1 and (fitted.exog_infl == 1).all():
        return None
    raise ModelError(
        f"{type(fitted).__name__} predicts its zeros from columns of their own. "
        "Pass a predict_function that gives them to model.predict as exog_infl."
    )


def design_stand_in(fitted: Any, width: int) -> Any:
    """One row with the constant, and any names that are left, of a design that `remove_data()` removed."""
    if not is_a(fitted, "RegressionModel", "GLM", "RLM", "Logit", "Probit", "Poisson"):
        raise ModelError(f"{type(fitted).__name__} doesn't show its variables. Pass a predict_function.")
    row = np.arange(width)[None, :] == fitted.data.const_idx
    named = fitted.exog_names and type(fitted.data).__name__ == "PandasData"
    return pd.DataFrame(row, columns=fitted.exog_names) if named else row
