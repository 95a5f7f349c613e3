"""Finds the few reference rows that a model refuses, so that they don't stop the others from being used."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from paribus.explain_core.models.answers import why_not_finite
from paribus.explain_core.utils.arrays import Floats
from paribus.explain_core.utils.errors import ModelChangedError, ModelError

#: With more refused rows than this share, the table doesn't suit the model, and the rest is no fair sample.
_MAX_SHARE = 0.05
#: Each row on which a model raises takes several calls to find.
_MAX_RAISING_ROWS = 100


def answer_where_possible(
    ask: Callable[[pd.DataFrame], Floats], rows: pd.DataFrame, out_of: int | None = None
) -> tuple[Floats, dict[int, str]]:
    """The answers, with NaN for each refused row, and the reason for each of those by its position.

    Raises the model's error if it refuses more than a few of `out_of` rows.
    """
    allowed = int(_MAX_SHARE * (out_of or len(rows)))
    answered: dict[int, Floats] = {}
    reasons: dict[int, str] = {}
    first_error: ModelError | None = None
    spans = [(0, len(rows))]
    while spans:
        start, stop = spans.pop()
        try:
            answered[start] = ask(rows.iloc[start:stop])
        except ModelChangedError:
            raise
        except ModelError as error:
            first_error = first_error or error
            if stop - start == 1:
                reasons[start] = str(error)
            else:
                spans += [((start + stop) // 2, stop), (start, (start + stop) // 2)]
            if len(reasons) > min(allowed, _MAX_RAISING_ROWS) or len(reasons) == len(rows) or not allowed:
                raise first_error from first_error.__cause__
    answers = np.full((len(rows), next(iter(answered.values())).shape[1]), np.nan)
    for start, part in answered.items():
        answers[start : start + len(part)] = part
    refused = ~np.isfinite(answers).all(axis=1)
    if refused.sum() > allowed or refused.all():
        raise first_error or ModelError(why_not_finite(answers, "The model"))
    answers[refused] = np.nan
    no_number = "The model gave NaN or an infinite value."
    return answers, {at: reasons.get(at, no_number) for at in np.flatnonzero(refused).tolist()}
