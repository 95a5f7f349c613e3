"""How skewed the noise is at each level of prediction, and how `mean_test` must allow for that.

Under a long upper tail, a sample's mean is often a little too low and rarely much too high. So the range
must reach further up than down, by factors that resampling the residuals of similar predictions gives.
"""

from typing import NamedTuple

import numpy as np

from paribus.explain_core.models.residuals import Residuals
from paribus.explain_core.statistics.mean_test import (
    ALPHA,
    MIN_NEIGHBOURS,
    MIN_OFF_MODE,
    WIDEST,
    critical_t,
    standard_deviations,
)
from paribus.explain_core.utils.arrays import Floats, Mask, Positions
from paribus.explain_core.utils.caching import Cache

_MAX_BANDS, _ROWS_PER_BAND = 5, 500
_RESAMPLES = 2000
#: Below this skewness, Hall's correction is enough.
_MIN_SKEW = 0.5
#: A few extreme values must not switch the test off.
_MAX_STRETCH = 4.0
#: The share of false alarms allowed on the side where skew makes them rare anyway.
_RARE_SIDE_ALPHA = 0.01
#: Samples of this size use the robust spread. Smaller and larger ones rely more on their standard deviation,
#: which assumes less of the noise's shape.
_ROBUST_SIZE = 50


