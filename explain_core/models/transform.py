"""The scale on which a model predicts, where that is not the outcome's own."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from paribus.explain_core.utils.arrays import Floats
from paribus.explain_core.utils.errors import ParibusError, listing
from paribus.explain_core.utils.formatting import count, number

TransformName = Literal["log", "log1p"]


@dataclass(frozen=True)
class OutcomeTransform:
    """The model predicts `forward(y)`."""

    name: TransformName
    forward: Callable[[Any], Any]
    inverse: Callable[[Any], Any]

    def in_outcome_units(self, answers: Floats) -> Floats:
        with np.errstate(over="ignore"):  # an infinite answer is refused later, with its reason
            return np.asarray(self.inverse(answers), dtype=float)

    def is_on_models_scale(self, values: Floats, outcomes: Floats) -> bool:
        """Whether predictions lie nearer to the transformed outcomes than to the outcomes."""
        distances = (np.abs(values - one) for one in (self.forward(outcomes), outcomes))
        transformed, plain = (np.nanmean(one) for one in distances)
        return bool(transformed < plain)

    def require_in_domain(self, outcomes: Floats) -> None:
        if bad := int((outcomes <= self.inverse(-np.inf)).sum()):
            raise ParibusError(
                f'With transform="{self.name}", y must be above {self.inverse(-np.inf):g}, but is not in '
                f"{count(bad, 'row')}. Give the outcome in its own units, not its logarithm."
            )

    def check(self, answers: Floats, outcomes: Floats) -> None:
        """Refuse outcomes that the model can't have been fitted on in this way."""
        self.require_in_domain(outcomes)
        level, own, transformed = (
            float(np.nanmean(one)) for one in (answers, outcomes, self.forward(outcomes))
        )
        if 4 * abs(level - own) < abs(level - transformed) > np.nanstd(self.forward(outcomes)) / 2:
            raise ParibusError(
                f'With transform="{self.name}", the model should predict about {number(transformed)}, the '
                f"mean {self.name} of y, but it predicts about {number(level)}, as y itself is. Give the "
                "outcome in its own units, or leave the transform out."
            )


_TRANSFORMS = {
    "log": OutcomeTransform("log", np.log, np.exp),
    "log1p": OutcomeTransform("log1p", np.log1p, np.expm1),
}


def transform_named(name: object) -> OutcomeTransform | None:
    if name is not None and not (isinstance(name, str) and name in _TRANSFORMS):
        raise ParibusError(f"transform must be one of {listing(_TRANSFORMS)}, not {name!r}.")
    return None if name is None else _TRANSFORMS[name]
