"""The decision that is taken on a prediction."""

import math
from dataclasses import dataclass
from numbers import Real

from paribus.explain_core.utils.errors import ParibusError


@dataclass(frozen=True)
class Decision:
    """A prediction on the threshold counts as above it."""

    threshold: float
    #: The user's word for each side, such as "Approved" and "Declined".
    below: str | None = None
    above: str | None = None

    def is_above(self, prediction: float) -> bool:
        return prediction >= self.threshold

    def word_for(self, prediction: float) -> str | None:
        return self.above if self.is_above(prediction) else self.below

    def for_other_class(self, is_score: bool) -> "Decision":
        """The same decision, in terms of the other of two classes."""
        threshold = -self.threshold if is_score else round(1 - self.threshold, 15)
        return Decision(threshold, below=self.above, above=self.below)


def checked_threshold(threshold: object, is_probability: bool) -> float:
    if not isinstance(threshold, Real) or isinstance(threshold, bool) or not math.isfinite(threshold):
        raise ParibusError(f"The threshold must be a finite number, not {threshold!r}.")
    if is_probability and not 0 <= float(threshold) <= 1:
        raise ParibusError(f"The threshold is a probability, so it must be from 0 to 1, not {threshold}.")
    return float(threshold)
