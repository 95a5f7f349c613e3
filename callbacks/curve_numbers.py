"""The numbers behind the profiles chart, for its CSV file."""

from collections.abc import Callable
from dataclasses import replace

import pandas as pd

from paribus.explain_core.plots.context_traces import AVERAGE
from paribus.explain_core.plots.profile_chart import ProfileChart
from paribus.explain_core.profiles.profile import Profile


def chart_numbers(chart: ProfileChart, name_row: Callable[[int], str]) -> pd.DataFrame:
    """A line per point of each curve, under the chart's name for it, and then a line per residual bar."""

    def points(profile: Profile) -> pd.DataFrame:
        drawn = replace(profile, curves={name: chart.curves(profile, name) for name in profile.curves})
        frame = drawn.frame().astype({"model": object, "variable": object, "value": object})
        return frame.assign(part="curve")

    frames: list[pd.DataFrame] = []
    for line, name in zip(chart.lines, chart.names, strict=True):
        frame = points(line.profile)
        frames.append(
            frame[frame["observation"] == line.profile.observations[line.which]].assign(observation=name)
        )
    for variable in chart.variables:
        if (curve := chart.average_curve(variable)) is not None:
            drawn = {"value": curve.grid.values.to_numpy(object), "prediction": curve.predictions[0]}
            named = {"model": chart.lines[0].profile.model, "observation": AVERAGE, "part": "average"}
            frames.append(pd.DataFrame(named | drawn | {"variable": [variable] * len(curve.grid)}))
    if (around := chart.stability) is not None:
        others = [points(around.profiles).query("observation >= 0")]
        if (bars := chart.residual_bars) is not None:
            shared = {"model": around.model, "observation": bars.rows, "part": "residual bar"}
            ends = {"prediction": bars.predicted, "residual": bars.residuals}
            others += [
                pd.DataFrame(
                    shared
                    | ends
                    | {"variable": [name] * len(bars.rows), "value": curves.own_values.to_numpy(object)[1:]}
                )
                for name, curves in around.profiles.curves.items()
            ]
        frames += [frame.assign(observation=frame["observation"].map(name_row)) for frame in others]
    centred = "centred log-odds" if chart.target.is_probability else "centred prediction"
    return pd.concat(frames).rename(columns={"prediction": centred} if chart.centred else {})
