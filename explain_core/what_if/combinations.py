"""The smallest sets of changes that take a prediction across a threshold, by a beam search along profiles.

Each round moves one more variable, from the points that got furthest for their size in the round before.
"""

from collections.abc import Mapping

import numpy as np
from scipy.special import logit

from paribus.explain_core.utils.arrays import Floats, Mask, Positions
from paribus.explain_core.utils.errors import ModelError
from paribus.explain_core.what_if.crossings import Crossings, most_promising, thinned
from paribus.explain_core.what_if.space import ChangeSpace
from paribus.explain_core.what_if.tightening import Proposal

MAX_CHANGES = 6
MAX_OPTIONS = 5
_MAX_LEVERS = 16
_POINTS_PER_ROW = 400
#: The way to the threshold is cut into bands, and the beam has some points from each.
_BANDS, _PER_BAND = 8, 3
_MAX_TIGHTENED = 8
_RANDOM_POINTS = 3_000
#: One more change must make an option smaller by this share.
_WORTH_A_CHANGE = 0.05


def smallest_options(crossings: Crossings, max_changes: int) -> list[Proposal]:
    """Confirmed options, smallest first. No two move the same variables."""
    space, found = crossings.space, list(crossings.candidates)
    if max_changes > 1 and len(space.levers) > 1:
        curves = [(lever.codes, curve) for lever, curve in zip(space.levers, crossings.curves, strict=True)]
        levers = most_promising(space, curves, _MAX_LEVERS)
        # A model may refuse some combinations of values. The single changes stand all the same.
        try:
            found += _beam_search(crossings, levers, max_changes)
            found = found or _random_search(space, levers, max_changes)
        except ModelError:
            space.context.predictor.watch.check()
            crossings.notes.append("Changes were not combined, as the model refuses some combinations.")
    return _best(space, crossings.confirmed(_best(space, found, _MAX_TIGHTENED)), MAX_OPTIONS)


