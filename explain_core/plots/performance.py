"""A model's metrics, and how its decisions move with the threshold."""

import numpy as np

from paribus.explain_core.plots.style import (
    GREY,
    NEGATIVE,
    NEUTRAL,
    OWN,
    POSITIVE,
    Spec,
    axis,
    figure,
    plain,
    value_axis,
)
from paribus.explain_core.whole_model.performance import Performance

_ROW_PIXELS = 58
_RATES = {
    "above_threshold": ("above it", NEUTRAL),
    "false_positive_rate": ("false positive rate", NEGATIVE),
    "false_negative_rate": ("false negative rate", POSITIVE),
}


def performance_figure(result: Performance) -> Spec:
    """A row for each metric, on a scale of its own."""
    traces, axes, rows = [], {}, len(result.metrics)
    for place, one in enumerate(result.metrics):
        suffix, top = place + 1 if place else "", 1 - place / rows
        on: Spec = {
            "type": "scatter",
            "mode": "markers",
            "xaxis": f"x{suffix}",
            "yaxis": f"y{suffix}",
            "y": [0],
        }
        on |= {"hovertext": [plain(f"{one.title}: {one.text}")], "hoverinfo": "text", "showlegend": not place}
        span = {
            "array": [one.high - one.value],
            "arrayminus": [one.value - one.low],
            "width": 0,
            "color": OWN,
        }
        traces += [
            on
            | {
                "name": "model, with its 95% range",
                "x": [one.value],
                "error_x": span,
                "marker": {"color": OWN, "size": 10},
            },
            on
            | {
                "name": "a constant",
                "x": [one.baseline],
                "marker": {"color": NEUTRAL, "size": 9, "symbol": "diamond"},
            },
        ]
        axes[f"xaxis{suffix}"] = axis(anchor=f"y{suffix}", nticks=6)
        labelled: Spec = {"tickvals": [0], "ticktext": [one.title], "ticklabelstandoff": 8}
        axes[f"yaxis{suffix}"] = axis(anchor=f"x{suffix}", domain=[top - 0.45 / rows, top], **labelled)
    return figure(traces, 40 + _ROW_PIXELS * rows, showlegend=True, **axes)


def threshold_figure(result: Performance) -> Spec:
    """Each trace has a point for each row of `by_threshold`."""
    curve = result.by_threshold
    traces = [
        {
            "type": "scatter",
            "mode": "lines",
            "name": name,
            "x": curve["threshold"].tolist(),
            "y": np.round(curve[rate], 5).tolist(),
            "line": {"color": colour, "width": 2},
            "hovertemplate": "%{y:.1%}",
        }
        for rate, (name, colour) in _RATES.items()
    ]
    mark = {"type": "line", "x0": result.threshold, "x1": result.threshold, "yref": "paper", "y0": 0, "y1": 1}
    return figure(
        traces,
        250,
        xaxis=value_axis(result.target, "threshold", showspikes=False),
        yaxis=axis(tickformat=".0%", range=[-0.02, 1.02], ticklabelstandoff=10),
        shapes=[]
        if result.threshold is None
        else [mark | {"line": {"color": GREY, "width": 2, "dash": "dash"}}],
        showlegend=True,
        hovermode="x unified",
    )
