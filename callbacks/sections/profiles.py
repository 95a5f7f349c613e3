"""The profiles section: which curves are drawn."""

from collections.abc import Callable, Hashable
from dataclasses import replace

import pandas as pd

from paribus.callbacks.page_results import CASE, GRID, MODEL, NEAR, PageResults
from paribus.callbacks.sections.answer import other_classes
from paribus.components import evidence
from paribus.components.widgets import Node
from paribus.explain_core.data.observations import Observations
from paribus.explain_core.diagnostics.stability import Stability
from paribus.explain_core.explainer import Explainer
from paribus.explain_core.plots.curve_traces import Pen
from paribus.explain_core.plots.profiles import Line, ProfileChart, pens
from paribus.explain_core.plots.style import GHOST
from paribus.explain_core.profiles.grids import GridSpec
from paribus.explain_core.profiles.profile import Profile
from paribus.explain_core.utils.errors import ModelError, ParibusError
from paribus.explain_core.utils.formatting import exact_text

MAX_DRAWN_POINTS = 1_000_000


def own_curves(scene: PageResults) -> Node:
    return _card(scene, lambda part: chart(part, None))


def with_neighbours(scene: PageResults) -> Node:
    return _card(scene, lambda part: chart(part, stability(part)))


def _card(scene: PageResults, draw: Callable[[PageResults], ProfileChart]) -> Node:
    """If the model refuses some values of a variable, the other variables still get their panels."""
    try:
        return evidence.profiles(draw(scene), scene.view.width)
    except ModelError:
        refused = {}
        for name in scene.variables:
            try:
                draw(scene.without(other for other in scene.ranked if other != name))
            except ModelError as error:
                refused[name] = f"There is no curve for {name}. {error}"
        if len(refused) == len(scene.variables):
            raise
    return evidence.profiles(draw(scene.without(refused)), scene.view.width, problems=list(refused.values()))


def numbers(scene: PageResults) -> pd.DataFrame:
    """Every curve on the chart, under the name that the chart gives it."""
    around = stability(scene)
    drawn = chart(scene, around)
    frames: list[pd.DataFrame] = []
    for line in drawn.lines:
        frame = line.profile.frame()
        frame = frame[frame["observation"] == line.profile.observations[line.which]]
        frames.append(frame.assign(observation=line.pen.name))
    if around is not None:
        frame = around.profiles.frame().query("observation >= 0")
        frames.append(frame.assign(observation=frame["observation"].map(scene.review.name_of)))
    return pd.concat([frame.astype({"model": object, "variable": object}) for frame in frames])


def stability(scene: PageResults) -> Stability | None:
    view, table = scene.view, scene.explainer.context.table
    if view.alone:
        return None
    if (points := min(view.k, len(table)) * len(scene.variables) * view.points) > MAX_DRAWN_POINTS:
        raise ParibusError(
            f"These neighbours, variables and grid points would draw {points:,} points, and the page takes "
            f"{MAX_DRAWN_POINTS:,}. Lower one of them, or hide the neighbours under Settings."
        )
    spec = GridSpec.checked(table, view.grid, view.points, view.grid_range)
    # A copy of the diagnosis shares its neighbours, so only the curves are computed again.
    return scene.kept(
        ("stability", *scene.variables),
        (*NEAR, *GRID),
        lambda: replace(scene.diagnosis, variables=scene.variables, grid=spec).stability,
    )


def chart(scene: PageResults, around: Stability | None) -> ProfileChart:
    own = (
        _profile(scene, scene.explainer, scene.observation, scene.view.case)
        if around is None
        else around.profiles
    )
    named = [(_own_name(scene), own), *_overlays(scene)]
    styles = pens([name for name, _ in named])
    lines = [Line(profile, 0, pen) for (_, profile), pen in zip(named, styles, strict=True)]
    if scene.subject.edits:
        before = _profile(scene, scene.explainer, scene.original, replace(scene.view.case, edits=()))
        lines.append(Line(before, 0, Pen("before the edit", GHOST, "7px,4px", 1.8)))
    marks = scene.kept(
        ("plausible", *scene.variables),
        (*CASE, *GRID),
        lambda: scene.explainer.plausible(scene.observation, scene.variables, **scene.grid_options),
    )
    view = scene.view
    return ProfileChart(lines, scene.variables, around, marks, view.centred, view.bars, scene.review.name_of)


def _own_name(scene: PageResults) -> str:
    if scene.view.overlays:
        return scene.explainer.label
    if scene.view.all_classes:
        return exact_text(scene.target.target_class)
    return scene.subject.description


def _overlays(scene: PageResults) -> list[tuple[str, Profile]]:
    """Other models, other classes and pinned observations."""
    case, explainer = scene.view.case, scene.explainer
    named = [
        (rival.label, _profile(scene, rival, scene.subject.edited(rival), case))
        for rival in scene.rivals
        if rival.label in scene.view.overlays and set(rival.context.table.names) & set(scene.variables)
    ]
    for label in other_classes(scene):
        named.append((label, _profile(scene, explainer.for_class(label), scene.observation, case)))
    for pin in scene.view.pins:
        subject = scene.find(pin.case)
        if not subject.errors and pin.case != case:
            profile = _profile(scene, explainer, subject.edited(explainer), pin.case)
            named.append((pin.name or subject.description, profile))
    return named


def _profile(scene: PageResults, explainer: Explainer, observation: Observations, case: Hashable) -> Profile:
    names = [name for name in scene.variables if name in explainer.context.table.columns]
    key = ("profile", explainer.label, explainer.target_class, case, *names)
    return scene.kept(
        key, (*MODEL, *GRID), lambda: explainer.profile(observation, names, **scene.grid_options)
    )
