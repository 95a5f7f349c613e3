"""Runs a search on the model's trees or terms where possible, and checks the result with its own predict."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from paribus.explain_core.context import Context
from paribus.explain_core.data.change_limits import Limit
from paribus.explain_core.data.observations import Observations
from paribus.explain_core.models.trees.anatomy import UnsupportedError
from paribus.explain_core.utils.errors import ModelError
from paribus.explain_core.what_if.crossings import Crossings
from paribus.explain_core.what_if.goal import Goal
from paribus.explain_core.what_if.levers import find_levers
from paribus.explain_core.what_if.shortcut import shortcut_for
from paribus.explain_core.what_if.space import ChangeSpace
from paribus.explain_core.what_if.tightening import Proposal

#: A model that adds in single precision passes.
_TOLERANCE = 1e-5


def search(
    context: Context,
    observation: Observations,
    threshold: float | None,
    limits: Mapping[Hashable, Limit],
    names: Sequence[Hashable],
    find: Callable[[Crossings], list[Proposal]],
) -> tuple[Crossings, list[Proposal]]:
    """What `find` makes of the profiles. Every prediction in the result is the model's own."""
    goal = Goal.checked(context.target, threshold, np.nan)
    levers = find_levers(context, observation.codes[0], limits, names)
    space = ChangeSpace(context, observation, goal, limits, levers)
    with suppress(UnsupportedError, ModelError):
        if shortcut := shortcut_for(context, space.row):
            start = float(shortcut.predict({}, 1)[0])
            crossings = Crossings.along(replace(space, goal=replace(goal, start=start), shortcut=shortcut))
            if confirmed := _confirmed(crossings, find(crossings)):
                return confirmed
    start = float(context.predict(observation)[0])
    crossings = Crossings.along(replace(space, goal=replace(goal, start=start)))
    return crossings, find(crossings)


def _confirmed(crossings: Crossings, found: list[Proposal]) -> tuple[Crossings, list[Proposal]] | None:
    """With the model's own predictions, or None if they differ from the shortcut's in a way that matters."""
    space, goal = replace(crossings.space, shortcut=None), crossings.space.goal
    estimates = np.array([goal.start, *(one.prediction for one in found)])
    own = space.predict(np.array([space.origin, *(one.point for one in found)]))
    noise = _TOLERANCE * np.abs(own).max()
    if np.abs(own - estimates).max() > noise or abs(own[0] - goal.threshold) <= noise:
        return None
    if not goal.is_safely_met(own[1:]).all():
        return None
    crossings = replace(crossings, space=replace(space, goal=replace(goal, start=float(own[0]))))
    return crossings, [
        replace(one, prediction=value) for one, value in zip(found, own[1:].tolist(), strict=True)
    ]
