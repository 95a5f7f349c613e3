"""The far tail of a small sample's mean under skewed noise, on the side away from the skew.

A sample that misses the long tail has a mean that is off and a small spread, so very large t statistics are
far commoner than a t test allows. That matters once many groups are tested, each at a very small level.
"""

import numpy as np

from paribus.explain_core.statistics.descriptive import kish_size
from paribus.explain_core.statistics.errors import PredictionErrors
from paribus.explain_core.statistics.weighted_rows import WeightedRows
from paribus.explain_core.utils.arrays import Positions

_MIN_SKEW = 0.3
#: A larger sample holds enough of the long tail.
_MAX_ROWS = 5000
_BINS, _MAX_SIZE = 400, 30.0
_TILTS = np.geomspace(0.005, 20, 120)


def short_tail_pvalue(errors: PredictionErrors, rows: Positions) -> float:
    """The two-sided p-value of these rows' mean score, if their noise has the shape of all rows' noise.

    It is the saddlepoint approximation of a bootstrap. 0 where the mean is not on the short side of a skew.
    """
    from scipy.special import logsumexp, ndtr

    if len(rows) > _MAX_ROWS:
        return 0.0
    noisy = errors.rows[errors.usual_scores[errors.rows] > 0]
    if not (usual := float(errors.mean(errors.usual_scores, rows))) > 0:
        return 0.0
    mean = float(errors.mean(errors.scores, rows)) / usual
    noise = np.clip(np.sign(mean) * errors.scores[noisy] / errors.usual_scores[noisy], -_MAX_SIZE, _MAX_SIZE)
    noise -= noise.mean()
    if np.mean(noise * noise * noise) >= -_MIN_SKEW * noise.std() ** 3:
        return 0.0
    counts, edges = np.histogram(noise, _BINS)
    values, shares = (edges[1:] + edges[:-1]) / 2, errors.weights[rows] * errors.usual_scores[rows] / usual
    size = kish_size(shares)
    size /= WeightedRows.of(errors, rows).design_effect(errors.scores[rows])
    cumulants = logsumexp(np.outer(_TILTS, values), axis=1, b=counts / len(noise))
    best = int(np.argmax(rates := _TILTS * abs(mean) - cumulants))
    if not size * rates[best] > 0.5:
        return 1.0
    tilted = counts / len(noise) * np.exp(np.minimum(_TILTS[best] * values - cumulants[best], 50))
    spread = np.sqrt(size * (tilted @ (values - tilted @ values) ** 2))
    root = np.sqrt(2 * size * rates[best])
    # Barndorff-Nielsen's correction, which matters where the skew is strong.
    return 2 * float(ndtr(-root - np.log(max(_TILTS[best] * spread, 1e-3) / root) / root))
