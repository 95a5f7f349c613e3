"""Where residuals come from, given what the user says about the reference rows."""

from copy import copy
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd

from paribus.explain_core.data.folds import FOLDS, is_late
from paribus.explain_core.data.groups import Grouping, best_supported, candidate_groupings
from paribus.explain_core.data.ids import is_id_name
from paribus.explain_core.data.sampling import Sampling
from paribus.explain_core.models.given_predictions import given_predictions
from paribus.explain_core.models.out_of_fold import USE_PREDICTIONS, out_of_fold
from paribus.explain_core.models.predictor import Predictor
from paribus.explain_core.models.residuals import ResidualFunction, Residuals, Source
from paribus.explain_core.models.target import Target
from paribus.explain_core.utils.arrays import Floats, Mask, magnitude
from paribus.explain_core.utils.caching import lazy
from paribus.explain_core.utils.errors import ParibusError
from paribus.explain_core.utils.formatting import number

_SAME = (
    "predictions= equals the model's own predictions, so it is not out-of-fold. "
    'If the model never saw these rows, pass reference="held-out".'
)
_NO_REFIT = (
    "The model's fit() does not learn from the outcomes, so a refitted copy still knows every row that the "
    f"model saw. {USE_PREDICTIONS}"
)


class ResidualSource:
    """Shared by an explainer's classes, so that the model is refitted once."""

    def __init__(
        self,
        predictor: Predictor,
        y: pd.Series | None,
        target: Target,
        predictions: Any,
        function: ResidualFunction | None,
        sampling: Sampling,
        unread: pd.DataFrame,
    ) -> None:
        #: What the user said of the rows.
        self.sampling = sampling
        #: The data's columns that are no variables of the model.
        self.unread = unread
        self._predictor = predictor
        self._y = pd.Series([], dtype=float) if y is None else y
        self._function = function
        self._target = target
        self._given = (
            {} if predictions is None else given_predictions(predictions, predictor, self._y, target)
        )
        self.why_none = target.why_no_residuals
        if not self.why_none:
            target.observed(self._y)  # refuses outcomes that don't suit the model
        if not self._y.notna().any():
            self.why_none = "There are no observed outcomes (y), so there are no residuals."

    def with_sampling(self, sampling: Sampling) -> Self:
        other = copy(self)
        other.sampling = sampling
        for name in ("_refitted", "refit_sampling"):
            vars(other).pop(name, None)
        return other

    @lazy
    def candidate_groupings(self) -> list[Grouping]:
        table = self._predictor.table
        # A function doesn't say which columns it reads, so any of them may be an id.
        is_function = not self._predictor.adapter.can_refit and self._predictor.adapter.inputs is None
        maybe_ids = [name for name in table.names if is_function or is_id_name(name)]
        return candidate_groupings(table, pd.concat([self.unread, table.data[maybe_ids]], axis=1))

    @lazy
    def refit_sampling(self) -> Sampling:
        """With the groups that folds keep together. They are found from outcomes, not residuals."""
        if not self.sampling.detects_groups:
            return self.sampling
        candidates = self.candidate_groupings
        alike = best_supported(candidates, self._target.observed(self._y))
        # A variable can hide that the outcomes of these are alike. Keeping them together does no harm.
        likely = [one for one in candidates if one.origin != "column" or is_id_name(one.names[0])]
        return replace(self.sampling, grouping=next(iter(alike + likely), None))

    def has_residual(self, target: Target, reference: str | None) -> Mask:
        """Which rows have an outcome and, after refits, will have a prediction. This takes no refit."""
        known = self._y.notna().to_numpy()
        refits = self.source(target, reference) == "out-of-fold" and target.target_class not in self._given
        return is_late(self.sampling.time, known) if refits and self.sampling.time is not None else known

    def checked(self, reference: str | None) -> str | None:
        if reference not in (None, "held-out", "training"):
            raise ParibusError(f'reference must be "held-out" or "training", not {reference!r}.')
        adapter = self._predictor.adapter
        if reference != "training" or self._given or self.why_none:
            return reference
        if adapter.refit_searches:
            problem = f"Training rows need {FOLDS} refits, and each would rerun {adapter.name}'s search."
            raise ParibusError(f"{problem} {USE_PREDICTIONS}")
        if not adapter.can_refit:
            model = "a model with a predict_function" if adapter.predict_function else adapter.name
            problem = f"Training rows need out-of-fold residuals, but {model} can't be refitted."
            raise ParibusError(f"{problem} {USE_PREDICTIONS}")
        return reference

    def source(self, target: Target, reference: str | None) -> Source:
        """The source that `reference` implies. This takes no refit."""
        refits = reference == "training" and self._predictor.adapter.can_refit
        if target.target_class in self._given or refits:
            return "out-of-fold"
        return "held-out" if reference == "held-out" else "unstated"

    def residuals(self, target: Target, reference: str | None) -> Residuals:
        """If out-of-fold predictions are unlike the model's, its own are used, and `doubt` says why."""
        source, observed = self.source(target, reference), target.observed(self._y)
        own = target.pick(self._predictor.at_reference)
        # A row that the model refuses has no residual.
        observed = np.where(self.has_residual(target, reference) & ~np.isnan(own), observed, np.nan)
        if source != "out-of-fold":
            return Residuals(observed, own, source, self._function)
        if (predicted := self._given.get(target.target_class)) is None:
            if self._refitted is None:
                return Residuals(observed, own, "unstated", self._function, _NO_REFIT)
            predicted = target.pick(self._refitted)
            doubt = _why_unlike(observed, own, predicted, self.sampling)
        else:
            fitted = self._predictor.adapter.output is not None and reference != "held-out"
            same = np.isclose(predicted, own, rtol=1e-9, atol=0) | np.isnan(predicted - own)
            doubt = _SAME if fitted and same.all() else None
        if doubt:
            return Residuals(observed, own, "unstated", self._function, doubt)
        return Residuals(observed, predicted, source, self._function)

    @lazy
    def _refitted(self) -> Floats | None:
        return out_of_fold(self._predictor, self._target.as_fitted(self._y), self.refit_sampling)


def _why_unlike(observed: Floats, own: Floats, refitted: Floats, sampling: Sampling) -> str | None:
    """Refits stand in for the model only if it was fitted as they are, on rows like these.

    One that was fitted with other weights, on resampled rows or on another scale predicts at another level.
    One that was fitted on far fewer rows errs more, even though it has seen some of these.
    """
    known = ~np.isnan(observed)
    weights = None if sampling.weights is None else sampling.weights[known]
    observed, own, refitted = observed[known], own[known], refitted[known]
    scale = magnitude(observed)
    actual, own_level, level = (float(np.average(one, weights=weights)) for one in (observed, own, refitted))
    own_error, error, deviation = (
        float(scale * np.sqrt(np.average(((observed - one) / scale) ** 2, weights=weights)))
        for one in (own, refitted, actual)
    )
    slack = max(max(0.2, 3 / np.sqrt(len(observed))) * error, 0.05 * deviation, 1e-6 * scale)
    # Refits on earlier rows lag behind a trend that the model has seen.
    lags = sampling.time is not None and abs(own_level - actual) < abs(level - actual)
    if abs(own_level - level) > slack and not lags:
        how = f"they predict {number(level)} on average, and it {number(own_level)}"
    elif own_error > error + slack:
        how = f"they typically err by {number(error)}, and it by {number(own_error)}"
    else:
        return None
    return f"Refitted copies can't stand in for this model: {how}. {USE_PREDICTIONS}"
