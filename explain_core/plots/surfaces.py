"""Two-variable profiles."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from paribus.explain_core.plots.scales import Scale
from paribus.explain_core.plots.style import OWN, Spec, clipped, figure, plain, value_axis, value_format
from paribus.explain_core.profiles.grids import Grid
from paribus.explain_core.utils.arrays import Objects, Positions
from paribus.explain_core.utils.errors import ParibusError
from paribus.explain_core.utils.formatting import MISSING, value_text
from paribus.explain_core.what_if.surfaces import Surface

_SHADES = [[0, "#f4f1ff"], [0.35, "#b9a7f8"], [0.7, OWN], [1, "#2e1a73"]]
_MARK = {"color": "#ffc53d", "size": 13, "symbol": "diamond", "line": {"color": "#1f2433", "width": 1.5}}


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
        "x": scales[0].place(surface.first.values),
        "y": scales[1].place(surface.second.values),
        "z": surface.predictions.T,
        "text": [[f"{names[0]} = {a}<br>{names[1]} = {b}" for a in first] for b in second],
        "hovertemplate": f"<b>%{{z:{value_format(target)}}}</b><br>%{{text}}<extra></extra>",
        "colorscale": _SHADES,
        "colorbar": {
            "thickness": 12,
            "outlinewidth": 0,
            "tickformat": value_axis(target).get("tickformat", ""),
            "title": {"text": clipped(target.title, 50), "side": "right"},
        },
    }
    x, y = (scale.place(surface.observation[name]) for scale, name in zip(scales, surface.names, strict=True))
    own = {"name": "this observation", "x": x, "y": y, "z": np.array([surface.prediction]), "marker": _MARK}
    marks: list[Spec] = [own | {"hoverinfo": "name"}]
    if rows is not None and len(rows):
        marks.insert(0, _neighbour_marks(surface, scales, rows, call_row))
    axes = [scales[0].axis(width - 200, names[0]), scales[1].axis(10_000, names[1])]
    for scale, one in zip(scales, axes, strict=True):
        del one["range"]
        one["title"]["text"] += "" if scale.gap_at is None else f", then {plain(MISSING)}"
    if kind == "heatmap":
        flat = [{key: value for key, value in mark.items() if key != "z"} for mark in marks]
        data = [field, *(mark | {"type": "scatter", "mode": "markers"} for mark in flat)]
        return figure(data, 480, xaxis=axes[0], yaxis=axes[1], showlegend=len(marks) > 1)
    lift = 0.03 * np.ptp(surface.predictions)
    raised = [mark | {"type": "scatter3d", "mode": "markers", "z": mark["z"] + lift} for mark in marks]
    sides = {"xaxis": axes[0], "yaxis": axes[1], "zaxis": value_axis(target, clipped(target.title, 30))}
    scene: Spec = {name: _in_3d(settings) for name, settings in sides.items()}
    scene |= {"aspectmode": "manual", "aspectratio": {"x": 1.2, "y": 1.2, "z": 0.7}}
    scene["camera"] = {"eye": {"x": 1.4, "y": 1.4, "z": 0.9}, "center": {"x": 0, "y": 0, "z": -0.2}}
    return figure([field, *raised], 520, scene=scene, dragmode="turntable", showlegend=len(marks) > 1)


def _neighbour_marks(
    surface: Surface, scales: list[Scale], rows: Positions, call_row: Callable[[int], str]
) -> Spec:
    """Neighbours in the same place share one larger dot, which opens the nearest of them."""
    grids = surface.first, surface.second
    values = [grid.column.values.take(rows) for grid in grids]
    x, y = (scale.place(part) for scale, part in zip(scales, values, strict=True))
    places = pd.Series(list(zip(x, y, strict=True))).factorize()[0]
    _, first, sizes = np.unique(places, return_index=True, return_counts=True)
    cells = tuple(_nearest(grid, part) for grid, part in zip(grids, values, strict=True))
    texts = [
        plain(call_row(row)) + (f" and {size - 1} more" if size > 1 else "")
        for row, size in zip(rows[first].tolist(), sizes, strict=True)
    ]
    outline = {"color": "#1f2433", "width": 1}
    return {
        "name": "neighbours",
        "x": x[first],
        "y": y[first],
        "z": surface.predictions[cells][first],
        "marker": {
            "color": "white",
            "size": (3 + 4 * np.sqrt(sizes.clip(max=100))).tolist(),
            "line": outline,
        },
        "customdata": rows[first],
        "meta": {"rows": True},
        "hovertext": texts,
        "hoverinfo": "text",
    }


def _in_3d(settings: Spec) -> Spec:
    flat_only = ("automargin", "fixedrange", "showgrid", "tickangle")
    kept = {key: value for key, value in settings.items() if key not in flat_only}
    return kept | {"title": {"text": settings["title"]["text"]}, "color": "#7b8497"}


def _nearest(grid: Grid, values: pd.Series) -> Objects:
    """The grid point closest to each value; a gap goes to the last one."""
    apart = np.abs(grid.column.encode(values)[:, None] - grid.codes)
    return np.where(pd.isna(values), len(grid) - 1, np.nan_to_num(apart, nan=np.inf).argmin(axis=1))
