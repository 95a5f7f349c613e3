"""Which values of each variable go with the rest of the row."""

import numpy as np

from paribus.explain_core.plots.scales import Scale
from paribus.explain_core.plots.style import GREY, WARNING, Spec, axis, clipped, figure, plain
from paribus.explain_core.what_if.plausible import Marks, Plausibility

_MAX_STRIPS = 30


def plausible_figure(plausibility: Plausibility) -> Spec:
    """A strip per variable, those with marks first. Each runs over its own grid, whose ends are labelled."""
    shown = sorted(plausibility.marks.values(), key=lambda marks: bool(marks.plausible.all()))[:_MAX_STRIPS]
    traces = [trace for place, marks in enumerate(shown) if len(marks.grid) for trace in _strip(place, marks)]
    names = [clipped(marks.grid.column.label, 30) for marks in shown]
    return figure(
        traces,
        50 + 44 * len(shown),
        xaxis=axis(visible=False, range=[-0.03, 1.03]),
        yaxis=axis(tickvals=list(range(len(shown))), ticktext=names, range=[len(shown) - 0.3, -0.5]),
        showlegend=True,
    )


def _strip(place: int, marks: Marks) -> list[Spec]:
    across = np.linspace(0, 1, len(marks.grid))
    values = Scale(marks.grid.column, [marks.grid.values]).texts(list(marks.grid.values))
    hovers = np.array(
        [
            plain(value if fine else f"{value}: rarely seen with this {other}")
            for value, fine, other in zip(values, marks.plausible, marks.conflicts, strict=True)
        ]
    )
    kinds = [
        ("plausible", marks.plausible, {"color": GREY, "size": 7}),
        (
            "rarely seen with the row's other values",
            ~marks.plausible,
            {"color": WARNING, "symbol": "x", "size": 8},
        ),
    ]
    dots = [
        {"type": "scatter", "mode": "markers", "x": across[which], "y": np.full(which.sum(), place)}
        | {"marker": marker, "hovertext": hovers[which].tolist(), "hoverinfo": "text"}
        | {"name": name, "showlegend": place == 0}
        for name, which, marker in kinds
    ]
    ends = {"type": "scatter", "mode": "text", "x": [0, 1], "y": [place + 0.12] * 2, "hoverinfo": "skip"}
    labels = {"text": [clipped(values[0], 24), clipped(values[-1], 24)], "textfont": {"size": 10}}
    return [*dots, ends | labels | {"textposition": ["bottom right", "bottom left"], "showlegend": False}]
