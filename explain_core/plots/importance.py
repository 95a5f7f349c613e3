"""Variables ranked by how much they move one prediction."""

import numpy as np

from paribus.explain_core.plots.style import (
    OWN,
    Spec,
    axis,
    distinct,
    figure,
    hover_value,
    plain,
    titled,
    value_axis,
)
from paribus.explain_core.profiles.importance import Importance

_MAX_BARS = 30


def importance_figure(importance: Importance) -> Spec:
    shown = list(importance.oscillations.items())[:_MAX_BARS]
    target, sizes = importance.target, np.array([size for _, size in shown])
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": sizes,
        "y": list(map(plain, distinct([importance.labels.get(name, str(name)) for name, _ in shown], 40))),
        "marker": {"color": OWN},
        "hovertemplate": f"%{{y}}: {hover_value(target, 'x', sizes)}<extra></extra>",
    }
    title = f"oscillation: typical change in the {plain(titled(target.title, target.output_unit))}"
    return figure(
        [bars],
        80 + 24 * len(shown),
        xaxis=value_axis(target, title),
        yaxis=axis(type="category", autorange="reversed", showgrid=False),
    )
