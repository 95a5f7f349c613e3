"""The neighbours' residuals against everyone else's."""

import numpy as np

from paribus.explain_core.diagnostics.fidelity import Fidelity
from paribus.explain_core.plots.style import (
    GREY,
    NEGATIVE,
    NEUTRAL,
    POSITIVE,
    Spec,
    axis,
    figure,
    plain,
    titled,
    value_axis,
)
from paribus.explain_core.utils.formatting import numbers, with_unit


def fidelity_figure(fidelity: Fidelity) -> Spec:
    """Two histograms on the same bins, back to back: the neighbours up, and the other rows down."""
    bins, edges, target = fidelity.frame(), fidelity.bins, fidelity.target
    middles = (edges[1:] + edges[:-1]) / 2
    scale, unit = (100, "points") if target.is_probability else (1, target.output_unit)
    ranges = [
        plain(with_unit(" to ".join(numbers(scale * a, scale * b)), unit))
        for a, b in zip(bins["low"], bins["high"], strict=True)
    ]
    near, others = bins["neighbours"].to_numpy(), bins["others"].to_numpy()
    shared = {"type": "bar", "x": middles, "width": 0.9 * float(edges[1] - edges[0]), "hovertext": ranges}
    data = [
        shared
        | {
            "name": name,
            "y": sign * shares,
            "customdata": shares,
            "marker": {"color": colour, "line": {"width": 0}},
        }
        | {"hovertemplate": f"<b>%{{customdata:.3~p}}</b> of the {name}: %{{hovertext}}<extra></extra>"}
        for name, sign, shares, colour in (
            (
                "neighbours",
                1,
                near,
                np.select([edges[:-1] > 0, edges[1:] < 0], [POSITIVE, NEGATIVE], NEUTRAL).tolist(),
            ),
            ("other rows", -1, others, GREY),
        )
    ]
    reach = max(near.max(), others.max())
    step = next(size for size in (0.05, 0.1, 0.2, 0.25, 0.5) if reach <= 2.6 * size)
    ticks = np.arange(-2, 3) * step
    corner = {"xref": "paper", "yref": "paper", "x": 0, "xanchor": "left", "showarrow": False}
    known = len(fidelity.residuals.ascending)
    custom = fidelity.residuals.function is not None
    title = "residual" if custom else plain(titled("residual: observed − predicted", target.output_unit))
    return figure(
        data,
        240,
        barmode="overlay",
        xaxis=value_axis(
            target, title, zeroline=True, zerolinecolor=GREY, showgrid=False, tickangle=0, nticks=6
        ),
        yaxis=axis(
            "share",
            tickvals=ticks,
            ticktext=[f"{abs(t):.0%}" for t in ticks],
            range=[-1.32 * reach, 1.32 * reach],
        ),
        annotations=[
            corner | {"y": 1, "text": f"<b>{len(fidelity.rows):,} neighbours</b>"},
            corner | {"y": 0, "text": f"<b>{known - len(fidelity.rows):,} other rows</b>"},
        ],
    )
