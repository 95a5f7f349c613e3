"""What the boosters minimise. Each loss has a bounded gradient, so that outliers have little influence."""

import numpy as np

from paribus.explain_core.diagnostics.interval.boosting import Objective
from paribus.explain_core.statistics.descriptive import pinball
from paribus.explain_core.utils.arrays import Floats

_HUBER = 3.0
_MAX_RATIO = 8.0


def centre_objective(residuals: Floats, spread: Floats) -> Objective:
    """Huber's loss."""
    limit = _HUBER * spread

    def loss(fitted: Floats) -> Floats:
        size = np.abs(residuals - fitted)
        capped: Floats = np.minimum(size, limit)
        return capped * (size - capped / 2)

    return Objective(loss, lambda fitted: np.clip(residuals - fitted, -limit, limit), prior_rows=10)


def spread_objective(residuals: Floats) -> Objective:
    """Laplace's likelihood, for the logarithm of the mean absolute residual."""
    sizes = np.abs(residuals) + 0.01  # or exact predictions would drive the spread to 0

    def loss(fitted: Floats) -> Floats:
        ratios = sizes * np.exp(-fitted)
        capped = np.minimum(ratios, _MAX_RATIO)
        losses: Floats = fitted + capped * (1 + np.log(ratios / capped))
        return losses

    return Objective(loss, lambda fitted: np.minimum(sizes * np.exp(-fitted), _MAX_RATIO) - 1, prior_rows=30)


def quantile_objective(residuals: Floats, share: float) -> Objective:
    """The pinball loss. Summed over both ends, it is proportional to the interval score."""
    below, above = np.quantile(residuals, [share - 0.035, share + 0.035])
    inverse_density = min((above - below) / 0.07, 40)
    return Objective(
        lambda fitted: pinball(residuals - fitted, share),
        lambda fitted: inverse_density * (share - (residuals < fitted)),
        prior_rows=60,
    )
