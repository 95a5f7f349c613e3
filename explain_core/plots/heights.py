"""The y axis that all profile panels share."""

from collections.abc import Sequence

import numpy as np

from paribus.explain_core.plots.scales import MAX_DRAWN
from paribus.explain_core.plots.style import Spec, axis
from paribus.explain_core.plots.ticks import FONT_SIZE, round_ticks, tick_texts
from paribus.explain_core.utils.arrays import Floats

#: Heights as shares of the way from the floor to the ceiling. Below the floor is the data's strip.
BOTTOM, STRIP_BASE, STRIP_TOP, TOP = -0.19, -0.155, -0.05, 1.05
#: The axis grows by up to this share of the curves' span, at each end, to show more than the curves.
_MAX_STRETCH = 0.65
#: The share of the neighbours' curves, at each end, that the axis need not cover.
_TAIL = 0.05


def fitted_range(own: Floats, neighbours: Sequence[Floats], optional: Floats) -> tuple[float, float]:
    """Covers `own` and most neighbours. The rest of them, and `optional`, count if they are close.

    `neighbours` has a matrix per panel, with a row per neighbour.
    """
    needed = [own]
    if len(neighbours):
        curves = np.hstack(neighbours)
        lows, highs = np.sort(curves.min(axis=1)), np.sort(curves.max(axis=1))
        tail = int(_TAIL * len(curves))
        needed.append(np.array([lows[tail], highs[-1 - tail]]))
        optional = np.concatenate([optional, lows, highs])
    values = np.clip(np.concatenate(needed), -MAX_DRAWN, MAX_DRAWN)
    low, high = float(values.min()), float(values.max())
    reach = MAX_DRAWN if _is_flat(low, high) else _MAX_STRETCH * (high - low)
    beyond = np.maximum(low - optional, optional - high)
    # Where outcomes are often 0, as with claims, cutting there would leave most bars with an arrowhead.
    close = optional[beyond <= np.where(optional == 0, 3 * reach, reach)]
    low, high = float(close.min(initial=low)), float(close.max(initial=high))
    margin = (0.1 * abs(high) or 0.5) if _is_flat(low, high) else 0
    return low - margin, high + margin


def _is_flat(low: float, high: float) -> bool:
    return high - low <= 1e-9 * abs(high)


def y_axis(title: str, floor: float, ceiling: float, as_percent: bool) -> Spec:
    """`title` must be `plain` already. No tick stands beside the data's strip."""
    span = ceiling - floor
    places = round_ticks(floor - 0.04 * span, ceiling + 0.04 * span, 6)
    if as_percent:
        places = [place for place in places if -1e-9 < place < 1 + 1e-9] or [floor]
    texts = (
        [f"{text}%" for text in tick_texts([100 * p for p in places])] if as_percent else tick_texts(places)
    )
    settings = axis(
        title,
        range=[floor + BOTTOM * span, floor + TOP * span],
        tickvals=places,
        ticktext=texts,
        ticklabelstandoff=3,
        tickfont={"size": FONT_SIZE},
    )
    settings["title"] |= {"font": {"size": FONT_SIZE}, "standoff": 6}
    return settings