class NoiseShapes:
    """The shape of the weighted residuals in each band of predictions, computed when first needed."""

    def __init__(self, residuals: Residuals, weights: Floats | None = None) -> None:
        self._residuals = residuals
        self._noise = residuals.differences if weights is None else residuals.differences * weights
        predicted = residuals.predicted[residuals.known]
        bands = int(np.clip(len(predicted) // _ROWS_PER_BAND, 1, _MAX_BANDS))
        self._edges = np.quantile(predicted, np.linspace(0, 1, bands + 1), method="lower")
        self._shapes: Cache[_Shape] = Cache(_MAX_BANDS)

    def around(self, rows: Positions, k: int) -> tuple[Floats, Floats]:
        """`mean_test`'s two stretches and skewness for each set of rows, which had k rows before widening."""
        middle = np.sort(self._residuals.predicted[rows], axis=1)[:, rows.shape[1] // 2]
        bands = self._edges[1:-1].searchsorted(middle)
        stretch, skew = np.ones((2, len(rows))), np.zeros(len(rows))
        for band in set(bands.tolist()):
            shape, inside = self._shape(band), bands == band
            if shape.skew:
                towards_tail, away = shape.stretches_at(k)
                towards_tail *= _robust_factor(
                    np.sign(shape.skew) * self._noise[rows[inside]], shape.deviation_ratio
                )
                stretch[int(shape.skew > 0), inside], stretch[int(shape.skew < 0), inside] = (
                    towards_tail,
                    away,
                )
                skew[inside] = shape.skew
        return stretch, skew

    def _shape(self, band: int) -> "_Shape":
        def compute() -> _Shape:
            # Tied predictions belong to both bands, and sorting makes the order of the rows irrelevant.
            residuals, (low, high) = self._residuals, self._edges[band : band + 2]
            rows = np.flatnonzero(
                residuals.known & (low <= residuals.predicted) & (residuals.predicted <= high)
            )
            rows = rows[np.argsort(self._noise[rows])]
            return _shape(self._noise[rows], residuals.observed[rows])

        return self._shapes.get(band, compute)


class _Shape(NamedTuple):
    skew: float
    #: The standard deviation over the robust spread.
    deviation_ratio: float = 1.0
    sizes: Positions = np.array([MIN_NEIGHBOURS])
    #: For each size, the stretch of the range towards the long tail, and away from it.
    stretches: Floats = np.ones((2, 1))

    def stretches_at(self, k: int) -> list[Floats]:
        fading = min(1, np.sqrt(self.sizes[-1] / k))
        return [1 + fading * (np.interp(np.log(k), np.log(self.sizes), side) - 1) for side in self.stretches]


def _shape(ascending: Floats, outcomes: Floats) -> _Shape:
    if len(ascending) < MIN_NEIGHBOURS or (low := ascending[1]) == (high := ascending[-2]):
        return _Shape(0.0)
    noise = np.clip(ascending, 2 * low - high, 2 * high - low) / (high - low)  # limits a lone outlier
    noise = (noise - noise.mean()) / noise.std()
    skew = float((noise**3).mean())
    if abs(skew) < _MIN_SKEW:
        return _Shape(0.0)
    ratio = float(1 / (_robust_spreads(np.sign(skew) * noise[None])[0] or np.inf))
    off_mode = outcomes != np.sort(outcomes)[len(outcomes) // 2]
    sizes, (plain, robust) = _resampled(np.sign(skew) * noise, off_mode, ratio)
    away = np.clip(np.quantile(plain, 1 - _RARE_SIDE_ALPHA, axis=1), 1, _MAX_STRETCH)
    # Two margins, set by simulation: a band mixes noise of several sizes, which hides skew from small
    # samples, and a short band may itself have missed some of a long tail.
    margins = 2 / sizes**2 + min(0.04 * skew**2 / len(noise), 0.01)
    levels = ALPHA - (plain > away[:, None]).mean(axis=1) - margins
    towards_tail = [-np.quantile(one, max(level, 0.01)) for one, level in zip(robust, levels, strict=True)]
    return _Shape(skew, ratio, sizes, np.array([np.clip(towards_tail, 0.7, _MAX_STRETCH), away]))


def _robust_factor(samples: Floats, deviation_ratio: float) -> Floats:
    """Each sample's robust spread over its standard deviation. The long tail must be the upper one."""
    size = samples.shape[1]
    robust = deviation_ratio * _robust_spreads(samples)
    plain = standard_deviations(samples - samples.mean(axis=1, keepdims=True))
    ratio = np.divide(robust, plain, out=np.ones(len(samples)), where=(plain > 0) & (robust > 0))
    reliance = min((size - MIN_NEIGHBOURS) / (_ROBUST_SIZE - MIN_NEIGHBOURS), _ROBUST_SIZE / size)
    factor: Floats = ratio ** max(reliance, 0)
    return factor


def _robust_spreads(samples: Floats) -> Floats:
    """Each sample's mean distance from its median, with the highest tenth lowered to the next value."""
    ascending, size = np.sort(samples, axis=1), samples.shape[1]
    capped = np.minimum(ascending, ascending[:, [size - size // 10 - 1]])
    spreads: Floats = np.abs(capped - ascending[:, [size // 2]]).mean(axis=1)
    return spreads


def _resampled(noise: Floats, off_mode: Mask, deviation_ratio: float) -> tuple[Positions, Floats]:
    """The plain and the robust t over the critical value, in seeded resamples of doubling size.

    A resample with too few outcomes off the commonest one is widened, as neighbourhoods are.
    """
    random = np.random.default_rng(0)
    samples, off = np.empty((_RESAMPLES, 0)), np.zeros(_RESAMPLES)
    sizes: list[int] = []
    ratios: list[Floats] = []
    while (size := samples.shape[1]) < WIDEST and (size < 160 or np.isnan(ratios[-2]).mean() > 0.02):
        drawn = (len(noise) * random.random((_RESAMPLES, max(size, MIN_NEIGHBOURS)))).astype(np.intp)
        samples, off = np.hstack([samples, noise.take(drawn)]), off + off_mode.take(drawn).sum(axis=1)
        sizes.append(size := samples.shape[1])
        t = samples.mean(axis=1) * np.sqrt(size) / np.maximum(samples.std(axis=1, ddof=1), 1e-12)
        both = np.array([t, t / _robust_factor(samples, deviation_ratio)]) / critical_t(size - 1)
        ratios.append(np.where(off >= MIN_OFF_MODE, both, np.nan))
    for step in reversed(range(len(ratios) - 1)):
        ratios[step] = np.where(np.isnan(ratios[step]), ratios[step + 1], ratios[step])
    # A resample that is never tested raises no alarm.
    return np.array(sizes), np.nan_to_num(ratios).swapaxes(0, 1)
