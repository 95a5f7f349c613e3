"""Exact inference on a count of events that each have their own probability."""

import math
from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from paribus.explain_core.utils.arrays import Floats, Positions

#: Takes the unknowns of some problems and which problems they are; gives values and slopes.
Rising: TypeAlias = Callable[[Floats, Positions], tuple[Floats, Floats]]

_BLOCK = 256
_MAX_SHIFT = 60.0


class EventCounts:
    """Each problem has a row of `probabilities`, padded with 0, and a number of `events`.

    Adding d to every log-odds multiplies the probability of s events by exp(d·s), up to a constant.
    So one distribution answers for every shift. It is computed at the shift that centres it on the
    observed count, so that the probabilities near that count do not underflow.

    >>> EventCounts(np.full((1, 10), 0.5), np.array([9.0])).pvalue().round(4).tolist()
    [0.0215]
    """

    def __init__(self, probabilities: Floats, events: Floats) -> None:
        self.events = events
        self.sizes = np.count_nonzero(probabilities, axis=1)
        self.expected = probabilities.sum(axis=1)
        self._odds = probabilities / (1 - probabilities)
        self._centre = self._shift_to(np.clip(events, 0.5, self.sizes - 0.5))
        #: The probabilities after that shift.
        self.centred = centred = _shifted(self._odds, self._centre)
        self._spread = np.sqrt((centred * (1 - centred)).sum(axis=1))
        # Counts farther than this from the observed one are too unlikely to matter.
        reach = min(probabilities.shape[1], math.ceil(2.5 * math.sqrt(probabilities.shape[1])) + 8)
        self._steps = np.arange(1.0, reach + 1)
        padded = np.zeros((len(events), probabilities.shape[1] + 1 + 2 * reach))
        padded[:, reach:-reach] = distribution(centred)
        window = np.lib.stride_tricks.sliding_window_view(padded, 2 * reach + 1, axis=1)
        around = window[np.arange(len(events)), events.astype(int)]
        self._at = around[:, reach]
        with np.errstate(divide="ignore"):
            logs = np.log(around / self._at[:, None])
        self._above, self._below = logs[:, reach + 1 :], logs[:, reach - 1 :: -1]

    def pvalue(self) -> Floats:
        """Twice the probability of a count at least as far out, on the side where it fell."""
        many = (self.events > self.expected)[:, None]
        back = np.where(many, -1.0, 1.0) * self._centre[:, None]
        beyond = _exp(np.where(many, self._above, self._below) + back * self._steps).sum(axis=1)
        scale = np.log((1 + self._odds * np.exp(self._centre)[:, None]) / (1 + self._odds)).sum(axis=1)
        tail: Floats = self._at * np.exp(scale - self._centre * self.events) * (1 + beyond)
        return np.minimum(1.0, 2 * tail)

    def shifts(self, level: float, *, mid: bool = False) -> tuple[Floats, Floats]:
        """The lowest and highest shift of all log-odds that the count allows; infinite if it sets no limit.

        With `mid`, half of the observed count's own probability goes to each tail. The range then covers
        at about `level`, where the exact one covers at least that often.
        """
        from scipy.special import ndtri

        # The lower limit is the upper limit of the mirrored problem.
        limited = np.flatnonzero(np.append(self.events > 0, self.events < self.sizes))
        ahead = np.concatenate([self._below, self._above])[limited]
        behind = np.concatenate([self._above, self._below])[limited]
        own, goal, steps = 0.5 * mid, math.log((1 + level) / (1 - level)), self._steps

        def log_odds_of_more(shift: Floats, which: Positions) -> tuple[Floats, Floats]:
            tilt = shift[:, None] * steps
            more, fewer = _exp(ahead[which] + tilt), _exp(behind[which] - tilt)
            upper, lower = _total(more) + own + 1e-300, _total(fewer) + 1 - own
            slope = np.einsum("ij,j->i", more, steps) / upper + np.einsum("ij,j->i", fewer, steps) / lower
            return np.log(upper / lower) - goal, slope

        spread = np.maximum(np.tile(self._spread, 2)[limited], 0.7)
        reach = np.full(2 * len(self.events), np.inf)
        reach[limited] = _solve(
            log_odds_of_more, (ndtri(0.5 + level / 2) + (0.5 - own) / spread) / spread, 0.01
        )
        down, up = reach.reshape(2, -1)
        return self._centre - down, self._centre + up

    def mean_after(self, shift: Floats) -> Floats:
        """The mean probability once every log-odds is shifted."""
        mean: Floats = _shifted(self._odds, np.clip(shift, -200, 200)).sum(axis=1) / self.sizes
        return mean

    def _shift_to(self, count: Floats) -> Floats:
        def excess(shift: Floats, which: Positions) -> tuple[Floats, Floats]:
            probabilities = _shifted(self._odds[which], shift)
            return _total(probabilities) - count[which], np.einsum(
                "ij,ij->i", probabilities, 1 - probabilities
            )

        start = np.log(count / (self.sizes - count) * (self.sizes - self.expected) / self.expected)
        return _solve(excess, start, 0.2)


def distribution(probabilities: Floats) -> Floats:
    """The probabilities of 0, 1, 2 ... events, for each row of probabilities."""
    problems, size = probabilities.shape
    if size > 2 * _BLOCK:
        # Adding one case at a time is quadratic, so halves are convolved. Below 1e-14, that gives noise.
        halves = distribution(np.pad(probabilities, ((0, 0), (0, size % 2))).reshape(2 * problems, -1))
        length = 1 << (size + 1).bit_length()
        spectra = np.fft.rfft(halves, length)
        both = np.fft.irfft(spectra[::2] * spectra[1::2], length)[:, : size + 1]
        return np.where(both > 1e-14, both, 0.0)
    mass = np.zeros((size + 1, problems))
    mass[0] = 1
    for seen, probability in enumerate(np.ascontiguousarray(probabilities.T), start=1):
        moved = mass[:seen] * probability
        mass[:seen] -= moved
        mass[1 : seen + 1] += moved
    return mass.T


def _total(terms: Floats) -> Floats:
    """Row sums. On short rows this is three times as quick as `sum`."""
    total: Floats = np.einsum("ij->i", terms)
    return total


def _shifted(odds: Floats, shift: Floats) -> Floats:
    scaled: Floats = odds * np.exp(shift)[:, None]
    return scaled / (1 + scaled)


def _exp(logs: Floats) -> Floats:
    return np.exp(np.clip(logs, -600, 300))


def _solve(rising: Rising, start: Floats, tolerance: float) -> Floats:
    """Roots by Newton's method, bisecting where it would leave the bracket.

    A problem takes one more step once its value is within `tolerance`, and then stops, so its answer
    does not depend on the others.
    """
    root, which = np.clip(start, -_MAX_SHIFT, _MAX_SHIFT), np.arange(len(start))
    low, high = np.full(len(start), -_MAX_SHIFT), np.full(len(start), _MAX_SHIFT)
    for _ in range(100):
        if not len(which):
            break
        at = root[which]
        value, slope = rising(at, which)
        low, high = np.where(value < 0, at, low), np.where(value < 0, high, at)
        step = np.clip(value / np.maximum(slope, 1e-100), -4, 4)
        going = np.abs(value) > tolerance
        inside = (low < at - step) & (at - step < high)
        root[which] = np.where(
            going, np.where(inside, at - step, (low + high) / 2), at - np.clip(step, -0.1, 0.1)
        )
        which, low, high = which[going], low[going], high[going]
    return root
