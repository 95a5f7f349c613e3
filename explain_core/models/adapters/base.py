"""What all adapters have in common: how a model is called and refitted, and what its answers mean."""

from collections.abc import Callable
from typing import Any, Literal

import numpy as np
import pandas as pd

from paribus.explain_core.models.adapters.inputs import ModelInputs
from paribus.explain_core.models.adapters.offsets import BaseScore, are_totals, needs_exposure
from paribus.explain_core.models.adapters.traits import (
    Rebalancing,
    is_thread_safe,
    rebalancing,
    runs_a_search,
)
from paribus.explain_core.models.pipelines import library_of as library_of
from paribus.explain_core.models.transform import OutcomeTransform
from paribus.explain_core.utils.arrays import Floats, Positions
from paribus.explain_core.utils.caching import lazy
from paribus.explain_core.utils.errors import ModelError, ParibusError

_SAMPLE_ROWS = 5000

PredictFunction = Callable[[Any, pd.DataFrame], Any]
Output = Literal["value", "probability", "score"]


class Adapter(ModelInputs):
    """A model called as a function of a DataFrame. Subclasses know more about their kind of model."""

    #: The labels of its outputs, if it is a classifier that records them.
    classes: list[Any] | None = None
    #: What it gives, if that is known. Otherwise the outcomes decide.
    output: Output | None = None
    #: Whether it only names a class, so that its scores are 1 for that class and 0 for the others.
    labels_only = False
    #: Whether it writes into the arrays that it is handed.
    overwrites = False
    can_refit = False
    #: The positions of the only reference rows that refits may use, if it was fitted on a sample itself.
    refit_rows: Positions | None = None
    #: What its number is, such as "hazard ratio", if it is not on the outcome's scale and has no residuals.
    score_name: str | None = None
    #: The level, if it predicts a quantile of the outcome rather than the mean.
    quantile: float | None = None
    #: The scale on which it was fitted, if its answers are taken back from that to the outcome's.
    transform: OutcomeTransform | None = None
    #: Where its own decision changes, on the scale of its output for the last class.
    threshold: float | None = None
    #: Whether it is to predict for one unit of exposure.
    per_unit = False
    #: What its answers are divided by for that.
    divisor = 1.0
    #: Whether it shows that it was fitted with an offset, which its answers leave out.
    omits_offset = False

    def __init__(self, model: Any, predict_function: PredictFunction | None = None) -> None:
        super().__init__(model)
        self.predict_function = predict_function
        #: Reference rows, kept only to find out from their outcomes whether there was an offset.
        self._offset_sample: pd.DataFrame | None = None

    @lazy
    def thread_safe(self) -> bool:
        """Whether it is known to answer right when several threads call it at once."""
        return is_thread_safe(self.model)

    @lazy
    def refit_searches(self) -> bool:
        """Whether each refit would run a whole search for a model again, as AutoML does."""
        return runs_a_search(self.model)

    @lazy
    def rebalanced(self) -> Rebalancing | None:
        """How the classes' shares were changed for fitting, which shifts its probabilities."""
        return rebalancing(self.model) if self.classes else None

    def bind(self, data: pd.DataFrame, from_array: bool = False) -> pd.DataFrame:
        rows = super().bind(data, from_array)
        if (base := self.base_score()) or self.omits_offset:
            self._offset_sample = rows.reset_index(drop=True).iloc[:: 1 + len(rows) // _SAMPLE_ROWS]
            # `check_outcomes` corrects this guess, if there are outcomes.
            self.divisor = base.value if base and base.seems_replaced and self.per_unit else 1.0
        return rows

    def base_score(self) -> BaseScore | None:
        """The factor that it applies in place of an offset, if it may have been fitted with one."""
        return None

    def call(self, rows: pd.DataFrame) -> Any:
        """The model's answer, in whatever container it likes."""
        if self.predict_function:
            return self.predict_function(self.model, self._as_given(rows))
        answer = self._predict(rows)
        return answer if self.divisor == 1 else np.asarray(answer, dtype=float) / self.divisor

    def _as_given(self, rows: pd.DataFrame) -> Any:
        return self._sparse.matrix(rows) if self._sparse else rows

    def _predict(self, rows: pd.DataFrame) -> Any:
        return self.model(self._as_given(rows))

    def check_outcomes(self, y: pd.Series, exposure: Floats | None = None) -> None:
        """Refuse outcomes on another scale than the predictions. With an exposure, `y` is per unit of it."""
        if (sample := self._offset_sample) is None or y.dtype.kind not in "iuf":
            return
        if self.per_unit and exposure is None:
            return
        outcomes = y.to_numpy(dtype=float, na_value=np.nan)
        weights = np.where(np.isfinite(outcomes), 1.0 if exposure is None else exposure, 0.0)
        if not (total := weights @ np.where(weights > 0, outcomes, 0)) > 0 or not weights[sample.index].any():
            return
        observed = float(total / weights.sum())
        predicted = float(np.average(np.ravel(self._predict(sample)), weights=weights[sample.index]))
        if base := self.base_score():
            if self.per_unit:
                self.divisor = base.value if base.was_replaced(predicted, observed) else 1.0
            elif base.is_clearly_wrong(predicted, observed):
                raise needs_exposure(self.name, "a base_margin")
        elif not self.per_unit and are_totals(outcomes[weights > 0], predicted):
            raise needs_exposure(self.name, "an init_score")

    def refit(
        self, rows: pd.DataFrame, y: pd.Series, weights: Floats | None = None, exposure: Floats | None = None
    ) -> "Adapter":
        """A seeded copy of the model, fitted on these rows.

        `y` is in the model's own labels, and per unit of `exposure`. `weights` don't include the exposure.
        """
        raise ModelError(f"{self.name} can't be refitted.")

    def leaves(self, rows: pd.DataFrame) -> Positions:
        """The leaf that each row reaches in each tree."""
        try:
            found = self.leaves_of(self.prepare(rows))
        except ParibusError:
            raise
        except Exception as error:
            raise ModelError(f"The model raised {type(error).__name__}: {error}") from error
        return np.asarray(found, dtype=np.int32).reshape(len(rows), -1)

    def leaves_of(self, prepared: Any) -> Any:
        raise ModelError(f'Proximity needs a model made of trees, which {self.name} is not. Use "gower".')
