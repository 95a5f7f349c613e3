"""Groups' actual means, with their ranges, beside their mean predictions."""

import numpy as np

from paribus.explain_core.plots.style import (
    GREY,
    NEGATIVE,
    NEUTRAL,
    OWN,
    POSITIVE,
    Spec,
    axis,
    distinct,
    figure,
    plain,
    titled,
    value_axis,
    wrapped,
)
from paribus.explain_core.plots.ticks import level_ticks
from paribus.explain_core.utils.formatting import count
from paribus.explain_core.whole_model.actual_vs_predicted import ActualVsPredicted, Segment

_HEIGHT, _AXIS_PIXELS = 270, 70


def actual_vs_predicted_figure(result: ActualVsPredicted, width: int = 700) -> Spec:
    """Each trace that can be hovered has a point for each group. One that is clearly off is a diamond."""
    groups, target = result.groups, result.target
    predicted = [one.predicted for one in groups]
    hovers = [
        wrapped(f"{one.name} ({count(len(one.rows), 'row')}): {one.finding(target)}", 44, 5) for one in groups
    ]
    x = predicted if result.by is None else list(range(len(groups)))
    shared: Spec = {"type": "scatter", "x": x, "hovertext": hovers, "hoverinfo": "text"}
    ranges = {
        "type": "scatter",
        "mode": "lines",
        "x": [end for place in x for end in (place, place, None)],
        "y": [end for one in groups for end in (*_ends(one), None)],
        "line": {"color": NEUTRAL, "width": 1.5},
        "hoverinfo": "skip",
        "showlegend": False,
    }
    actual = shared | {
        "name": "actual, with its 95% range",
        "mode": "markers",
        "y": [one.actual for one in groups],
        "marker": {
            "color": list(map(_colour, groups)),
            "symbol": ["diamond" if one.is_off else "circle" for one in groups],
            "size": [12 if one.is_off else 8 for one in groups],
            "opacity": 1,
            "line": {"width": 0},
        },
    }
    line = shared | {"name": "predicted", "y": predicted}
    if result.by is None:
        line |= {
            "name": "if the model is right",
            "mode": "lines",
            "line": {"color": OWN, "width": 1.5, "dash": "dash"},
        }
        across, room = value_axis(target, plain(titled("mean prediction", target.output_unit))), 0
    else:
        dash = {
            "symbol": "line-ew",
            "size": min(22, 0.7 * width / len(groups)),
            "line": {"color": OWN, "width": 3},
        }
        line |= {"mode": "markers", "marker": dash}
        ticks = level_ticks(distinct([one.name for one in groups], 40), width - _AXIS_PIXELS)
        column = groups[0].subset.column
        across = axis(
            plain(titled(column.label, column.unit)),
            tickvals=x,
            range=[-0.5, len(x) - 0.5],
            showgrid=False,
            **ticks.settings,
        )
        room = ticks.room - 14
    up = value_axis(
        target, plain(titled("mean outcome", target.output_unit)), zeroline=True, zerolinecolor=GREY
    )
    return figure([ranges, line, actual], _HEIGHT + room, xaxis=across, yaxis=up, showlegend=True)


def _ends(one: Segment) -> list[float]:
    """Of the actual mean's range. A group that is too small has none, or for a quantile only one."""
    return [one.predicted + end if np.isfinite(end) else one.actual for end in (one.low, one.high)]


def _colour(one: Segment) -> str:
    return NEUTRAL if not one.is_off else POSITIVE if one.actual > one.predicted else NEGATIVE
