"""Shrinks each change to the smallest round value that still crosses the threshold."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice

import numpy as np

from paribus.explain_core.data.rounding import round_values
from paribus.explain_core.utils.arrays import Floats, Mask
from paribus.explain_core.what_if.levers import Lever
from paribus.explain_core.what_if.space import ChangeSpace

_FINE_POINTS = 64
_COARSE_POINTS = 32
# How much further than needed a change may go in order to be round.
_SHARE_OF_CHANGE = 0.02
_SHARE_OF_RANGE = 0.002


@dataclass(eq=False)
class Proposal:
    """A point that seems to be across the threshold."""

    point: Floats
    #: The levers whose changes have yet to be shrunk, in that order.
    pending: list[int]
    #: From the model's own predict. NaN until that has confirmed the point.
    prediction: float = np.nan
    #: Levers for which no smaller coarse change crosses, so that only fine steps are left to try.
    bracketed: set[int] = field(default_factory=set)


def tighten(space: ChangeSpace, candidates: Sequence[Proposal]) -> list[Proposal]:
    """The confirmed candidates. All move in step, so that they share each call of the model."""
    while active := [one for one in candidates if one.pending]:
        lines = [_line(space, one) for one in active]
        points = np.vstack(
            [space.along(one.point, one.pending[0], line) for one, line in zip(active, lines, strict=True)]
        )
        predictions = space.predict(points)
        reached, start = space.reaches(points, predictions), 0
        for one, line in zip(active, lines, strict=True):
            part, start = slice(start, start + len(line)), start + len(line)
            _settle(space, one, line, reached[part], predictions[part])
    return [one for one in candidates if not np.isnan(one.prediction)]


def _line(space: ChangeSpace, candidate: Proposal) -> Floats:
    """The codes to try for the next lever, from its own value outwards."""
    at = candidate.pending[0]
    lever, code = space.levers[at], float(candidate.point[at])
    if lever.span is None:
        return np.array([lever.own, code])
    way = np.sign(code - lever.own)
    closer = _closer(lever, code)
    tried = [[lever.own, code]]
    if at not in candidate.bracketed:
        tried.append(closer[:: -(1 + len(closer) // _COARSE_POINTS)].tolist())
    if lever.steps:
        low, high = sorted((closer[-1] if len(closer) else lever.own, code + way * _slack(lever, code)))
        low, high = max(low, lever.steps.codes[0]), min(high, lever.steps.codes[-1])
        tried.append(lever.steps.between(low, high, _FINE_POINTS).tolist() if low < high else [])
    outwards = np.unique(way * np.concatenate(tried))
    line: Floats = way * outwards[outwards >= way * lever.own]
    return line


def _closer(lever: Lever, code: float) -> Floats:
    """The lever's codes between its own value and this one, going outwards."""
    codes: Floats = lever.codes[(lever.codes > min(lever.own, code)) & (lever.codes < max(lever.own, code))]
    return codes if code > lever.own else codes[::-1]


def _slack(lever: Lever, code: float) -> float:
    return min(_SHARE_OF_CHANGE * abs(code - lever.own), _SHARE_OF_RANGE * (lever.span or 0))


def _settle(
    space: ChangeSpace, candidate: Proposal, line: Floats, reached: Mask, predictions: Floats
) -> None:
    at = candidate.pending.pop(0)
    if not reached.any():
        return
    lever, first = space.levers[at], int(reached.argmax())
    if lever.steps and first:
        closer = _closer(lever, float(candidate.point[at]))
        if at not in candidate.bracketed and line[first] in closer:
            candidate.pending.append(at)  # it fell short of the fine values, so it needs others
        else:
            first = _roundest(lever, line, reached, first)
        candidate.bracketed.add(at)
    candidate.point = space.along(candidate.point, at, line[[first]])[0]
    candidate.prediction = float(predictions[first])


def _roundest(lever: Lever, line: Floats, reached: Mask, first: int) -> int:
    assert lever.steps is not None
    code = float(line[first])
    slack = _slack(lever, code)
    for wanted in islice(round_values(lever.steps.column, code, code + np.sign(code - lever.own) * slack), 6):
        for place in np.flatnonzero(reached & (np.abs(line - wanted) <= 1e-3 * slack)):
            return int(place)
    return first
