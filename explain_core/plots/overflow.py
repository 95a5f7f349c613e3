"""Arrowheads at the edges of a profile panel, where something goes on beyond its axes."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from paribus.explain_core.plots.context_traces import ResidualBars
from paribus.explain_core.plots.scales import Canvas
from paribus.explain_core.plots.style import NEGATIVE, NEUTRAL, POSITIVE, Spec
from paribus.explain_core.profiles.profile import Curves
from paribus.explain_core.utils.formatting import count

OFF_CHART = "off the chart"


@dataclass(frozen=True)
class Arrow:
    """`hover` is `plain` already."""

    x: object
    y: float
    direction: str
    colour: str
    hover: str


def _edges(canvas: Canvas) -> list[tuple[int, float, str]]:
    return [(1, canvas.ceiling, "up"), (-1, canvas.floor, "down")]


def bar_arrows(canvas: Canvas, bars: ResidualBars, values: pd.Series) -> list[Arrow]:
    """One for each place at which residual bars are cut."""
    x, outcomes, arrows = canvas.scale.place(values), bars.predicted + bars.residuals, []
    for sign, edge, direction in _edges(canvas):
        cut = (sign * outcomes > sign * edge) & (sign * bars.residuals > 0) & ~pd.isna(x)
        for place in dict.fromkeys(x[cut].tolist()):
            hovers = bars.hovers[cut & (x == place)]
            more = f"<br>and {len(hovers) - 1:,} more" * (len(hovers) > 1)
            arrows.append(Arrow(place, edge, direction, POSITIVE if sign > 0 else NEGATIVE, hovers[0] + more))
    return arrows


def neighbour_arrows(canvas: Canvas, curves: Curves) -> list[Arrow]:
    """One at each edge that neighbours' curves cross, where they go furthest."""
    x, arrows = canvas.scale.place(curves.grid.values), []
    for sign, edge, direction in _edges(canvas):
        heights = sign * curves.predictions[1:]
        if cut := int((heights > sign * edge).any(axis=1).sum()):
            hover = f"{count(cut, 'neighbour')} further {direction}"
            arrows.append(Arrow(x[np.argmax(heights.max(axis=0))], edge, direction, NEUTRAL, hover))
    return arrows


def arrow_traces(arrows: list[Arrow]) -> list[Spec]:
    if not arrows:
        return []
    marker = {
        "symbol": [f"triangle-{arrow.direction}" for arrow in arrows],
        "color": [arrow.colour for arrow in arrows],
        "size": 8,
        "opacity": 1,
        "line": {"width": 0},
    }
    points = {"x": [arrow.x for arrow in arrows], "y": [arrow.y for arrow in arrows], "marker": marker}
    hovers = {"hovertext": [arrow.hover for arrow in arrows], "hoverinfo": "text"}
    return [{"type": "scatter", "mode": "markers", "name": OFF_CHART} | points | hovers]
