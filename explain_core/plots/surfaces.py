"""Two-variable profiles."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from paribus.explain_core.plots import style
from paribus.explain_core.plots.style import NEUTRAL, OWN, Spec, clipped, figure, plain, titled
from paribus.explain_core.plots.surface_axes import BLANK, Side
from paribus.explain_core.plots.windows import spelt
from paribus.explain_core.utils.arrays import Floats, Objects, Positions
from paribus.explain_core.utils.errors import ParibusError
from paribus.explain_core.what_if.surfaces import Surface

_SHADES = [[0, "#f4f1ff"], [0.35, "#b9a7f8"], [0.7, OWN], [1, "#2e1a73"]]
_MARK = {"color": "#ffc53d", "size": 13, "symbol": "diamond", "line": {"color": "#1f2433", "width": 1.5}}
#: On a narrower chart the colour bar goes on top.
_MIN_WIDTH_FOR_SIDE_BAR = 560
_BAR_ON_TOP: Spec = {"orientation": "h", "nticks": 4, "tickangle": 0, "len": 250, "lenmode": "pixels"}
_BAR_ON_TOP |= {"x": 1, "xanchor": "right", "y": 1, "yanchor": "bottom", "ypad": 6}


def surface_figure(
    surface: Surface,
    kind: str = "heatmap",
    rows: Positions | None = None,
    call_row: Callable[[int], str] = "row {}".format,
    width: int = 900,
    order_by: Surface | None = None,
) -> Spec:
    """The predictions, with the observation on them, and the reference `rows` if any are given.

    Unordered levels go by their mean prediction, in `order_by` if that is given.
    """
    if kind not in ("heatmap", "surface"):
        raise ParibusError(f'kind must be "heatmap" or "surface", not {kind!r}.')
    target, (across, up) = surface.target, _sides(surface, order_by or surface)
    heights = surface.predictions[np.ix_(across.points, up.points)].T
    z = np.where((up.points == BLANK)[:, None] | (across.points == BLANK), np.nan, heights)
    title, narrow = titled(target.title, target.output_unit), width < _MIN_WIDTH_FOR_SIDE_BAR
    bar = {"thickness": 12, "outlinewidth": 0, "tickformat": style.value_axis(target).get("tickformat", "")}
    bar |= {
        "title": {"text": clipped(title, 34 if narrow else 50), "side": "top" if narrow else "right"}
    } | style.NO_SI_PREFIXES
    bar |= _BAR_ON_TOP if narrow else {}
    field: Spec = {
        "type": kind,
        "x": across.places,
        "y": up.places,
        "z": z,
        "colorscale": _SHADES,
        "colorbar": bar,
    }
    first, second = across.labels, up.labels
    texts = [[f"{a}<br>{b}" for a in first] for b in second]

    x, y = (side.scale.place(surface.observation[side.grid.column.name]) for side in (across, up))
    own = {"name": "this observation", "x": x, "y": y, "z": np.array([surface.prediction]), "marker": _MARK}
    marks: list[Spec] = [own | {"hoverinfo": "name"}]
    if rows is not None and len(rows):
        marks.insert(0, _neighbour_marks(surface, across, up, rows, call_row))
    legend = {"showlegend": len(marks) > 1 and not narrow}
    if kind == "heatmap":
        template = f"<b>{style.hover_value(target, 'z', heights)}</b><br>%{{text}}<extra></extra>"
        field |= {"text": texts, "hovertemplate": template, "hoverongaps": False}
        flat = [{key: value for key, value in mark.items() if key != "z"} for mark in marks]
        data = [field, *(mark | {"type": "scatter", "mode": "markers"} for mark in flat)]
        pixels = width - (130 if narrow else 260)
        axes = {"xaxis": across.axis(pixels), "yaxis": up.axis(320 if narrow else 440, True)}
        # An automatic margin would leave the title among the labels when the colour bar is on top.
        below = across.scale.ticks(pixels).room + 40
        margin = {"l": 8, "r": 8, "t": 8, "b": below}
        return figure(data, 450 + below, margin=margin, **axes, **legend)
    # On a surface, a hover template reads `text` with its rows and columns swapped.
    field |= {"text": _with_predictions(surface, z, texts), "hoverinfo": "text", "z": _rounded(z)}
    lift = 0.03 * np.ptp(heights)
    raised = [mark | {"type": "scatter3d", "mode": "markers", "z": mark["z"] + lift} for mark in marks]
    raised[-1]["marker"] = _MARK | {"size": 7}
    sides = {
        "xaxis": across.axis(200 if narrow else 400, True),
        "yaxis": up.axis(200 if narrow else 400, True),
    }
    sides["zaxis"] = style.value_axis(target, " ")  # the colour bar names it
    scene: Spec = {name: _in_3d(settings) for name, settings in sides.items()}
    scene |= {"aspectmode": "manual", "aspectratio": {"x": 1.2, "y": 1.2, "z": 0.7}}
    far = 1.4 if narrow else 1.05
    # Seen from its lower side, the surface hides least of itself.
    x_side, y_side = (1.4 if np.mean(part[0] - part[-1]) > 0 else -1.4 for part in (heights.T, heights))
    eye = {"x": x_side * far, "y": y_side * far, "z": 0.9 * far}
    scene["camera"] = {"eye": eye, "center": {"x": 0, "y": 0, "z": -0.2}}
    return figure([field, *raised], 400 if narrow else 520, scene=scene, dragmode="turntable", **legend)


def _sides(surface: Surface, order_by: Surface) -> list[Side]:
    effects = [
        dict(zip(spelt(grid.values), order_by.predictions.mean(axis=axis).tolist(), strict=True))
        for grid, axis in ((order_by.first, 1), (order_by.second, 0))
    ]
    return [
        Side.of(grid, surface.observation[grid.column.name], effect)
        for grid, effect in zip((surface.first, surface.second), effects, strict=True)
    ]


def _with_predictions(surface: Surface, z: Floats, texts: list[list[str]]) -> Objects:
    write = style.writer(surface.target, float(np.nanmin(z)), float(np.nanmax(z)))
    written = {value: plain(write(value)) for value in np.unique(z)}
    hovers = [
        [f"{written.get(value, '')}<br>{text}" for value, text in zip(values, line, strict=True)]
        for values, line in zip(z.tolist(), texts, strict=True)
    ]
    # Plotly would turn each inner list into one text.
    return np.array(hovers, object)


def _rounded(z: Floats) -> Floats:
    """To far less than a pixel. The hovers have their own numbers, so more digits would only be bulk."""
    span = float(np.nanmax(z) - np.nanmin(z))
    return np.round(z, 4 - int(np.log10(span))) if 1e-200 < span < 1e200 else z


def _neighbour_marks(
    surface: Surface, across: Side, up: Side, rows: Positions, call_row: Callable[[int], str]
) -> Spec:
    """Neighbours in the same place share one larger dot, which opens the nearest of them."""
    x, y = (side.scale.place(side.grid.column.values.take(rows)) for side in (across, up))
    inside = ~pd.isna(x) & ~pd.isna(y)
    rows, x, y = rows[inside], x[inside], y[inside]
    places = pd.Series(list(zip(x, y, strict=True))).factorize()[0]
    _, first, sizes = np.unique(places, return_index=True, return_counts=True)
    cells = tuple(side.nearest(side.grid.column.values.take(rows)) for side in (across, up))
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
    return kept | {"title": {"text": settings["title"]["text"]}, "color": NEUTRAL, "gridcolor": "#a6acbc"}
