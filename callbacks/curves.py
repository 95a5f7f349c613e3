"""Which curves the profiles card draws: the observation's, its overlays and its neighbours'."""

from collections.abc import Hashable
from dataclasses import replace

from paribus.callbacks.classes import other_classes
from paribus.callbacks.dependencies import CASE, GRID, MODEL, NEIGHBOURS, cached_by
from paribus.callbacks.page_results import PageResults
from paribus.callbacks.selection import SelectedObservation
from paribus.explain_core.diagnostics.stability import Stability
from paribus.explain_core.plots.curve_traces import Pen, curve_names, pens
from paribus.explain_core.plots.profile_chart import Line, ProfileChart
from paribus.explain_core.plots.style import GHOST
from paribus.explain_core.profiles.grids import GridSpec
from paribus.explain_core.profiles.profile import Profile
from paribus.explain_core.utils.errors import ModelError, ParibusError
from paribus.explain_core.utils.formatting import exact_text
from paribus.explain_core.what_if.plausible import Plausibility

MAX_DRAWN_POINTS = 1_000_000


@cached_by(*NEIGHBOURS, *GRID)
def _neighbours(results: PageResults, names: tuple[Hashable, ...]) -> Stability:
    view, table = results.view, results.explainer.context.table
    if (points := min(view.k, len(table)) * len(names) * view.points) > MAX_DRAWN_POINTS:
        raise ParibusError(
            f"These neighbours, variables and grid points would draw {points:,} points, and the page takes "
            f"{MAX_DRAWN_POINTS:,}. Lower one of them, or hide the neighbours under Settings."
        )
    spec = GridSpec.checked(table, view.grid, view.points, view.grid_range)
    # A copy of the diagnosis shares its neighbours, so only the curves are computed again.
    return replace(results.diagnosis, variables=list(names), grid=spec).stability


def profile_chart(results: PageResults, in_full: bool = True) -> tuple[ProfileChart, list[str]]:
    """The chart, and why any part of it is missing.

    Unless it is wanted `in_full`, it lacks what needs other rows: the neighbours and the average.
    """
    chart, problems = _accepted(results, in_full)
    if in_full and results.view.average:
        try:
            average = results.explainer.average_profile(list(chart.variables), **results.grid_options)
            chart = replace(chart, average=average)
        except ParibusError as error:
            problems.append(f"There is no average of all rows. {error}")
    return chart, problems


def _accepted(results: PageResults, in_full: bool) -> tuple[ProfileChart, list[str]]:
    """Leaves out the panel of each variable of which the model refuses some values."""
    try:
        return _chart(results, in_full), []
    except ModelError:
        refused = {}
        for name in results.variables:
            try:
                _chart(results, in_full, (name,))
            except ModelError as error:
                refused[name] = f"There is no curve for {name}. {error}"
        if len(refused) == len(results.variables):
            raise
    accepted = tuple(name for name in results.variables if name not in refused)
    return _chart(results, in_full, accepted), list(refused.values())


def _chart(results: PageResults, in_full: bool, names: tuple[Hashable, ...] = ()) -> ProfileChart:
    view, names = results.view, names or tuple(results.variables)
    neighbours = _neighbours(results, names) if in_full and not view.alone else None
    own = _profile(results, results.selection, names) if neighbours is None else neighbours.profiles
    curves = [(results.selection.description, own), *_overlays(results, names)]
    parts = [(name, profile.model, exact_text(profile.target_class)) for name, profile in curves]
    lines = [
        Line(profile, 0, pen) for (_, profile), pen in zip(curves, pens(curve_names(parts)), strict=True)
    ]
    order_by = 0
    if results.selection.edits:
        before, order_by = _profile(results, results.unedited, names), len(lines)
        lines.append(Line(before, 0, Pen("before the edit", GHOST, "7px,4px", 1.8)))
    return ProfileChart(
        lines,
        names,
        neighbours,
        _plausible(results, names),
        centred=view.centred,
        bars=view.bars,
        call_row=results.review.name_of,
        order_by=order_by,
        labels=results.explainer.context.table.labels,
        threshold=None if results.decision is None else results.decision.threshold,
    )


def _overlays(results: PageResults, names: tuple[Hashable, ...]) -> list[tuple[str, Profile]]:
    """Other models, other classes and pinned observations, each with its observation's name."""
    own = results.selection
    curves = [
        (own.description, _profile(results, own, names, model=rival.label))
        for rival in results.rivals
        if rival.label in results.view.overlays and set(rival.context.table.names) & set(names)
    ]
    for label in other_classes(results):
        curves.append((own.description, _profile(results, own, names, target_class=label)))
    for pin in results.view.pins:
        pinned = results.find(pin.case)
        if not pinned.errors and pin.case != results.view.case:
            curves.append((results.name_of_pin(pin), _profile(results, pinned, names)))
    return curves


@cached_by(*MODEL, *GRID)
def _profile(
    results: PageResults,
    selection: SelectedObservation,
    names: tuple[Hashable, ...],
    model: str | None = None,
    target_class: str | None = None,
) -> Profile:
    """By default, of the model and class that are being explained."""
    explainer = results.explainer if model is None else results.model(model)
    if target_class is not None:
        explainer = explainer.for_class(target_class)
    used = [name for name in names if name in explainer.context.table.columns]
    return explainer.profile(selection.edited(explainer), used, **results.grid_options)


@cached_by(*CASE, *GRID)
def _plausible(results: PageResults, names: tuple[Hashable, ...]) -> Plausibility:
    return results.explainer.plausible(results.observation, list(names), **results.grid_options)
