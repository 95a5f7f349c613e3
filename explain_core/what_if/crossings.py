"""The search along each variable for the closest plausible value on the other side of a threshold."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

import numpy as np

from paribus.explain_core.utils.arrays import Floats
from paribus.explain_core.utils.caching import lazy
from paribus.explain_core.utils.errors import ModelChangedError, ModelError, listing
from paribus.explain_core.what_if.levers import Lever
from paribus.explain_core.what_if.space import ChangeSpace
from paribus.explain_core.what_if.tightening import Proposal, tighten

#: A wider table is first tried at a few values of each variable, and only this many are searched.
MAX_SEARCHED = 100
_SCREENING_POINTS = 6
#: No level says anything about the next, so more of them are tried than of numbers.
_LEVELS_PER_POINT = 5
_LEVELS_CHECKED = 3

T = TypeVar("T")
R = TypeVar("R")


@dataclass(frozen=True, eq=False)
class Crossings:
    """Every lever's profile, from which both single and combined changes start."""

    space: ChangeSpace
    #: For each lever, the predictions at its codes.
    curves: Sequence[Floats]
    #: The variables of which the model refuses some values.
    refused: list[Hashable]
    #: How many variables there were before the most promising ones were picked.
    offered: int
    notes: list[str] = field(default_factory=list)

    @classmethod
    def along(cls, space: ChangeSpace) -> "Crossings":
        offered, refused = len(space.levers), list[Hashable]()
        if offered > MAX_SEARCHED:
            space, curves = _swept(
                space, [thinned(lever, _SCREENING_POINTS) for lever in space.levers], refused
            )
            space = narrowed(space, most_promising(space, curves, MAX_SEARCHED))
        space, curves = _swept(space, [lever.codes for lever in space.levers], refused)
        return cls(space, [predictions for _, predictions in curves], refused, offered)

    @property
    def caveats(self) -> list[str]:
        notes = [f"Not tried, as the model refuses some values: {listing(self.refused)}."] * bool(
            self.refused
        )
        if self.offered > MAX_SEARCHED:
            notes.append(f"Of {self.offered:,} variables, the {MAX_SEARCHED} most promising were searched.")
        return notes + self.notes

    @lazy
    def candidates(self) -> list[Proposal]:
        """For each lever, the closest coarse value that crosses on either side, or its commonest levels."""
        return [one for at in range(len(self.curves)) for one in self._candidates(at)]

    def _candidates(self, at: int) -> Iterator[Proposal]:
        space, lever = self.space, self.space.levers[at]
        codes = lever.codes[space.goal.is_met(self.curves[at])]
        if not len(codes):
            return
        points = space.along(space.origin, at, codes)
        points = points[space.allows(points)]
        if lever.span is None:
            chosen = list(points[:_LEVELS_CHECKED])
        else:
            chosen = [*points[points[:, at] > lever.own][:1], *points[points[:, at] < lever.own][-1:]]
        yield from (Proposal(point, [at], bracketed={at}) for point in chosen)

    def confirmed(self, candidates: Sequence[Proposal]) -> list[Proposal]:
        """The smallest for each set of levers, smallest first. Of equal ones, the furthest across leads."""
        space = self.space
        found, failed = _together_or_apart(lambda some: tighten(space, some), candidates)
        names = (
            space.levers[at].names[0]
            for one in failed
            for at in np.flatnonzero(space.moved(one.point)).tolist()
        )
        self.refused.extend(name for name in dict.fromkeys(names) if name not in self.refused)
        size = {one: round(float(space.sizes(one.point[None])[0]), 12) for one in found}
        best: dict[bytes, Proposal] = {}
        for one in sorted(found, key=size.__getitem__):
            best.setdefault(space.moved(one.point).tobytes(), one)
        threshold = space.goal.threshold
        return sorted(best.values(), key=lambda one: (size[one], -abs(one.prediction - threshold)))


def thinned(lever: Lever, count: int) -> Floats:
    """That many of a lever's numbers, spread from end to end, or its most ordinary levels."""
    if len(lever.codes) <= count or lever.span is None:
        return lever.codes[: _LEVELS_PER_POINT * count]
    spread: Floats = lever.codes[np.linspace(0, len(lever.codes) - 1, count).round().astype(int)]
    return spread


def most_promising(space: ChangeSpace, curves: Sequence[tuple[Floats, Floats]], count: int) -> list[int]:
    """The levers that get furthest, and those that gain most for their size, in turn."""
    needed = abs(space.goal.start - space.goal.threshold)
    furthest, steepest = [], []
    for lever, (codes, predictions) in zip(space.levers, curves, strict=True):
        gains = needed - space.goal.shortfall(predictions)
        furthest.append(gains.max())
        steepest.append((gains / lever.sizes(codes)).max())
    ranks = np.column_stack([np.argsort(np.negative(score), kind="stable") for score in (steepest, furthest)])
    return sorted(list(dict.fromkeys(ranks.ravel().tolist()))[:count])


def narrowed(space: ChangeSpace, levers: Sequence[int]) -> ChangeSpace:
    return replace(space, levers=[space.levers[at] for at in levers])


def _swept(
    space: ChangeSpace, codes: Sequence[Floats], refused: list[Hashable]
) -> tuple[ChangeSpace, list[tuple[Floats, Floats]]]:
    """The levers that the model answers for, with their codes and curves. The others join `refused`."""

    def sweep(levers: Sequence[int]) -> list[tuple[int, Floats]]:
        curves: Mapping[int, Floats] = space.sweep(space.origin[None], {at: codes[at] for at in levers})
        return [(at, curves[at][0]) for at in levers]

    found, failed = _together_or_apart(sweep, range(len(codes)))
    if failed and not found:
        sweep(failed[:1])  # raises the model's own reason
    refused.extend(space.levers[at].names[0] for at in failed)
    return narrowed(space, [at for at, _ in found]), [(codes[at], curve) for at, curve in found]


def _together_or_apart(work: Callable[[Sequence[T]], list[R]], items: Sequence[T]) -> tuple[list[R], list[T]]:
    """The results, and the items that the model refuses, which are found by halving."""
    try:
        return work(items) if len(items) else [], []
    except ModelChangedError:
        raise
    except ModelError:
        if len(items) == 1:
            return [], list(items)
    first, second = (
        _together_or_apart(work, half) for half in (items[: len(items) // 2], items[len(items) // 2 :])
    )
    return first[0] + second[0], first[1] + second[1]
