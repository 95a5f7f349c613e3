"""How far away the neighbours are."""

import numpy as np

from paribus.explain_core.neighbours import Neighbours
from paribus.explain_core.plots.style import OWN, Spec, axis, figure


def distance_figure(neighbours: Neighbours) -> Spec:
    steps = {
        "type": "scatter",
        "mode": "lines+markers",
        "x": np.arange(1, len(neighbours) + 1),
        "y": neighbours.distances,
        "customdata": neighbours.rows,
        "line": {"color": OWN},
        "hovertemplate": "row %{customdata}: %{y:.3~r}<extra></extra>",
    }
    return figure(
        [steps], 260, xaxis=axis("neighbour, nearest first"), yaxis=axis("distance", rangemode="tozero")
    )
