"""A row per finding: a dot on a line that shows its range."""

from collections.abc import Sequence
from dataclasses import dataclass

from paribus.explain_core.plots.style import GREY, Spec, axis, figure, wrapped

_MIN_LETTERS, _MAX_LETTERS, _LETTER_PIXELS = 16, 44, 6.6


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


def ranges_figure(
    ranges: Sequence[Range], title: str, x_axis: Spec, mark: float, width: int, empty: str = ""
) -> Spec:
    """`mark` is where the vertical line goes, and `empty` what to say if there are no rows.

    The labels and the `title` are wrapped so as to fit a chart `width` pixels wide.
    """
    letters = int(width / _LETTER_PIXELS)
    if not ranges:
        note = {
            "text": wrapped(empty, min(letters, 70), 6),
            "showarrow": False,
            "xref": "paper",
            "yref": "paper",
        }
        return figure([], 120, xaxis={"visible": False}, yaxis={"visible": False}, annotations=[note])
    traces = [trace for place, one in enumerate(ranges) for trace in _traces(place, one)]
    left = min(max(_MIN_LETTERS, int(0.42 * letters)), _MAX_LETTERS)
    labels = [wrapped(one.label, left, 130 // left + 1) for one in ranges]
    caption = {"text": wrapped(title, max(letters - left - 4, 20), 3), "standoff": 8, "font": {"size": 12}}
    pitch = 20 + 14 * max(label.count("<br>") + 1 for label in labels)
    line = {"type": "line", "x0": mark, "x1": mark, "yref": "paper", "y0": 0, "y1": 1}
    return figure(
        traces,
        70 + 16 * str(caption["text"]).count("<br>") + pitch * len(ranges),
        xaxis=x_axis | {"title": caption, "tickangle": 0, "nticks": max(3, width // 110)},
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
        {"type": "scatter", "marker": marker, "hovertext": [wrapped(one.hover, 40, 10)]} | dot,
    ]