def _beam_search(crossings: Crossings, levers: list[int], max_changes: int) -> list[Proposal]:
    space = crossings.space
    codes = {at: _worth_trying(crossings, at, _POINTS_PER_ROW // len(levers)) for at in levers}
    points = np.vstack([space.along(space.origin, at, space.levers[at].codes) for at in levers])
    predictions = np.concatenate([crossings.curves[at] for at in levers])
    last = np.full(len(points), -1)
    found: list[Proposal] = []
    for changes in range(1, min(max_changes, len(levers)) + 1):
        known = [one.point for one in (*crossings.candidates, *found)]
        # Beyond twice the smallest option, another is of little interest.
        most = 2 * space.sizes(np.array(known)).min() if known else np.inf
        is_last, met = changes == min(max_changes, len(levers)), space.goal.is_met(predictions)
        useful = (met if is_last else met | (_progress(space, predictions) > 1e-9)) & (
            space.sizes(points) < most
        )
        points, predictions, last = points[useful], predictions[useful], last[useful]
        allowed = space.allows(points)
        reached = allowed & met[useful]
        if changes > 1:
            found += _smallest_of_each_set(space, points, reached, last)
        if is_last or reached.all():
            break
        beam = _beam(space, points[~reached], predictions[~reached], allowed[~reached])
        points, predictions, last = _next_round(space, beam, codes)
    return found


def _worth_trying(crossings: Crossings, at: int, count: int) -> Floats:
    """Of many levels, those that help most. Of numbers, an even spread and the one that helps most."""
    lever, shortfalls = crossings.space.levers[at], crossings.space.goal.shortfall(crossings.curves[at])
    best = lever.codes[np.argsort(shortfalls, kind="stable")]
    return best[:count] if lever.span is None else np.union1d(thinned(lever, count), best[:1])


def _next_round(
    space: ChangeSpace, beam: Floats, codes: Mapping[int, Floats]
) -> tuple[Floats, Floats, Positions]:
    """The beam's points with one more lever moved, their predictions, and which lever that is."""
    curves, unmoved = space.sweep(beam, codes), ~space.moved(beam)
    parts = [space.along(beam[unmoved[:, at]], at, codes[at]) for at in codes]
    predictions = np.concatenate([curves[at][unmoved[:, at]].ravel() for at in codes])
    return np.vstack(parts), predictions, np.repeat(list(codes), [len(part) for part in parts])


def _beam(space: ChangeSpace, points: Floats, predictions: Floats, allowed: Mask) -> Floats:
    """The smallest changes in each band of progress, and those that get closest to the threshold.

    A few are implausible, or already across: the next change may be the one that makes them plausible.
    """
    progress, sizes = _progress(space, predictions), space.sizes(points)
    sets, chosen = _sets(space, points), []
    for kind, per_band in ((allowed, _PER_BAND), (~allowed, 1)):
        if not len(among := np.flatnonzero(kind)):
            continue
        gains = np.clip(progress[among], 1e-9, 1)
        bands = np.ceil(gains / gains.max() * _BANDS)
        orders = [np.lexsort((sizes[among], -gains))]
        for band in np.unique(bands):
            inside = np.flatnonzero(bands == band)
            # A limit or a plateau may end a steep stretch, so of equally steep points the furthest wins.
            steepness = np.round(np.log(gains[inside] / sizes[among][inside]), 6)
            orders.append(inside[np.lexsort((-gains[inside], -steepness))])
        chosen += [_first_of_each(among[order], sets)[:per_band] for order in orders]
    beam: Floats = points[np.unique(np.concatenate(chosen))]
    return beam


def _progress(space: ChangeSpace, predictions: Floats) -> Floats:
    """The share of the way to the threshold. For probabilities it is in log-odds, where effects add up."""
    values = np.append(predictions, [space.goal.start, space.goal.threshold])
    if space.context.target.is_probability:
        values = logit(np.clip(values, 1e-12, 1 - 1e-12))
    way = values[-1] - values[-2] or (-1e-12 if space.goal.is_down else 1e-12)
    progress: Floats = (values[:-2] - values[-2]) / way
    return progress


def _random_search(space: ChangeSpace, levers: list[int], max_changes: int) -> list[Proposal]:
    """Finds changes that help only together, where the profiles are flat and can't guide the beam search."""
    rng, points = np.random.default_rng(0), np.tile(space.origin, (_RANDOM_POINTS, 1))
    picked = rng.random((_RANDOM_POINTS, len(levers))).argsort(axis=1) < max_changes
    for at, moves in zip(levers, picked.T, strict=True):
        codes = space.levers[at].codes
        # The ends of a range get more than their share.
        spread = rng.beta(0.5, 0.5, moves.sum()) if space.levers[at].span else rng.random(moves.sum())
        points[moves, at] = codes[np.minimum(spread * len(codes), len(codes) - 1).astype(int)]
    points = np.unique(points[space.allows(points)], axis=0)
    return _smallest_of_each_set(
        space, points, space.goal.is_met(space.predict(points)), np.full(len(points), -1)
    )


def _smallest_of_each_set(
    space: ChangeSpace, points: Floats, reached: Mask, last: Positions
) -> list[Proposal]:
    """The lever that moved `last` went no further than it had to, so the others are shrunk first."""
    points, last = points[reached], last[reached]
    order = np.argsort(space.sizes(points), kind="stable")
    return [
        Proposal(points[at], sorted(np.flatnonzero(space.moved(points[at])).tolist(), key=last[at].__eq__))
        for at in _first_of_each(order, _sets(space, points))[: 4 * _MAX_TIGHTENED]
    ]


def _sets(space: ChangeSpace, points: Floats) -> Positions:
    """A number for the set of levers that each point moves."""
    moved = space.moved(points)
    moved = moved[:, moved.any(axis=0)]
    numbers: Positions = moved @ (1 << np.arange(moved.shape[1]))
    return numbers


def _first_of_each(order: Positions, sets: Positions) -> Positions:
    return order[np.sort(np.unique(sets[order], return_index=True)[1])]


def _best(space: ChangeSpace, candidates: list[Proposal], count: int) -> list[Proposal]:
    """The smallest, without those that only add a change to another. One with the fewest changes stays."""
    if not candidates:
        return []
    points = np.array([one.point for one in candidates])
    moved, sizes = space.moved(points), space.sizes(points)
    changes = moved.sum(axis=1)
    kept = []
    for at in np.argsort(sizes.round(12), kind="stable"):
        simpler = ~(moved & ~moved[at]).any(axis=1) & (changes < changes[at])
        if not (simpler & (sizes * (1 - _WORTH_A_CHANGE) <= sizes[at])).any():
            kept.append(at)
    simplest = min(kept, key=changes.__getitem__)
    return [
        candidates[at]
        for at in (kept[:count] if simplest in kept[:count] else [*kept[: count - 1], simplest])
    ]
