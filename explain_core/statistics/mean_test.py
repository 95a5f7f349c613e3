"""A test of a mean residual against 0 that keeps its level when the noise is lopsided.

A few draws from skewed noise usually miss its long tail, so they show a small spread around a mean that is
off, and nothing in them tells. Other rows with similar predictions do tell: resampling their residuals shows
by how much to stretch the t test's range. Skew that only the neighbours show gets Hall's correction.
"""

from typing import NamedTuple

import numpy as np

from paribus.explain_core.models.residuals import Residuals
from paribus.explain_core.utils.arrays import Floats, Mask, Positions
from paribus.explain_core.utils.caching import Cache

ALPHA = 0.05
MIN_NEIGHBOURS = 10
#: A mean of numbers can be tested once this many outcomes differ from the commonest one.
MIN_OFF_MODE = 5
#: Until then, a neighbourhood is doubled, up to this size.
WIDEST = 640

_MAX_BANDS, _ROWS_PER_BAND = 5, 500
_RESAMPLES = 2000
#: Below this skewness, Hall's correction is enough.
_SLIGHT_SKEW = 0.5
#: A few wild values must not switch the test off.
_MAX_STRETCH = 4.0


class Estimate(NamedTuple):
    """Means with their 95% ranges and p-values."""

    mean: Floats
    low: Floats
    high: Floats
    pvalue: Floats


def mean_test(values: Floats, stretch: Floats, known_skew: Floats) -> Estimate:
    """Per row, the more cautious of the stretched t test and Hall's. Constant rows get NaN."""
    from scipy.special import stdtr

    size, mean = values.shape[1], values.mean(axis=1)
    centred = values - mean[:, None]
    spread = np.sqrt(np.einsum("ij,ij->i", centred, centred) / (size - 1))
    spread[spread == 0] = np.nan
    scaled = centred / spread[:, None]
    skew = np.einsum("ij,ij,ij->i", scaled, scaled, scaled) / size
    skew -= np.clip(skew, np.minimum(known_skew, 0), np.maximum(known_skew, 0))
    error, critical, lean = spread / np.sqrt(size), _critical(size), skew / (3 * np.sqrt(size))

    def before_hall(corrected: float) -> Floats:
        root = np.cbrt(1 + 3 * lean * (corrected - lean / 2))
        plain: Floats = 3 * (corrected - lean / 2) / (root**2 + root + 1)
        return plain

    t = mean / error
    hall = t + lean * t**2 + lean**2 * t**3 / 3 + lean / 2
    low = mean - error * np.maximum(critical * stretch, before_hall(critical))
    high = mean - error * np.minimum(-critical * stretch, before_hall(-critical))
    return Estimate(mean, low, high, 2 * stdtr(size - 1, -np.minimum(np.abs(t) / stretch, np.abs(hall))))


class NoiseShapes:
    """The shape of the noise in each band of predictions, worked out when a neighbourhood first needs it."""

    def __init__(self, residuals: Residuals) -> None:
        self._residuals = residuals
        predicted = residuals.predicted[residuals.known]
        bands = int(np.clip(len(predicted) // _ROWS_PER_BAND, 1, _MAX_BANDS))
        # Each band has its full share of rows, even where predictions tie; the shuffle shares those out.
        rows = np.random.default_rng(0).permutation(np.flatnonzero(residuals.known))[:100_000]
        self._bands = np.array_split(rows[np.argsort(residuals.predicted[rows], kind="stable")], bands)
        self._starts = residuals.predicted[[band[0] for band in self._bands[1:]]]
        self._shapes: Cache[_Shape] = Cache(_MAX_BANDS)

    def around(self, rows: Positions, k: int) -> tuple[Floats, Floats]:
        """The stretch and the skewness for each neighbourhood, which had k rows before any widening."""
        middle = rows.shape[1] // 2
        bands = self._starts.searchsorted(np.sort(self._residuals.predicted[rows], axis=1)[:, middle])
        stretch, skew = np.ones(len(rows)), np.zeros(len(rows))
        for band in set(bands.tolist()):
            shape = self._shape(band)
            stretch[bands == band], skew[bands == band] = shape.stretch(k), shape.skew
        return stretch, skew

    def _shape(self, band: int) -> "_Shape":
        residuals, rows = self._residuals, self._bands[band]
        return self._shapes.get(band, lambda: _shape(residuals.differences[rows], residuals.observed[rows]))


class _Shape(NamedTuple):
    skew: float
    sizes: Positions
    stretches: Floats

    def stretch(self, k: int) -> float:
        excess = np.interp(np.log(k), np.log(self.sizes), self.stretches) - 1
        return float(1 + excess * min(1, np.sqrt(self.sizes[-1] / k)))


def _shape(residuals: Floats, outcomes: Floats) -> _Shape:
    ascending = np.sort(residuals)
    low, high = ascending[1], ascending[-2]
    noise = np.clip(residuals, 2 * low - high, 2 * high - low)  # one mistyped outcome is no shape
    noise = (noise - noise.mean()) / (noise.std() or 1)
    skew = float((noise**3).mean())
    if abs(skew) < _SLIGHT_SKEW or low == high:
        return _Shape(0.0, np.array([MIN_NEIGHBOURS]), np.ones(1))
    sizes, ratios = _resampled(noise, outcomes != np.sort(outcomes)[len(outcomes) // 2])
    # Two margins, set by simulation: a band mixes noise of several sizes, which hides skew from small
    # samples, and a short band may itself have missed some of a long tail.
    levels = 1 - ALPHA + 0.2 / sizes + min(0.06 * skew**2 / len(noise), 0.015)
    stretches = [np.quantile(ratio, level) for ratio, level in zip(ratios, levels, strict=True)]
    return _Shape(skew, sizes, np.clip(stretches, 1, _MAX_STRETCH))


def _resampled(noise: Floats, off_mode: Mask) -> tuple[Positions, Floats]:
    """|t| over its critical value, in seeded resamples of doubling size, widened as neighbours are."""
    random = np.random.default_rng(0)
    sums, sizes = np.zeros((3, _RESAMPLES)), [0]
    ratios: list[Floats] = []
    while sizes[-1] < WIDEST and (sizes[-1] < 160 or np.isnan(ratios[-2]).mean() > 0.02):
        sizes.append(size := max(2 * sizes[-1], MIN_NEIGHBOURS))
        drawn = random.integers(len(noise), size=(size - sizes[-2], _RESAMPLES))
        values = noise.take(drawn)
        sums += [values.sum(axis=0), np.einsum("ij,ij->j", values, values), off_mode.take(drawn).sum(axis=0)]
        total, squares, off = sums
        t = np.abs(total) / np.sqrt(np.maximum(size * squares - total**2, 1e-300) / (size - 1))
        ratios.append(np.where(off >= MIN_OFF_MODE, t / _critical(size), np.nan))
    for step in reversed(range(len(ratios) - 1)):
        ratios[step] = np.where(np.isnan(ratios[step]), ratios[step + 1], ratios[step])
    return np.array(sizes[1:]), np.nan_to_num(ratios)  # one that is never tested raises no alarm


def _critical(size: int) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(size - 1, 1 - ALPHA / 2))
