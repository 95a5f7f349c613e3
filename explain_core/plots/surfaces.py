"""Two-variable profiles."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from paribus.explain_core.arrays import Objects, Positions
from paribus.explain_core.errors import ParibusError
from paribus.explain_core.grids import Grid
from paribus.explain_core.plots.scales import Scale
from paribus.explain_core.plots.style import OWN, Spec, clipped, figure, plain, value_axis, value_format
from paribus.explain_core.surfaces import Surface
from paribus.explain_core.wording import MISSING, value_text

_SHADES = [[0, "#f4f1ff"], [0.35, "#b9a7f8"], [0.7, OWN], [1, "#2e1a73"]]
_MARK = {"color": "#ffc53d", "size": 15, "symbol": "diamond", "line": {"color": "#1f2433", "width": 1.5}}


def surface_figure(
    surface: Surface,
    kind: str = "heatmap",
    rows: Positions | None = None,
    call_row: Callable[[int], str] = "row {}".format,
    width: int = 900,
) -> Spec:
    """The predictions, with the observation on them, and the reference `rows` if any are given."""
    if kind not in ("heatmap", "surface"):
        raise ParibusError(f'kind must be "heatmap" or "surface", not {kind!r}.')
    grids, target = (surface.first, surface.second), surface.target
    scales = [Scale(grid.column, [grid.values]) for grid in grids]
    names = [plain(name) for name in surface.names]
    first, second = ([plain(value_text(value)) for value in grid.values] for grid in grids)
    field = {
        "type": kind,
        "z": surface.predictions.T,
        "text": [[f"{names[0]} = {a}<br>{names[1]} = {b}" for a in first] for b in second],
        "hovertemplate": f"<b>%{{z:{value_format(target)}}}</b><br>%{{text}}<extra></extra>",
        "colorscale": _SHADES,
        "colorbar": {
            "thickness": 12,
            "outlinewidth": 0,
            "tickformat": value_axis(target).get("tickformat", ""),
        }
        | {"title": {"text": clipped(target.title, 50), "side": "right"}},
    }
    own = [surface.observation[name] for name in surface.names]
    dots: list[Spec] = [
        {"name": "this observation", "marker": _MARK, "hovertemplate": "this observation<extra></extra>"}
    ]
    points, heights = [own], [np.array([surface.prediction])]
    if rows is not None and len(rows):
        marker = {"color": "white", "size": 7, "line": {"color": "#1f2433", "width": 1}}
        hover = {
            "text": [plain(call_row(row)) for row in rows.tolist()],
            "hovertemplate": "%{text}<extra></extra>",
        }
        dots.insert(
            0, {"name": "neighbours", "marker": marker, "customdata": rows, "meta": {"rows": True}} | hover
        )
        points.insert(0, [grid.column.values.take(rows) for grid in grids])
        cells = tuple(_nearest(grid, values) for grid, values in zip(grids, points[0], strict=True))
        heights.insert(0, surface.predictions[cells])

    def placed(values: list[pd.Series]) -> Spec:
        return {"x": scales[0].place(values[0]), "y": scales[1].place(values[1])}

    field |= placed([grid.values for grid in grids])
    marks = [dot | placed(values) | {"mode": "markers"} for dot, values in zip(dots, points, strict=True)]
    axes = [scales[0].axis(width - 200, names[0]), scales[1].axis(10_000, names[1])]
    for scale, one in zip(scales, axes, strict=True):
        del one["range"]
        one["title"]["text"] += "" if scale.gap_at is None else f", then {plain(MISSING)}"
    if kind == "heatmap":
        data = [field, *(mark | {"type": "scatter"} for mark in marks)]
        return figure(data, 480, xaxis=axes[0], yaxis=axes[1], showlegend=len(marks) > 1)
    raised = [
        mark | {"type": "scatter3d", "z": z, "marker": mark["marker"] | {"size": mark["marker"]["size"] // 2}}
        for mark, z in zip(marks, heights, strict=True)
    ]
    sides = {"xaxis": axes[0], "yaxis": axes[1], "zaxis": value_axis(target, clipped(target.title, 30))}
    scene: Spec = {name: _in_3d(settings) for name, settings in sides.items()}
    scene |= {"aspectmode": "manual", "aspectratio": {"x": 1.3, "y": 1.3, "z": 0.75}}
    return figure([field, *raised], 560, scene=scene, dragmode="turntable", showlegend=len(marks) > 1)


def _in_3d(settings: Spec) -> Spec:
    flat_only = ("automargin", "fixedrange", "showgrid", "tickangle")
    kept = {key: value for key, value in settings.items() if key not in flat_only}
    return kept | {"title": {"text": settings["title"]["text"]}, "color": "#7b8497"}


def _nearest(grid: Grid, values: pd.Series) -> Objects:
    """The grid point closest to each value; a gap goes to the last one."""
    apart = np.abs(grid.column.encode(values)[:, None] - grid.codes)
    return np.where(pd.isna(values), len(grid) - 1, np.nan_to_num(apart, nan=np.inf).argmin(axis=1))
