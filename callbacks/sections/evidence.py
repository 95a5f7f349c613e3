"""The sections that back the answer up."""

import math
from collections.abc import Callable, Hashable
from typing import Any

import pandas as pd

from paribus.callbacks.page_results import CASE, GRID, MODEL, NEAR, PageResults
from paribus.components import evidence, views
from paribus.components.widgets import Node, control
from paribus.explain_core.explainer import Explainer, contexts_of
from paribus.explain_core.plots.surfaces import surface_figure
from paribus.explain_core.utils.errors import ParibusError
from paribus.explain_core.utils.formatting import exact_text, ungrouped
from paribus.explain_core.what_if.surfaces import Surface
from paribus.explain_core.whole_model.comparison import Comparison, compare_on

_MAX_SURFACE_POINTS = 101


def _need_honest(*models: Explainer) -> None:
    """Says what is missing in the page's terms: the core's message speaks of arguments."""
    for model in models:
        if model.context.awaits_reference:
            raise ParibusError(f"This waits for one answer: was {model.label} fitted on any of these rows?")
        if model.context.why_no_evidence:
            raise ParibusError(f"{model.label}: {model.context.why_no_evidence}")


def fidelity(scene: PageResults) -> Node:
    return evidence.fidelity(scene.diagnosis.fidelity)


def fidelity_numbers(scene: PageResults) -> pd.DataFrame:
    return scene.diagnosis.fidelity.frame()


def bias(scene: PageResults) -> Node:
    _need_honest(scene.explainer)
    return evidence.bias(scene.diagnosis)


def bias_numbers(scene: PageResults) -> pd.DataFrame:
    return scene.diagnosis.bias_by_k.frame()


def _comparison(scene: PageResults) -> Comparison:
    models = [scene.explainer, *scene.rivals]
    _need_honest(*models)
    return scene.kept(
        "comparison", NEAR, lambda: compare_on(contexts_of(models), scene.diagnosis.neighbours.rows)
    )


def comparison(scene: PageResults) -> Node:
    return evidence.comparison(_comparison(scene)) if scene.rivals else []


def comparison_numbers(scene: PageResults) -> pd.DataFrame:
    return _comparison(scene).frame()


def flips(scene: PageResults) -> Node:
    return flips_card(scene, scene.review.name_of)


def flips_card(scene: PageResults, call_row: Callable[[int], str] | None) -> Node:
    default = _default_threshold(scene)
    typed = scene.view.threshold or default
    try:
        threshold = _read_threshold(typed, scene.target.is_probability)
    except ParibusError as error:
        return evidence.flips(
            None, control("text", "threshold", "Threshold", typed, default, error=str(error)), None
        )
    names = [name for name in scene.names.values() if name not in scene.withheld]
    key = ("flips", threshold, scene.withheld)
    found = scene.kept(key, CASE, lambda: scene.explainer.flips(scene.observation, threshold, names))
    return evidence.flips(found, control("text", "threshold", "Threshold", typed, default), call_row)


def _default_threshold(scene: PageResults) -> str:
    """Where a classifier changes its mind, or else the middle of the predictions."""
    if scene.target.output != "value":
        return "50%" if scene.target.is_probability else "0"
    middle = scene.kept(
        "median", MODEL, lambda: pd.Series(scene.explainer.context.reference_predictions).median()
    )
    return exact_text(float(f"{middle:.3g}"))


def _read_threshold(typed: str, is_probability: bool) -> float:
    text = ungrouped(typed.strip()).replace("−", "-")
    try:
        value = float(text.removesuffix("%")) / 100 if is_probability and text.endswith("%") else float(text)
    except ValueError:
        value = math.nan
    if is_probability and not 0 < value < 1:
        raise ParibusError(f"Type a chance between 0 and 1, such as 30% or 0.3, not {typed!r}.")
    if not math.isfinite(value):
        raise ParibusError(f"Type a number, such as 1250.5, not {typed!r}.")
    return value


def _pair(scene: PageResults) -> tuple[Hashable, Hashable]:
    """The chosen variables, or else the most important."""
    if len(scene.names) < 2:
        raise ParibusError("This view needs a model with at least two variables.")
    x, y = (None if name is None else scene.names[name] for name in (scene.view.x, scene.view.y))
    if x is None:
        x = next(name for name in scene.ranked if name != y)
    return x, y if y is not None and y != x else next(name for name in scene.ranked if name != x)


def _surface(scene: PageResults) -> Surface:
    # Half the points each way are plenty for a colour map, and cost a quarter.
    options: dict[str, Any] = scene.grid_options | {
        "grid_points": min(scene.view.points // 2 + 1, _MAX_SURFACE_POINTS)
    }
    names = _pair(scene)
    return scene.kept(
        names, (*CASE, *GRID), lambda: scene.explainer.profile_2d(scene.observation, names, **options)
    )


def pair(scene: PageResults) -> Node:
    view, surface = scene.view, _surface(scene)
    rows = None if view.alone else scene.diagnosis.neighbours.rows
    kind = "surface" if view.surface else "heatmap"
    figure = surface_figure(surface, kind, rows, scene.review.name_of, view.width)
    return views.pair(
        figure, [str(name) for name in surface.names], [str(n) for n in scene.ranked], view.surface
    )


def pair_numbers(scene: PageResults) -> pd.DataFrame:
    return _surface(scene).frame()


def spots(scene: PageResults) -> Node:
    _need_honest(scene.explainer)
    return views.spots(scene.explainer.scan(), scene.review.name_of)


def spot_numbers(scene: PageResults) -> pd.DataFrame:
    return scene.explainer.scan().frame()
