"""A row per finding: a dot on a line that shows its range."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

from paribus.explain_core.plots.style import GREY, Spec, axis, figure, plain

_LETTERS = 44


@dataclass(frozen=True)
class Range:
    """`label` and `hover` are the user's text, not yet escaped."""

    label: str
    hover: str
    value: float
    low: float
    high: float
    colour: str
    symbol: str = "circle"


def ranges_figure(ranges: Sequence[Range], x_axis: Spec, mark: float, empty: str = "") -> Spec:
    """`mark` is where the vertical line goes, and `empty` what to say if there are no rows."""
    if not ranges:
        note = {"text": _wrapped(empty, 70, 6), "showarrow": False, "xref": "paper", "yref": "paper"}
        return figure([], 120, xaxis={"visible": False}, yaxis={"visible": False}, annotations=[note])
    traces = [trace for place, one in enumerate(ranges) for trace in _traces(place, one)]
    labels = [_wrapped(one.label, _LETTERS, 3) for one in ranges]
    pitch = 20 + 14 * max(label.count("<br>") + 1 for label in labels)
    line = {"type": "line", "x0": mark, "x1": mark, "yref": "paper", "y0": 0, "y1": 1}
    return figure(
        traces,
        70 + pitch * len(ranges),
        xaxis=x_axis,
        yaxis=axis(
            tickvals=list(range(len(ranges))),
            ticktext=labels,
            range=[len(ranges) - 0.5, -0.5],
            showgrid=False,
            ticklabelstandoff=8,
        ),
        shapes=[line | {"line": {"color": GREY, "width": 2, "dash": "dash"}, "layer": "below"}],
    )


def _traces(place: int, one: Range) -> list[Spec]:
    line = {"mode": "lines+markers", "x": [one.low, one.high], "y": [place, place], "hoverinfo": "skip"}
    dot = {"mode": "markers", "x": [one.value], "y": [place], "customdata": [place], "hoverinfo": "text"}
    marker = {"color": one.colour, "size": 11, "symbol": one.symbol}
    return [
        {"type": "scatter", "line": {"color": one.colour, "width": 2}, "marker": {"size": 4}} | line,
        {"type": "scatter", "marker": marker, "hovertext": [_wrapped(one.hover, 60, 8)]} | dot,
    ]


def _wrapped(text: str, letters: int, lines: int) -> str:
    return "<br>".join(map(plain, textwrap.wrap(text, letters, max_lines=lines, placeholder="…")))
