"""What flips and recourse share: the way that the prediction has to go, in words."""

from abc import abstractmethod
from dataclasses import dataclass

from paribus.explain_core.models.amounts import beside_threshold
from paribus.explain_core.result import Result
from paribus.explain_core.utils.caching import lazy

NOT_CAUSES = "These changes describe the model. They are not causes."


@dataclass(frozen=True, eq=False, repr=False)
class ThresholdResult(Result):
    threshold: float
    prediction: float
    #: What the search left out.
    caveats: list[str]

    @property
    @abstractmethod
    def other_predictions(self) -> list[float]: ...

    @lazy
    def written(self) -> dict[float, str]:
        """The threshold and each prediction as text, with enough digits to show which side it is on."""
        values = [self.threshold, self.prediction, *self.other_predictions]
        return dict(zip(values, beside_threshold(self.target, *values), strict=True))

    @property
    def destination(self) -> str:
        """Such as "below 20%", with the user's word for that side."""
        is_down, decision = self.prediction >= self.threshold, self.target.decision
        word = decision and (decision.below if is_down else decision.above)
        side = f"{'below' if is_down else 'up to'} {self.written[self.threshold]}"
        return f"{side} ({word})" if word else side

    @property
    def goal(self) -> str:
        return f"the {self.target.title} from {self.written[self.prediction]} {self.destination}"
