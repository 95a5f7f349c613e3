"""Which curves the profiles card draws: the observation's, its overlays and its neighbours'."""

from collections.abc import Hashable
from dataclasses import replace

from paribus.callbacks.classes import other_classes
from paribus.callbacks.dependencies import CASE, GRID, MODEL, NEIGHBOURS, cached_by
from paribus.callbacks.page_results import PageResults
from paribus.callbacks.selection import SelectedObservation
from paribus.explain_core.diagnostics.stability import Stability
from paribus.explain_core.plots.curve_traces import Pen
from paribus.explain_core.plots.profiles import Line, ProfileChart, pens
from paribus.explain_core.plots.style import GHOST
from paribus.explain_core.profiles.grids import GridSpec
from paribus.explain_core.profiles.profile import Profile
from paribus.explain_core.utils.errors import ParibusError
from paribus.explain_core.utils.formatting import exact_text
from paribus.explain_core.what_if.plausible import Plausibility

MAX_DRAWN_POINTS = 1_000_000


def stability(results: PageResults) -> Stability | None:
    """The neighbours' curves, unless the view hides them."""
    view, table = results.view, results.explainer.context.table
    if view.alone:
        return None
    if (points := min(view.k, len(table)) * len(results.variables) * view.points) > MAX_DRAWN_POINTS:
        raise ParibusError(
            f"These neighbours, variables and grid points would draw {points:,} points, and the page takes "
            f"{MAX_DRAWN_POINTS:,}. Lower one of them, or hide the neighbours under Settings."
        )
    return _stability(results, tuple(results.variables))


@cached_by(*NEIGHBOURS, *GRID)
def _stability(results: PageResults, names: tuple[Hashable, ...]) -> Stability:
    view = results.view
    spec = GridSpec.checked(results.explainer.context.table, view.grid, view.points, view.grid_range)
    # A copy of the diagnosis shares its neighbours, so only the curves are computed again.
    return replace(results.diagnosis, variables=list(names), grid=spec).stability


def profile_chart(results: PageResults, neighbours: Stability | None) -> ProfileChart:
    view, names = results.view, tuple(results.variables)
    own = _profile(results, results.selection, names) if neighbours is None else neighbours.profiles
    named = [(_own_name(results), own), *_overlays(results, names)]
    styles = pens([name for name, _ in named])
    lines = [Line(profile, 0, pen) for (_, profile), pen in zip(named, styles, strict=True)]
    if results.selection.edits:
        before = _profile(results, results.unedited, names)
        lines.append(Line(before, 0, Pen("before the edit", GHOST, "7px,4px", 1.8)))
    marks = _plausible(results, names)
    return ProfileChart(
        lines, results.variables, neighbours, marks, view.centred, view.bars, results.review.name_of
    )


def _own_name(results: PageResults) -> str:
    if results.view.overlays:
        return results.explainer.label
    if results.view.all_classes:
        return exact_text(results.target.target_class)
    return results.selection.description


def _overlays(results: PageResults, names: tuple[Hashable, ...]) -> list[tuple[str, Profile]]:
    """Other models, other classes and pinned observations."""
    named = [
        (rival.label, _profile(results, results.selection, names, model=rival.label))
        for rival in results.rivals
        if rival.label in results.view.overlays and set(rival.context.table.names) & set(names)
    ]
    for label in other_classes(results):
        named.append((label, _profile(results, results.selection, names, target_class=label)))
    for pin in results.view.pins:
        pinned = results.find(pin.case)
        if not pinned.errors and pin.case != results.view.case:
            named.append((pin.name or pinned.description, _profile(results, pinned, names)))
    return named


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
