"""How much a model uses each variable, over all rows: the weights of the weighted metric."""

from collections.abc import Hashable, Sequence

import numpy as np

from paribus.explain_core.models.target import Target
from paribus.explain_core.profiles.profiler import Profiler
from paribus.explain_core.utils.arrays import Floats, magnitude

# The work grows with the square of the table's width, so wide tables get fewer rows and values.
_MAX_CELLS = 20_000_000
_ROWS, _POINTS = (5, 40), (4, 16)
#: Against 1 for the most used variable.
WEIGHT_OF_ALL_MINOR = 0.2


def global_importance(profiler: Profiler, target: Target) -> Floats:
    """One weight per variable, from the profiles of a seeded sample of rows."""
    names = profiler.table.names
    return weights(profile_effects(profiler, target, names, _MAX_CELLS // len(names)))


def profile_effects(profiler: Profiler, target: Target, names: Sequence[Hashable], budget: int) -> Floats:
    """How far each of these variables moves the prediction, from about `budget` predictions at most."""
    table = profiler.predictor.usable_table
    per_variable = budget // len(names)
    points = int(np.clip(np.sqrt(per_variable), *_POINTS))
    rows = table.data.take(table.shuffled[: np.clip(per_variable // points, *_ROWS)])
    weighted = {name: profiler.weighted_grid(name, points) for name in names}
    grids = {name: grid for name, (grid, _) in weighted.items()}
    _, curves = profiler.evaluate(target, rows, grids)
    return np.array(
        [_effect(curves[name], weighted[name][1], grid.column.is_category) for name, grid in grids.items()]
    )


def _effect(curves: Floats, shares: Floats, levels: bool) -> float:
    """How far a variable's curves move: a standard deviation over its values, which have these shares.

    Trees fit noise with small steps that differ from row to row and from value to value. So the mean curve,
    in four coarse steps, counts in full, and the rows' own curves, where interactions show, by a quarter.
    """
    centred = curves - curves[:, :1]  # exactly 0 if the variable is not used
    scale = magnitude(centred)
    centred /= scale
    centred -= (centred @ shares)[:, None]
    steps = np.arange(len(shares)) if levels or len(shares) <= 8 else np.arange(4) * len(shares) // 4
    sums, step_shares = np.add.reduceat([centred.mean(axis=0) * shares, shares], steps, axis=1)
    return float(scale * max(np.sqrt((sums**2 / step_shares).sum()), np.sqrt(centred**2 @ shares).mean() / 4))


def weights(effects: Floats, always_minor: float = 0.06) -> Floats:
    """Variables that clearly matter count nearly alike; the minor ones share one small weight.

    A model can be off along any variable that it uses, so weights in proportion would lose the lesser
    ones. And fitted models use every unrelated column a little, which adds up: where there are many,
    the median effect is theirs, and what doesn't stand clear of it is minor. So is any effect below
    `always_minor` times the largest.

    >>> weights(np.array([8.0, 4.0, 0.8, 0.8, 0.8, 0.8, 0.0])).round(2).tolist()
    [1.0, 0.84, 0.05, 0.05, 0.05, 0.05, 0.0]
    """
    if not effects.any():
        return np.ones(len(effects))
    shares: Floats = effects / effects.max()
    minor = shares < np.clip(2.5 * np.median(shares), always_minor, 0.2)
    crowding = max(1.0, shares[minor].sum() / WEIGHT_OF_ALL_MINOR)
    found: Floats = np.where(minor, shares / crowding, shares**0.25)
    return found
