"""Where residuals come from, given what the user says about the reference rows."""

from typing import Any

import pandas as pd

from paribus.explain_core.arrays import Floats
from paribus.explain_core.caching import lazy
from paribus.explain_core.errors import ParibusError
from paribus.explain_core.models.answers import as_matrix, in_class_order
from paribus.explain_core.models.out_of_fold import USE_PREDICTIONS, out_of_fold
from paribus.explain_core.models.predictor import Predictor
from paribus.explain_core.outcomes import Target, align
from paribus.explain_core.residuals import ResidualFunction, Residuals, Source


class Evidence:
    """Shared by an explainer's classes, so that the model is refitted once."""

    def __init__(
        self,
        predictor: Predictor,
        y: pd.Series | None,
        target: Target,
        predictions: Any,
        function: ResidualFunction | None,
    ) -> None:
        self._predictor = predictor
        self._y = pd.Series([], dtype=float) if y is None else y
        self._function = function
        self._target = target
        self._given = {} if predictions is None else self._by_class(predictions, target)
        target.observed(self._y)  # refuses outcomes that don't suit the model
        self.why_none: str | None = None
        if not self._y.notna().any():
            self.why_none = "There are no observed outcomes (y), so there are no residuals."
        elif target.output == "score":
            gives = "only labels" if target.labels_only else "decision scores"
            self.why_none = f"The model gives {gives}, not probabilities, so it has no residuals."

    def checked(self, reference: str | None) -> str | None:
        if reference not in (None, "held-out", "training"):
            raise ParibusError(f'reference must be "held-out" or "training", not {reference!r}.')
        adapter = self._predictor.adapter
        if reference == "training" and not (self._given or self.why_none or adapter.can_refit):
            raise ParibusError(
                f"Training rows need out-of-fold residuals, but {adapter.name} can't be refitted. "
                + USE_PREDICTIONS
            )
        return reference

    def source(self, target: Target, reference: str | None) -> Source:
        if target.target_class in self._given or (
            reference == "training" and self._predictor.adapter.can_refit
        ):
            return "out-of-fold"
        return "held-out" if reference == "held-out" else "unstated"

    def residuals(self, target: Target, reference: str | None) -> Residuals:
        source = self.source(target, reference)
        predicted = self._given.get(target.target_class)
        if predicted is None:
            predicted = target.pick(
                self._refitted if source == "out-of-fold" else self._predictor.at_reference
            )
        return Residuals(target.observed(self._y), predicted, source, self._function)

    @lazy
    def _refitted(self) -> Floats:
        return out_of_fold(self._predictor, self._target.as_fitted(self._y))

    def _by_class(self, predictions: Any, target: Target) -> dict[Any, Floats]:
        """The user's predictions for each class that they cover. A regression has the one key None."""
        index = self._predictor.table.data.index
        given = in_class_order(align(predictions, index, "predictions"), target.classes)
        matrix = as_matrix(given, len(index), "predictions=")
        if matrix.shape[1] not in (1, len(target.classes)):
            raise ParibusError(
                f"predictions= has {matrix.shape[1]} columns. It needs one, or one for each class."
            )
        if target.is_probability and not 0 <= matrix.min() <= matrix.max() <= 1:
            raise ParibusError(
                f"predictions= must be probabilities, but reaches {matrix.min():g} to {matrix.max():g}."
            )
        if matrix.shape[1] > 1:
            return dict(zip(target.classes, matrix.T, strict=True))
        opposite = dict.fromkeys(target.classes, 1 - matrix[:, 0]) if len(target.classes) == 2 else {}
        return opposite | {target.target_class: matrix[:, 0]}
