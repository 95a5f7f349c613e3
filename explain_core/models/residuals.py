"""The reference rows' residuals, and whether they come from rows that the model saw."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from paribus.explain_core.models.answers import as_matrix
from paribus.explain_core.utils.arrays import Floats, Mask
from paribus.explain_core.utils.caching import lazy
from paribus.explain_core.utils.errors import ParibusError

ResidualFunction = Callable[[Floats, Floats], Any]
Source = Literal["held-out", "out-of-fold", "unstated"]

_DESCRIPTIONS: dict[Source, str] = {
    "held-out": "Residuals come from rows that the model was not fitted on.",
    "out-of-fold": "Residuals are out-of-fold: each comes from a copy of the model fitted without that row.",
    "unstated": "Residuals are the model's own. If it was fitted on these rows, they flatter it.",
}
_ROUNDING = 1e-15
ASK_FOR_REFERENCE = (
    'Unknown until you say whether the model was fitted on these rows (reference: "held-out" or "training").'
)


@dataclass(frozen=True, eq=False)
class Residuals:
    """One value per reference row; NaN where a row has no outcome."""

    observed: Floats
    #: The predictions that the residuals are taken from: the model's own, or out-of-fold ones.
    predicted: Floats
    source: Source
    function: ResidualFunction | None = None
    #: Why out-of-fold predictions were set aside, if they were.
    doubt: str | None = None

    @property
    def description(self) -> str:
        return _DESCRIPTIONS[self.source]

    @lazy
    def known(self) -> Mask:
        return ~np.isnan(self.observed)

    @lazy
    def rows_without_outcome(self) -> int:
        return int((~self.known).sum())

    @lazy
    def differences(self) -> Floats:
        """Observed minus predicted. Checks and intervals use these, to stay in the outcome's units."""
        return self.observed - self.predicted

    @lazy
    def values(self) -> Floats:
        """What the plots and two-sample tests show: the user's residual function, or the differences."""
        if self.function is None:
            return self.differences
        try:
            answer = self.function(self.observed[self.known], self.predicted[self.known])
        except Exception as error:
            raise ParibusError(f"residual_function raised {type(error).__name__}: {error}") from error
        values = np.full(len(self.observed), np.nan)
        values[self.known] = as_matrix(answer, int(self.known.sum()), "residual_function")[:, 0]
        return values

    @lazy
    def share_off_mode(self) -> float:
        """The share of outcomes that differ from the commonest one."""
        counts = np.unique(self.observed[self.known], return_counts=True)[1]
        return float(1 - counts.max() / counts.sum())

    @lazy
    def probabilities(self) -> Floats:
        """A classifier's `predicted`, with none of them 0 or 1."""
        return self.clip_probabilities(self.predicted)

    def clip_probabilities(self, values: Floats) -> Floats:
        """A forest's 0 only says that no tree voted for the class, so it is read as half a vote."""
        certain, margin = np.minimum(values, 1 - values) <= _ROUNDING, self._smallest_step / 2
        return np.clip(np.where(certain, np.clip(values, margin, 1 - margin), values), 1e-9, 1 - 1e-9)

    @lazy
    def _smallest_step(self) -> float:
        """How close a probability comes to 0 or 1 without reaching it; at most 0.01."""
        distances = np.minimum(self.predicted, 1 - self.predicted)
        return float(distances.min(where=distances > _ROUNDING, initial=0.01))

    @lazy
    def ascending(self) -> Floats:
        """The known values, sorted once so that no comparison with them needs a pass over all."""
        return np.sort(self.values[self.known])

    @lazy
    def tie_sum(self) -> float:
        """The sum of t³ − t over groups of t equal values, which rank tests correct for."""
        sizes = np.unique(self.ascending, return_counts=True)[1].astype(float)
        return float((sizes**3 - sizes).sum())
