"""Variables ranked by how much they move one prediction."""

from paribus.explain_core.plots.style import OWN, Spec, axis, figure, plain, value_axis, value_format
from paribus.explain_core.profiles.importance import Importance

_MAX_BARS = 30


def importance_figure(importance: Importance) -> Spec:
    shown = list(importance.oscillations.items())[:_MAX_BARS]
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": [size for _, size in shown],
        "y": [plain(name) for name, _ in shown],
        "marker": {"color": OWN},
        "hovertemplate": f"%{{y}}: %{{x:{value_format(importance.target)}}}<extra></extra>",
    }
    title = f"oscillation: typical change in the {plain(importance.target.title)}"
    return figure(
        [bars],
        80 + 24 * len(shown),
        xaxis=value_axis(importance.target, title),
        yaxis=axis(type="category", autorange="reversed", showgrid=False),
    )
