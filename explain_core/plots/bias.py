"""The local bias against the number of neighbours."""

from typing import TYPE_CHECKING

import numpy as np

from paribus.explain_core.plots.style import (
    FAINT,
    NEGATIVE,
    NEUTRAL,
    OWN,
    POSITIVE,
    Spec,
    axis,
    figure,
    plain,
    titled,
    wrapped,
)
from paribus.explain_core.utils.formatting import numbers

if TYPE_CHECKING:
    from paribus.explain_core.diagnostics.bias_by_k import BiasByK

_HEIGHT = 300


def bias_figure(result: "BiasByK") -> Spec:
    """A point is blue or red where its range excludes 0. The ringed one is what the verdict used."""
    if result.why_empty:
        text = wrapped(result.why_empty, 42, 14)
        note = {"text": text, "showarrow": False, "xref": "paper", "yref": "paper", "x": 0.5, "y": 0.5}
        return figure([], _HEIGHT, xaxis={"visible": False}, yaxis={"visible": False}, annotations=[note])
    in_points = result.target.is_probability
    k = result.k
    bias, low, high = np.array([result.bias, result.low, result.high]) * (100 if in_points else 1)
    ranged, chosen = ~np.isnan(low), k == result.chosen
    # A few neighbours set no limit on a high or a low quantile, so the band then runs to the edge.
    finite = np.abs([bias, low, high])[np.isfinite([bias, low, high])]
    lower, upper = np.nan_to_num([low, high], posinf=1.1 * finite.max(), neginf=-1.1 * finite.max())
    band = {
        "type": "scatter",
        "x": [*k[ranged].tolist(), *k[ranged][::-1].tolist()],
        "y": [*upper[ranged].tolist(), *lower[ranged][::-1].tolist()],
        "mode": "none",
        "fill": "toself",
        "fillcolor": FAINT,
        "hoverinfo": "skip",
    }
    line = {
        "type": "scatter",
        "x": k.tolist(),
        "y": bias.tolist(),
        "mode": "lines+markers",
        "line": {"color": NEUTRAL, "width": 1.5},
        "marker": {
            "color": np.select([low > 0, high < 0], [POSITIVE, NEGATIVE], NEUTRAL).tolist(),
            "size": np.where(chosen, 12, 6).tolist(),
            "opacity": 1,
            "line": {"color": OWN, "width": np.where(chosen, 2.5, 0).tolist()},
        },
        "text": [_hover(*point) for point in zip(k, bias, low, high, strict=True)],
        "hoverinfo": "text",
    }
    ticks = [tick for tick in (10, 20, 50, 100, 200, 500, 1000, 10_000, 100_000) if tick <= k[-1]]
    ticks = ticks if len(ticks) < 7 else [tick for tick in ticks if str(tick)[0] == "1"]
    return figure(
        [band, line],
        _HEIGHT,
        xaxis=axis(
            "number of neighbours", type="log", tickvals=ticks, tickformat=",d", tickangle=0, showgrid=False
        ),
        yaxis=axis(
            plain(titled("mean residual", "points" if in_points else result.target.output_unit)),
            zeroline=True,
            zerolinecolor=NEUTRAL,
            rangemode="tozero",
        ),
    )


def _hover(k: int, *values: float) -> str:
    bias, low, high = numbers(*values, signed=True)
    spread = "too little variation for a range" if np.isnan(values[1]) else f"95% range {low} to {high}"
    return f"{k:,} neighbours: {bias}<br>{spread}"
