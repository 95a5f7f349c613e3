"""Boosters don't record that they were fitted with an offset, such as the log of an exposure."""

from dataclasses import dataclass

import numpy as np

from paribus.explain_core.utils.arrays import Floats
from paribus.explain_core.utils.errors import ModelError

#: On the log scale, rounding moves the root of the first tree by less than this.
MIN_FIRST_STEP = 1e-4
#: Subsampling seldom moves it by more than this.
_MAX_SAMPLING_STEP = 0.02
_CLEARLY_APART = float(np.log(1.5))


def needs_exposure(name: str, how: str) -> ModelError:
    return ModelError(
        f"{name} was fitted with {how}, which its predictions would leave out. If that is an exposure, "
        "name it with exposure=. Otherwise pass a predict_function that gives it to the model."
    )


def _distance(one: float, other: float) -> float:
    return float(abs(np.log(one / other)))


def are_totals(outcomes: Floats, predicted_rate: float) -> bool:
    """Whether these are counts or amounts, rather than the rates that the model predicts."""
    return (
        bool((outcomes % 1 == 0).all()) or _distance(predicted_rate, float(outcomes.mean())) > _CLEARLY_APART
    )


@dataclass(frozen=True)
class BaseScore:
    """The factor that XGBoost multiplies by under a log link when it is given no `base_margin`.

    It exists only where the first tree did not start from the outcomes' mean. Then either a margin took its
    place in fitting, or the user or an older XGBoost chose another start.
    """

    value: float
    #: Whether XGBoost estimated it from the outcomes.
    is_estimated: bool
    #: How far the root of the first tree moves from where it started.
    first_step: float

    @property
    def seems_replaced(self) -> bool:
        """Whether a margin took its place, going by the model alone."""
        return self.is_estimated and self.first_step > _MAX_SAMPLING_STEP

    def was_replaced(self, predicted: float, observed: float) -> bool:
        """Whether a margin took its place, going by the mean prediction and the mean outcome per unit."""
        if self.first_step <= _MAX_SAMPLING_STEP:
            return _distance(predicted, observed) > max(0.1, 3 * _distance(predicted / self.value, observed))
        fits_as_it_is = _distance(predicted, observed) <= _distance(predicted / self.value, observed)
        # A model with too few trees stops between its start and the mean.
        on_its_way = min(self.value, observed) <= predicted <= max(self.value, observed)
        return not (fits_as_it_is and (on_its_way or _distance(predicted, observed) < _CLEARLY_APART))

    def is_clearly_wrong(self, predicted: float, observed: float) -> bool:
        """Whether outcomes that come without an exposure show that a margin took its place."""
        # With a margin, totals average about this value, and rates about the predictions without it.
        explained = min(_distance(self.value, observed), _distance(predicted / self.value, observed))
        return _distance(predicted, observed) > max(_CLEARLY_APART, 2 * explained)
