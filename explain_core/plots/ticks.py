"""The labels along an axis, chosen here so that the room they take is known before drawing."""

import math
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

from paribus.explain_core.data.rounding import round_step
from paribus.explain_core.plots.style import LETTER_WIDTH, Spec, distinct, plain

FONT_SIZE = 11
_LETTER = LETTER_WIDTH * FONT_SIZE
_MAX_SLANTED_LETTERS = 18
#: For labels that are known to fit. Plotly would measure each one, which takes a tenth of a redraw.
FITTING = {"ticklabeloverflow": "allow"}


@dataclass(frozen=True)
class Ticks:
    """Settings for an axis, and the pixels that its labels need away from it."""

    settings: Spec
    room: int


def round_ticks(low: float, high: float, most: int, whole: bool = False) -> list[float]:
    """Round numbers from `low` to `high`, with at most `most` steps between them."""
    if not high - low > max(1e-14 * abs(high), 1e-300):
        return [low]
    step = round_step((high - low) / most)
    if whole:
        step = 2 if step == 2.5 else max(step, 1)
    first, last = math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9)
    return [multiple * step for multiple in range(first, last + 1)] or [low]


def tick_texts(ticks: Sequence[float], grouped: bool = True) -> list[str]:
    """Written out in full, unless they are extreme.

    >>> tick_texts([-0.0002, 0.0, 0.1 + 0.2]), tick_texts([150000.0]), tick_texts([2e30])
    (['−0.0002', '0', '0.3'], ['150,000'], ['2e+30'])
    """
    largest = max(map(abs, ticks))
    if largest >= 1e15 or 0 < largest < 1e-6:
        texts = [f"{tick:z.14g}" for tick in ticks]
    else:
        decimals = max(1, 14 - math.ceil(math.log10(largest or 1)))
        texts = [f"{tick:z{',' * grouped}.{decimals}f}".rstrip("0").removesuffix(".") for tick in ticks]
    return [text.replace("-", "−") for text in texts]


def width_of(texts: Sequence[str]) -> float:
    """The pixels that the longest label takes."""
    return _LETTER * max(map(len, texts), default=0)


def level_ticks(levels: Sequence[str], pixels: float) -> Ticks:
    """Under their places if they fit on three lines, or else slanted, or else upright."""
    each = pixels / max(len(levels), 1)
    letters = max(1, int((each - 3) / _LETTER))
    lines = [textwrap.wrap(level, letters, break_long_words=False) or [level] for level in levels]
    deepest, size = max(map(len, lines), default=1), FONT_SIZE
    if deepest <= 3 and all(len(line) <= letters for label in lines for line in label):
        texts, angle, room = ["<br>".join(map(plain, label)) for label in lines], 0, 14.0 * deepest
    else:
        short = distinct(levels, _MAX_SLANTED_LETTERS)
        texts, angle = list(map(plain, short)), -45 if each >= 19 else -90
        size = FONT_SIZE if each >= 13 else 9
        room = 8 + width_of(short) * size / FONT_SIZE * math.sin(math.radians(-angle))
    return Ticks({"ticktext": texts, "tickangle": angle, "tickfont": {"size": size}}, math.ceil(room))
