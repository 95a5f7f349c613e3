"""The variables of one observation that may change, each with the values that it may take."""

import math
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from paribus.explain_core.context import Context
from paribus.explain_core.data.change_limits import FREE, Limit
from paribus.explain_core.utils.arrays import Floats, same
from paribus.explain_core.what_if.linked import OneHot, followers, one_hot_groups
from paribus.explain_core.what_if.steps import Steps, steps_of


@dataclass(frozen=True, eq=False)
class Lever:
    """A variable that a search may change. A one-hot group is one, coded by the member that is set."""

    #: Its columns, and where they are in the table.
    names: tuple[Hashable, ...]
    places: tuple[int, ...]
    own: float
    #: The values to try first. Numbers ascend; levels, and fills for a missing value, start at the typical.
    codes: Floats
    #: The range that a change is measured against. None if every change has a size of 1.
    span: float | None = None
    #: Set if there are values to try between the codes.
    steps: Steps | None = None
    group: OneHot | None = None
    #: By place, how far other columns move when this one moves by 1.
    followers: Mapping[int, float] = field(default_factory=dict)

    @property
    def is_linked(self) -> bool:
        return self.group is not None or bool(self.followers)

    def sizes(self, codes: Floats) -> Floats:
        return 1.0 - same(codes, self.own) if self.span is None else np.abs(codes - self.own) / self.span


def find_levers(
    context: Context, row: Floats, limits: Mapping[Hashable, Limit], names: Sequence[Hashable]
) -> list[Lever]:
    """Those among `names` that can take another value, except columns that follow from others."""
    place_of, wanted = {name: place for place, name in enumerate(context.table.names)}, set(names)
    groups = one_hot_groups(context)
    levers = [
        _group_lever(context, group, [place_of[name] for name in group.names], row, limits)
        for group in groups
        if wanted.intersection(group.names)
    ]
    grouped = {name for group in groups for name in group.names}
    sums = [one for one in context.relations if not grouped.issuperset(one.names)]
    related = {name for relation in sums for name in relation.names}
    priority = {
        place_of[name]: 2 if name in grouped or limits.get(name, FREE).is_fixed else int(name in wanted)
        for name in related
    }
    # A flag of a group can't follow by itself.
    moving = {
        place: rates
        for place, rates in (followers(sums, priority) if sums else {}).items()
        if grouped.isdisjoint(context.table.names[follower] for follower in rates)
    }
    for name in names:
        place, limit = place_of[name], limits.get(name, FREE)
        if name not in grouped and not limit.is_fixed and (name not in related or place in moving):
            levers.append(
                _column_lever(context, name, place, float(row[place]), limit, moving.get(place, {}))
            )
    return [lever for lever in levers if len(lever.codes)]


def _column_lever(
    context: Context, name: Hashable, place: int, own: float, limit: Limit, following: Mapping[int, float]
) -> Lever:
    steps = steps_of(context, name)
    column, codes = steps.column, steps.codes
    if limit.codes is not None:
        ordinary = codes[np.isin(codes, limit.codes)] if column.is_category else np.empty(0)
        codes = np.append(ordinary, np.setdiff1d(limit.codes, ordinary))
    elif steps.is_continuous and limit is not FREE:
        codes = np.union1d(codes, list(_ends(steps, limit)))
    codes = codes[limit.allows(codes, own) & (codes != own)]
    if column.is_category or math.isnan(own):
        order = slice(None) if column.is_category else np.argsort(np.abs(codes - steps.median), kind="stable")
        return Lever((name,), (place,), own, codes[order], followers=following)
    span = float(np.fmax(column.bounds[1], own) - np.fmin(column.bounds[0], own)) or None
    between = steps if steps.is_continuous and limit.codes is None else None
    return Lever((name,), (place,), own, codes, span, between, followers=following)


def _ends(steps: Steps, limit: Limit) -> Iterator[float]:
    """The limit's own ends, where they lie within the observed range."""
    low, high = steps.column.bounds
    for end, inwards in ((limit.low, 1), (limit.high, -1)):
        if low <= end <= high:
            yield steps.inside(end, inwards)


def _group_lever(
    context: Context, group: OneHot, places: list[int], row: Floats, limits: Mapping[Hashable, Limit]
) -> Lever:
    """A flag's limit is about that flag: a fixed one is neither cleared nor set."""
    flags = row[places]
    counts = np.array([np.nansum(context.table.columns[name].codes) for name in group.names])
    if group.has_dropped_level:
        counts = np.append(counts, len(context.table) - counts.sum())
    members = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)].astype(float)
    own = float(flags.argmax() if flags.any() else len(flags))
    allowed = members != own
    for member, name in enumerate(group.names):
        if name in limits:
            allowed &= limits[name].allows((members == member) * 1.0, flags[member])
    return Lever(group.names, tuple(places), own, members[allowed], group=group)
