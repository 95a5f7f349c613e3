"""Results as Plotly figures. Nothing here computes a statistic.

Figures are built as plain dicts, which the dashboard sends as they are: validating them takes Plotly
longer than drawing them takes the browser.
"""

from typing import TYPE_CHECKING

from paribus.explain_core.plots.style import Spec, plain

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

_HEADING_PIXELS = 30


def as_figure(spec: Spec, heading: str) -> "Figure":
    """A figure that stands alone, so it says which model and class it is about."""
    from plotly.graph_objects import Figure

    layout = spec["layout"] | {"height": spec["layout"]["height"] + _HEADING_PIXELS}
    place = {"xref": "container", "x": 0.01, "yref": "container", "y": 1, "yanchor": "top", "pad": {"t": 8}}
    layout["title"] = place | {"text": plain(heading), "font": {"size": 14}}
    if layout["margin"].get("autoexpand", True):
        layout["title"]["automargin"] = True
    else:
        layout["margin"] = layout["margin"] | {"t": layout["margin"]["t"] + _HEADING_PIXELS}
        layout["legend"] = layout["legend"] | {"y": 1 - _HEADING_PIXELS / layout["height"]}
    return Figure(spec["data"], layout)
