"""Results as Plotly figures. Nothing here computes a statistic.

Figures are built as plain dicts, which the dashboard sends as they are: validating them takes Plotly
longer than drawing them takes the browser.
"""

from typing import TYPE_CHECKING

from paribus.explain_core.plots.style import Spec

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


def as_figure(spec: Spec) -> "Figure":
    from plotly.graph_objects import Figure

    return Figure(spec)
