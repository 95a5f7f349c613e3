"""The prediction over two variables at once."""

from collections.abc import Hashable

from paribus.callbacks.card import Card
from paribus.callbacks.dependencies import GRID, MODEL, NEIGHBOURS, cached_by
from paribus.callbacks.page_results import PageResults
from paribus.callbacks.selection import SelectedObservation
from paribus.components.controls import Controls, select, switch
from paribus.components.widgets import Node, reading
from paribus.explain_core.plots.surfaces import surface_figure
from paribus.explain_core.utils.errors import ParibusError
from paribus.explain_core.what_if.surfaces import Surface

_MAX_SURFACE_POINTS = 101
_READING = (
    "Darker means a higher prediction if both values changed. The diamond is now; dots are similar rows."
)


def _pair(results: PageResults) -> tuple[Hashable, Hashable]:
    """The chosen variables, or else the most important."""
    if len(results.names) < 2:
        raise ParibusError("This view needs a model with at least two variables.")
    x, y = (None if name is None else results.names[name] for name in (results.view.x, results.view.y))
    if x is None:
        x = next(name for name in results.ranked if name != y)
    return x, y if y is not None and y != x else next(name for name in results.ranked if name != x)


@cached_by(*MODEL, *GRID)
def _surface(
    results: PageResults, selection: SelectedObservation, names: tuple[Hashable, Hashable]
) -> Surface:
    # Half the points each way are plenty for a colour map, and cost a quarter.
    options = results.grid_options
    options |= {"grid_points": min(results.view.points // 2 + 1, _MAX_SURFACE_POINTS)}
    return results.explainer.profile_2d(selection.edited(results.explainer), names, **options)


def _render(results: PageResults) -> Node:
    view, surface = results.view, _surface(results, results.selection, _pair(results))
    rows = None if view.alone else results.diagnosis.neighbours.rows
    kind = "surface" if view.surface else "heatmap"
    # Levels keep the order that they had before any edit.
    has_levels = surface.first.column.is_category or surface.second.column.is_category
    before = _surface(results, results.unedited, surface.names) if has_levels else None
    figure = surface_figure(surface, kind, rows, results.review.name_of, view.width, before)
    x, y = map(str, surface.names)
    columns = results.explainer.context.table.columns

    def all_but(taken: str) -> dict[str, str]:
        return {str(name): columns[name].label for name in results.ranked if str(name) != taken}

    items = [
        select("x", "Across", x, all_but(y), default=None, also={"y": y}),
        select("y", "Up", y, all_but(x), default=None, also={"x": x}),
        switch("surface", "As a 3D surface", view.surface),
    ]
    return [reading(_READING), Controls("pair", items), CARD.chart(figure)]


CARD = Card(
    name="pair",
    title="Two variables at once",
    place="pair",
    depends_on=(*NEIGHBOURS, *GRID, "x", "y", "surface", "alone", "width"),
    render=_render,
    numbers=lambda results: _surface(results, results.selection, _pair(results)).frame(),
    wide=True,
)
