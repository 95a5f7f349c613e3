"""Lays out small multiples that share a y axis.

All sizes are worked out here, in pixels: Plotly's automatic margins would draw the figure twice.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from paribus.explain_core.plots.scales import Scale
from paribus.explain_core.plots.style import Spec, clipped, figure, plain
from paribus.explain_core.utils.formatting import MISSING

_HEADING, _PLOT, _TICKS, _SLANTED_TICKS, _LEGEND_LINE = 46, 168, 38, 80, 22
_LEFT, _GUTTER, _NARROWEST = 58, 22, 260


@dataclass(frozen=True)
class Panel:
    """`title`, `value` and `note` are the user's text, not yet escaped."""

    title: str
    value: str
    note: str
    scale: Scale
    traces: list[Spec]


def lay_out(panels: Sequence[Panel], y_axis: Spec, width: int) -> Spec:
    """One figure of all panels, in as many columns as suit a chart about `width` pixels wide."""
    inner = width - _LEFT
    columns = max(1, min(len(panels), inner // _NARROWEST, 3))
    pixels = (inner - _GUTTER * (columns - 1)) / columns
    rows = [panels[start : start + columns] for start in range(0, len(panels), columns)]
    plot = _PLOT if len(rows) > 1 or columns < len(panels) else int(1.5 * _PLOT)
    ticks = [_SLANTED_TICKS if any(p.scale.is_crowded(pixels) for p in row) else _TICKS for row in rows]
    height = sum(_HEADING + plot + room for room in ticks)

    data: list[Spec] = []
    layout: Spec = {"annotations": [], "barmode": "overlay"}
    for place, panel in enumerate(panels):
        row, column = divmod(place, columns)
        suffix = str(place + 1) if place else ""
        left = column * (pixels + _GUTTER) / inner
        top = 1 - (row * (_HEADING + plot) + sum(ticks[:row]) + _HEADING) / height
        fixed = {"automargin": False}
        across = {"domain": [left, min(1.0, left + pixels / inner)], "anchor": f"y{suffix}"}
        down = {"domain": [top - plot / height, top], "anchor": f"x{suffix}", "showticklabels": column == 0}
        layout[f"xaxis{suffix}"] = panel.scale.axis(pixels) | fixed | across
        layout[f"yaxis{suffix}"] = y_axis | fixed | down | ({"matches": "y"} if place else {})
        if column:
            layout[f"yaxis{suffix}"].pop("title", None)
        layout["annotations"] += _captions(panel, suffix, pixels)
        data += [trace | {"xaxis": f"x{suffix}", "yaxis": f"y{suffix}"} for trace in panel.traces]

    legend = _legend_height(data, width)
    return figure(
        data,
        height + legend,
        margin={"l": _LEFT, "r": 2, "t": legend, "b": 0, "autoexpand": False},
        showlegend=legend > 0,
        legend={"orientation": "h", "xref": "container", "yref": "container", "x": 0, "y": 1}
        | {"yanchor": "top", "itemclick": False, "itemdoubleclick": False, "maxheight": max(legend, 2) + 12},
        **layout,
    )


def _captions(panel: Panel, suffix: str, pixels: float) -> list[Spec]:
    letters = int(pixels / 7.2)
    value = f" = {clipped(panel.value, max(8, letters - len(panel.title) - 3))}" if panel.value else ""
    title = f"<b>{clipped(panel.title, letters - min(len(panel.value) + 3, 11))}</b>{value}"
    note = f'<span style="font-size:11px">{clipped(panel.note, int(pixels / 5.5)) or " "}</span>'
    shared = {"showarrow": False, "yref": f"y{suffix} domain", "y": 1}
    captions = [
        shared
        | {"text": f"{title}<br>{note}", "xref": f"x{suffix} domain", "x": 0, "font": {"size": 13}}
        | {"xanchor": "left", "yanchor": "bottom", "align": "left", "yshift": 2}
    ]
    if panel.scale.gap_at is not None:
        gap = {"text": plain(MISSING), "xref": f"x{suffix}", "x": panel.scale.gap_at, "yanchor": "top"}
        # Under the axis, unless Plotly may put a date there.
        captions.append(shared | gap | {"font": {"size": 10}, "y": int(panel.scale.column.kind == "date")})
    return captions


def _legend_height(data: list[Spec], width: int) -> int:
    """Shows each legend entry once, and estimates the room that they take."""
    names: set[str] = set()
    for trace in data:
        name = trace.get("name", "")
        trace["showlegend"] = bool(name) and name not in names
        names |= {name} - {""}
    if len(names) < 2:
        return 0
    lengths = [44 + 6.2 * len(name) for name in names]
    per_line = len(names) if sum(lengths) < width else max(1, int(width // max(lengths)))
    return 8 + _LEGEND_LINE * math.ceil(len(names) / per_line)
