"""Lays out small multiples that share a y axis.

All sizes are worked out here, in pixels: Plotly's automatic margins would draw the figure twice.
"""

import html
import math
from collections.abc import Sequence
from dataclasses import dataclass

from paribus.explain_core.plots.scales import Scale
from paribus.explain_core.plots.style import LETTER_WIDTH, NEUTRAL, Spec, clipped, figure, plain, wrapped
from paribus.explain_core.plots.ticks import FITTING, FONT_SIZE, width_of
from paribus.explain_core.utils.formatting import MISSING

_HEADING, _NOTE, _PLOT, _BELOW_TICKS, _LEGEND_LINE = 26, 16, 176, 16, 20
_Y_TITLE, _USUAL_LEFT, _RIGHT, _GUTTER, _MIN_WIDTH = 33, 64, 8, 24, 250


@dataclass(frozen=True)
class Panel:
    """Its texts are the user's, not yet escaped."""

    title: str
    value: str
    #: Shown under the title, as many as fit. The title's hover has them all, and the `details`.
    notes: Sequence[str]
    details: Sequence[str]
    scale: Scale
    traces: list[Spec]


@dataclass(frozen=True)
class Rule:
    """A line across every panel."""

    name: str
    y: float


def _columns(panels: int, width: int) -> int:
    return max(1, min(panels, (width - _USUAL_LEFT) // _MIN_WIDTH, 3))


def panel_width(panels: int, width: int, left: float = _USUAL_LEFT) -> float:
    columns = _columns(panels, width)
    return (width - left - _RIGHT - _GUTTER * (columns - 1)) / columns


def lay_out(panels: Sequence[Panel], y_axis: Spec, width: int, rule: Rule | None = None) -> Spec:
    """One figure of all panels, in as many columns as suit a chart about `width` pixels wide."""
    margin = math.ceil(_Y_TITLE + width_of(y_axis["ticktext"]))
    inner, columns = width - margin - _RIGHT, _columns(len(panels), width)
    pixels = panel_width(len(panels), width, margin)
    ticks = [panel.scale.ticks(pixels) for panel in panels]
    rows = [slice(start, start + columns) for start in range(0, len(panels), columns)]
    plot = _PLOT if len(rows) > 1 else int(1.4 * _PLOT)
    # Notes come and go with edits, so their line is always kept, and the panels stay where they are.
    heights = [_HEADING + _NOTE + plot + max(one.room for one in ticks[row]) + _BELOW_TICKS for row in rows]
    height = sum(heights)

    data: list[Spec] = []
    layout: Spec = {"annotations": [], "shapes": [], "barmode": "overlay"}
    for place, panel in enumerate(panels):
        row, column = divmod(place, columns)
        suffix = str(place + 1) if place else ""
        left = column * (pixels + _GUTTER) / inner
        top = 1 - (sum(heights[:row]) + _HEADING + _NOTE) / height
        fixed = {"automargin": False}
        across = {"domain": [left, min(1.0, left + pixels / inner)], "anchor": f"y{suffix}"}
        down = {"domain": [top - plot / height, top], "anchor": f"x{suffix}", "showticklabels": column == 0}
        across |= {} if panel.scale.column.kind == "date" else FITTING  # Plotly chooses the dates
        layout[f"xaxis{suffix}"] = panel.scale.axis(ticks[place]) | fixed | across
        layout[f"yaxis{suffix}"] = y_axis | fixed | FITTING | down | ({"matches": "y"} if place else {})
        if column:
            del layout[f"yaxis{suffix}"]["title"], layout[f"yaxis{suffix}"]["ticktext"]
        layout["annotations"] += _captions(panel, suffix, pixels)
        layout["shapes"] += [_rule_shape(rule, suffix)] if rule else []
        data += [trace | {"xaxis": f"x{suffix}", "yaxis": f"y{suffix}"} for trace in panel.traces]

    legend = _legend_height([*data, *layout["shapes"]], width)
    return figure(
        data,
        height + legend,
        margin={"l": margin, "r": _RIGHT, "t": legend, "b": 0, "autoexpand": False},
        showlegend=legend > 0,
        legend={"orientation": "h", "xref": "container", "yref": "container", "x": 0, "y": 1}
        | {"yanchor": "top", "itemclick": False, "itemdoubleclick": False, "maxheight": max(legend, 2) + 24}
        | {"font": {"size": FONT_SIZE}},
        **layout,
    )


def _rule_shape(rule: Rule, suffix: str) -> Spec:
    across = {"xref": f"x{suffix} domain", "x0": 0, "x1": 1, "yref": f"y{suffix}", "y0": rule.y, "y1": rule.y}
    line = {"color": NEUTRAL, "width": 1.5, "dash": "6px,4px"}
    return {"type": "line", "name": plain(rule.name), "line": line, "layer": "below"} | across


def _captions(panel: Panel, suffix: str, pixels: float) -> list[Spec]:
    letters = int(pixels / (13 * 1.08 * LETTER_WIDTH))
    value = f" = {clipped(panel.value, max(12, letters - len(panel.title) - 3))}" if panel.value else ""
    title = f"<b>{clipped(panel.title, letters - min(len(panel.value) + 3, 15))}</b>{value}"
    notes, room = list(panel.notes), int(pixels / (10 * LETTER_WIDTH))
    while len(notes) > 1 and len(" · ".join(notes)) > room:
        notes.pop()
    note = f'<span style="font-size:10px">{clipped(" · ".join(notes), room) or " "}</span>'
    hover = [f"{panel.title} = {panel.value}", *panel.notes, *panel.details]
    shared = {"showarrow": False, "yref": f"y{suffix} domain", "y": 1}
    captions = [
        shared
        | {"text": f"{title}<br>{note}", "xref": f"x{suffix} domain", "x": 0, "font": {"size": 13}}
        | {"xanchor": "left", "yanchor": "bottom", "align": "left"}
        | {"hovertext": "<br>".join(wrapped(line, 40, 4) for line in hover)}
    ]
    if panel.scale.missing_at is not None:
        missing = {"text": MISSING, "xref": f"x{suffix}", "x": panel.scale.missing_at, "yanchor": "top"}
        # Under the axis, unless Plotly may put a date there.
        captions.append(
            shared | missing | {"font": {"size": 10}, "y": int(panel.scale.column.kind == "date")}
        )
    return captions


def _legend_height(drawn: list[Spec], width: int) -> int:
    """Shows each legend entry once, and estimates the room that they take."""
    names: set[str] = set()
    for part in drawn:
        name = part.get("name", "")
        part["showlegend"] = bool(name) and name not in names
        names |= {name} - {""}
    if len(names) < 2:
        return 0
    lengths = [42 + 0.92 * width_of([html.unescape(name)]) for name in names]
    # Entries that need several lines are set in columns, each as wide as the longest.
    per_line = len(names) if sum(lengths) < width else max(1, int(width // max(lengths)))
    return 8 + _LEGEND_LINE * math.ceil(len(names) / per_line)
