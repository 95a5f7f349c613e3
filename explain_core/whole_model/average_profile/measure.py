"""Partial dependence and accumulated local effects, both from the profiles of a sample of rows."""

from collections.abc import Hashable, Sequence

import numpy as np

from paribus.explain_core.context import Context, once_per_context
from paribus.explain_core.contributions.background import Background, reference_background
from paribus.explain_core.contributions.methods import calls_the_model
from paribus.explain_core.profiles.grids import Grid, GridSpec
from paribus.explain_core.utils.arrays import Floats
from paribus.explain_core.utils.caching import Cache
from paribus.explain_core.utils.errors import ParibusError
from paribus.explain_core.utils.limits import MAX_PROFILE_POINTS
from paribus.explain_core.utils.progress import track
from paribus.explain_core.whole_model.average_profile.result import AverageCurve, AverageProfile
from paribus.explain_core.whole_model.average_profile.ties import tied_to

_ROWS, _MIN_ROWS = 500, 100
#: For a model that must be called: the cells of its sample, and of all the rows that one question may take.
_SAMPLE_CELLS, _MAX_CELLS = 20_000, 5_000_000_000
_VARIABLES_AT_ONCE, _USUAL_STEPS = 10, 20
#: A step's local effect comes from the rows within it, or else from this share of rows that lie nearest.
_MIN_SHARE = 0.03
#: Local effects are accumulated over these quantiles too, so that a coarse or short grid changes nothing.
_QUANTILES = 40


def average_profile(
    context: Context, names: Sequence[Hashable], spec: GridSpec, method: str
) -> AverageProfile:
    if method not in ("auto", "partial", "local"):
        raise ParibusError(f'method must be "auto", "partial" or "local", not {method!r}.')
    context.predictor.require_unchanged()
    sample, kept = _sample(context), _kept_curves(context)
    grids = {name: context.profiler.grid(name, spec) for name in names}
    cells = sample.rows.size * sum(map(len, grids.values()))
    if cells > _MAX_CELLS and calls_the_model(context):
        raise ParibusError(
            f"These average profiles would hand the model {cells:,} values, and the limit is {_MAX_CELLS:,}. "
            "Name fewer variables, such as the first of mean_contributions(), or lower grid_points."
        )
    curves = {name: kept.find((grid, method)) for name, grid in grids.items()}
    wanted = [name for name, curve in curves.items() if curve is None]
    # Each step costs as much as the table is wide, so a wide table takes larger steps, not more of them.
    most = MAX_PROFILE_POINTS // (len(sample) * (max(map(len, grids.values())) + 2 * _QUANTILES))
    step = max(_VARIABLES_AT_ONCE, min(len(wanted) // _USUAL_STEPS, most))
    for first in track(range(0, len(wanted), step), "Averaging profiles"):
        some = {name: grids[name] for name in wanted[first : first + step]}
        for name, curve in _measure(context, sample, some, method).items():
            curves[name] = kept.get((grids[name], method), lambda curve=curve: curve)  # type: ignore[misc]
    found = {name: curve for name, curve in curves.items() if curve is not None}
    return AverageProfile(context.label, context.target, found, sample.baseline, len(sample))


@once_per_context
def _kept_curves(context: Context) -> Cache[AverageCurve]:
    """By grid and method. The page asks for the same curves for one row after another."""
    return Cache(200)


@once_per_context
def _sample(context: Context) -> Background:
    size = (
        np.clip(_SAMPLE_CELLS // len(context.table.names), _MIN_ROWS, _ROWS)
        if calls_the_model(context)
        else _ROWS
    )
    return reference_background(context).thinned_to(int(size))


def _measure(
    context: Context, sample: Background, grids: dict[Hashable, Grid], method: str
) -> dict[Hashable, AverageCurve]:
    ties = {name: tied_to(context, name) for name in grids}
    finer = {
        name: grid.including(context.profiler.weighted_grid(name, _QUANTILES)[0].values)
        for name, grid in grids.items()
        if method == "local" or (method == "auto" and ties[name] is not None)
        if not grid.column.is_category and sample.rows[name].notna().any()
    }
    _, profiles = context.profiler.evaluate(context.target, sample.rows, grids | finer)
    curves = {}
    for name, grid in grids.items():
        heights = sample.weights @ profiles[name]
        if name in finer:
            # A missing value is near no other, so it keeps the mean of the profiles.
            steps, own = finer[name].codes, grid.column.encode(sample.rows[name])
            on_line = ~np.isnan(steps)
            heights[on_line] = _accumulated(steps[on_line], profiles[name][:, on_line], own, sample)
            heights = heights[grid.has(steps)]
            if context.target.is_probability:
                heights = heights.clip(0, 1)
        partner = None if ties[name] is None else context.table.columns[ties[name]].label
        curves[name] = AverageCurve(grid, heights, "local" if name in finer else "partial", partner)
    return curves


def _accumulated(steps: Floats, profiles: Floats, own: Floats, sample: Background) -> Floats:
    """The sum of each step's mean effect on the rows near it, shifted to have their mean prediction."""
    known = ~np.isnan(own)
    own, weights, profiles = own[known], sample.weights[known], profiles[known]
    # Up to 0 for a row within the step.
    distances = np.maximum(steps[:-1] - own[:, None], own[:, None] - steps[1:])
    reach = np.quantile(distances, _MIN_SHARE, axis=0, method="higher").clip(min=0)
    near = weights[:, None] * (distances <= reach)
    heights = np.append(0, np.cumsum((near * np.diff(profiles)).sum(axis=0) / near.sum(axis=0)))
    shift = np.average(sample.predictions[known] - np.interp(own, steps, heights), weights=weights)
    return np.asarray(heights + shift)
