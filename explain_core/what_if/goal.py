"""The side of a threshold that a prediction has to reach."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from paribus.explain_core.models.decision import checked_threshold
from paribus.explain_core.models.target import Target
from paribus.explain_core.utils.arrays import Floats, Mask
from paribus.explain_core.utils.errors import ParibusError


def usual_threshold(target: Target) -> float | None:
    """The decision's threshold. Without one, a half for a probability or a yes-or-no answer."""
    if target.threshold is None and (target.is_probability or target.labels_only):
        return 0.5
    return target.threshold


@dataclass(frozen=True)
class Goal:
    """A prediction on the threshold counts as above it."""

    threshold: float
    #: The observation's own prediction.
    start: float

    @classmethod
    def checked(cls, target: Target, threshold: float | None, start: float) -> Self:
        if threshold is None and (threshold := usual_threshold(target)) is None:
            raise ParibusError(
                f"The {target.title} has no usual threshold. Pass threshold= here or to the Explainer."
            )
        return cls(checked_threshold(threshold, target.is_probability), start)

    @property
    def is_down(self) -> bool:
        return self.start >= self.threshold

    def is_met(self, predictions: Floats) -> Mask:
        return predictions < self.threshold if self.is_down else predictions >= self.threshold

    def is_safely_met(self, predictions: Floats) -> Mask:
        """A prediction that only rounding noise puts across may fall back when the row is asked alone."""
        noise = 1e-13 * max(abs(self.threshold), abs(self.start))
        distance = np.abs(predictions - self.threshold)
        met: Mask = self.is_met(predictions) & ((distance == 0) | (distance > noise))
        return met

    def shortfall(self, predictions: Floats) -> Floats:
        """How far each prediction has yet to go; negative past the threshold."""
        return predictions - self.threshold if self.is_down else self.threshold - predictions
