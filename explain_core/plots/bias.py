"""The local bias against the number of neighbours."""

import textwrap
from typing import TYPE_CHECKING

import numpy as np

from paribus.explain_core.plots.style import FAINT, NEGATIVE, OWN, POSITIVE, Spec, axis, figure, plain
from paribus.explain_core.utils.formatting import number

if TYPE_CHECKING:
    from paribus.explain_core.diagnostics.bias_by_k import BiasByK

_HEIGHT = 300
_NEUTRAL = "#7b8497"


def bias_figure(result: "BiasByK") -> Spec:
    """A point is blue or red where its range excludes 0. The ringed one is what the verdict used."""
    if result.why_empty:
        text = "<br>".join(map(plain, textwrap.wrap(result.why_empty, 55)))
        note = {"text": text, "showarrow": False, "xref": "paper", "yref": "paper", "x": 0.5, "y": 0.5}
        return figure([], _HEIGHT, xaxis={"visible": False}, yaxis={"visible": False}, annotations=[note])
    in_points = result.target.is_probability
    k = result.k
    bias, low, high = np.array([result.bias, result.low, result.high]) * (100 if in_points else 1)
    ranged, chosen = ~np.isnan(low), k == result.chosen
    band = {
        "type": "scatter",
        "x": [*k[ranged].tolist(), *k[ranged][::-1].tolist()],
        "y": [*high[ranged].tolist(), *low[ranged][::-1].tolist()],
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
        "line": {"color": _NEUTRAL, "width": 1.5},
        "marker": {
            "color": np.select([low > 0, high < 0], [POSITIVE, NEGATIVE], _NEUTRAL).tolist(),
            "size": np.where(chosen, 12, 6).tolist(),
            "opacity": 1,
            "line": {"color": OWN, "width": np.where(chosen, 2.5, 0).tolist()},
        },
        "text": [_hover(*point) for point in zip(k, bias, low, high, strict=True)],
        "hoverinfo": "text",
    }
    ticks = [tick for tick in (10, 20, 50, 100, 200, 500, 1000, 10_000, 100_000) if tick <= k[-1]]
    return figure(
        [band, line],
        _HEIGHT,
        xaxis=axis("number of neighbours", type="log", tickvals=ticks, showgrid=False),
        yaxis=axis(
            "mean residual (points)" if in_points else "mean residual",
            zeroline=True,
            zerolinecolor=_NEUTRAL,
            rangemode="tozero",
        ),
    )


def _hover(k: int, *values: float) -> str:
    bias, low, high = (number(value, signed=True) for value in values)
    spread = "too little variation for a range" if np.isnan(values[1]) else f"95% range {low} to {high}"
    return f"{k:,} neighbours: {bias}<br>{spread}"
