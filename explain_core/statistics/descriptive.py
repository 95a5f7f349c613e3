"""Small summaries of arrays that several analyses share."""

from paribus.explain_core.utils.arrays import Floats, Positions


def kish_size(weights: Floats | Positions) -> float:
    """Kish's effective sample size: how many rows of equal weight give a mean as precise.

    >>> import numpy as np
    >>> kish_size(np.array([1.0, 1.0, 1.0])), kish_size(np.array([3.0, 1.0]))
    (3.0, 1.6)
    """
    return float(weights.sum() ** 2 / (weights @ weights))


def mid_ranks(sizes: Floats | Positions) -> Floats:
    """From 0 to 1, the rank of the middle of each of some ordered classes, given their counts or weights.

    >>> import numpy as np
    >>> mid_ranks(np.array([2, 1, 1])).tolist()
    [0.25, 0.625, 0.875]
    """
    ranks: Floats = (sizes.cumsum() - sizes / 2) / (sizes.sum() or 1)
    return ranks


def pinball(residuals: Floats, quantile: float) -> Floats:
    """Each residual's loss, whose mean is least when the predictions are that quantile."""
    return residuals * (quantile - (residuals < 0))
