"""Profile and stability charts."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from paribus.explain_core.plots.curve_traces import Pen, curve_names, pens
from paribus.explain_core.plots.profile_chart import Line, ProfileChart
from paribus.explain_core.plots.style import OWN, Spec
from paribus.explain_core.profiles.profile import Profile
from paribus.explain_core.utils.errors import ParibusError
from paribus.explain_core.utils.formatting import exact_text

if TYPE_CHECKING:
    from paribus.explain_core.diagnostics.stability import Stability

_MAX_PANELS = 30


def _bars_wanted(categorical: str) -> bool:
    if categorical not in ("bars", "lines"):
        raise ParibusError(f'categorical must be "bars" or "lines", not {categorical!r}.')
    return categorical == "bars"


def _with_title(spec: Spec, shown: int, total: int) -> Spec:
    """Says so if panels were left out."""
    if shown < total:
        text = f"The {shown} most important of {total:,} variables. Pass variables= for others."
        place = {"xref": "paper", "yref": "paper", "x": 1, "y": 0, "yanchor": "bottom", "showarrow": False}
        spec["layout"]["annotations"].append({"text": text} | place)
    return spec


def profile_figure(profiles: Sequence[Profile], categorical: str = "bars") -> Spec:
    """Every observation of every profile, named by whatever tells them apart."""
    if unknown := [type(one).__name__ for one in profiles if not isinstance(one, Profile)]:
        raise ParibusError(f"Only profiles can be laid over one, as in plot(a, b), not a {unknown[0]}.")
    every = [(profile, which) for profile in profiles for which in range(len(profile.observations))]
    names = curve_names(
        [
            (
                profile.model,
                f'"{exact_text(profile.target_class)}"',
                f"observation {profile.observations[which]}",
            )
            for profile, which in every
        ]
    )
    lines = [Line(*one, pen) for one, pen in zip(every, pens(names), strict=True)]
    variables = list(dict.fromkeys(name for profile in profiles for name in profile.by_importance))
    chart = ProfileChart(lines, variables[:_MAX_PANELS], bars=_bars_wanted(categorical))
    return _with_title(chart.figure(), _MAX_PANELS, len(variables))


def stability_figure(stability: "Stability", centred: bool = False, categorical: str = "lines") -> Spec:
    variables = list(stability.profiles.curves)
    own = Line(stability.profiles, 0, Pen("this observation", OWN))
    labels, bars = stability.table.labels, _bars_wanted(categorical)
    chart = ProfileChart([own], variables[:_MAX_PANELS], stability, None, centred, bars, labels=labels)
    return _with_title(chart.figure(), _MAX_PANELS, len(variables))
