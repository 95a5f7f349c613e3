"""A waterfall from the baseline to the prediction, a bar for each of the largest contributions."""

from typing import NamedTuple

import numpy as np

from paribus.explain_core.contributions.result import Contributions, Reason
from paribus.explain_core.contributions.wording import written
from paribus.explain_core.plots.style import (
    GREY,
    LETTER_WIDTH,
    NEUTRAL,
    OWN,
    SERIES,
    Spec,
    axis,
    clipped,
    distinct,
    figure,
    plain,
    value_axis,
    writer,
)
from paribus.explain_core.plots.ticks import FITTING
from paribus.explain_core.utils.formatting import count

_RAISES, _LOWERS = SERIES[2], SERIES[1]
_MAX_BARS = 12
_COLUMN_PIXELS, _ROW_PIXELS = 105, 26
#: Narrower charts run downwards, where names have room.
_MIN_WIDTH_ACROSS = 800
#: On a phone, values go under their names, and sampling errors are left to the hover.
_MIN_WIDTH_ONE_LINE = 560
_LETTER_PIXELS = 12 * LETTER_WIDTH


class _Step(NamedTuple):
    label: str
    value: str
    size: float
    #: None for the bar of all other variables.
    reason: Reason | None


def waterfall_figure(
    result: Contributions, which: int = 0, width: int | None = None, baseline: str | None = None
) -> Spec:
    """With a `width` it is compact. `baseline` names what is compared with."""
    across = width is not None and width >= _MIN_WIDTH_ACROSS
    most = _MAX_BARS if width is None else min(_MAX_BARS, width // _COLUMN_PIXELS - 2) if across else 7
    steps = _steps(result.reasons(which), most)
    levels = result.baselines[which] + np.cumsum([0, *(step.size for step in steps)])
    ends = [float(result.baselines[which]), float(result.predictions[which])]
    low, high, last = float(levels.min()), float(levels.max()), len(steps) + 1
    write = writer(result.target, low, high)
    place, value = ("x", "y") if across else ("y", "x")

    narrow = width is not None and width < _MIN_WIDTH_ONE_LINE
    letters = (
        int(width / (last + 1) / _LETTER_PIXELS) - 1 if width and across else max((width or 900) // 30, 13)
    )
    labels = ["Baseline", *distinct([step.label for step in steps], letters), "Prediction"]
    details = [baseline or result.compared_with, *(step.value for step in steps), ""]
    gap = "<br>" if across or narrow else " "
    names = [
        f"<b>{plain(label)}</b>{gap}{clipped(detail, letters)}".removesuffix(" ")
        for label, detail in zip(labels, details, strict=True)
    ]
    lines = {
        "mode": "lines",
        place: [end for at in range(last) for end in (at, at + 1, None)],
        value: [end for level in levels.tolist() for end in (level, level, None)],
        "line": {"color": GREY, "width": 1},
        "hoverinfo": "skip",
        "zorder": -1,
    }
    dots = {
        "mode": "markers+text",
        place: [0, last],
        value: ends,
        "marker": {"color": [NEUTRAL, OWN], "size": 11},
        "text": [f"<b>{plain(write(end))}</b>" for end in ends],
        "textposition": "top center" if across else ["top center", "bottom center"],
        "textfont": {"color": NEUTRAL},
        "cliponaxis": False,
        "hoverinfo": "skip",
    }
    sizes = [_size(result, step, with_error=not narrow) for step in steps]
    bars = _bars(result, steps, sizes) | {
        "orientation": "v" if across else "h",
        place: list(range(1, last)),
        value: [step.size for step in steps],
        "base": levels[:-1].tolist(),
    }
    # For the text beside the outer bars.
    text = 12 + _LETTER_PIXELS * max(map(len, sizes), default=0)
    for_bars = (width or 1000) - 32 - _LETTER_PIXELS * letters * (1 if narrow else 1.5) - 2 * text
    room = (high - low or abs(high) or 1) * (0.3 if across else text / max(for_bars, 40))
    # The text above a dot stands higher than that above a bar.
    top = max(high + room, max(ends) + 1.7 * room * across)
    axes = {
        f"{place}axis": axis(
            tickvals=list(range(last + 1)),
            ticktext=names,
            tickangle=0,
            range=[-0.5, last + 0.5] if across else [last + 0.8, -0.8],
            showgrid=False,
            **FITTING,
        ),
        f"{value}axis": value_axis(result.target, range=[low - room, top], visible=width is None),
    }
    height = 140 if across else 40 + (_ROW_PIXELS + 10 * narrow) * (last + 1)
    margin = {"l": 4, "r": 4, "t": 11, "b": 2}
    return figure([bars, lines, dots], height, bargap=0.35, margin=margin, **axes)


def _steps(reasons: list[Reason], most: int) -> list[_Step]:
    shown = reasons if len(reasons) <= most else reasons[: most - 1]
    steps = [_Step(reason.label, reason.value_text, reason.contribution, reason) for reason in shown]
    if rest := reasons[len(shown) :]:
        steps.append(
            _Step("Others", count(len(rest), "variable"), sum(one.contribution for one in rest), None)
        )
    return steps


def _size(result: Contributions, step: _Step, *, with_error: bool) -> str:
    return written(result.target, step.size, step.reason.error if step.reason and with_error else 0)


def _bars(result: Contributions, steps: list[_Step], texts: list[str]) -> Spec:
    sizes = [_size(result, step, with_error=True) for step in steps]
    hovers = [
        f"{plain(step.label)}{' = ' if step.reason else ', '}{plain(step.value)}: <b>{plain(size)}</b>"
        for step, size in zip(steps, sizes, strict=True)
    ]
    return {
        "type": "bar",
        "marker": {"color": [_RAISES if step.size > 0 else _LOWERS for step in steps]},
        "text": list(map(plain, texts)),
        "textposition": "outside",
        "textfont": {"color": NEUTRAL},
        "constraintext": "none",
        "cliponaxis": False,
        "hovertext": hovers,
        "hoverinfo": "text",
        "customdata": [str(step.reason.variable) if step.reason else None for step in steps],
        "meta": {"panels": True},
    }
