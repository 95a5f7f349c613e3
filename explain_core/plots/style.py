"""The look that all charts share."""

import html
import math
import textwrap
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from paribus.explain_core.models.amounts import amount, digits_between
from paribus.explain_core.models.target import Target
from paribus.explain_core.utils.arrays import Floats
from paribus.explain_core.utils.formatting import with_unit

Spec: TypeAlias = dict[str, Any]


def grey(opacity: float) -> str:
    return f"rgba(128, 136, 156, {opacity:.2f})"


# Mid tones, which read on a light and on a dark page alike. Blue and red are kept for residuals.
POSITIVE = "#2f7de1"
NEGATIVE = "#e5484d"
SERIES = ("#7c5cf0", "#0f9f8f", "#d9820b", "#c9469e", "#6f9a1c", "#8a6d52", "#3aa6c9", "#7b8497")
OWN = SERIES[0]
GHOST = "rgba(124, 92, 240, 0.5)"
WARNING = "#d9820b"
GREY = grey(0.45)
FAINT = grey(0.18)
CLEAR = "rgba(0, 0, 0, 0)"
NEUTRAL = SERIES[-1]
INK = "#4a5163"
FONT = "Inter, system-ui, -apple-system, 'Segoe UI', Roboto, sans-serif"
#: The mean width of a letter, as a share of the font's size, in the widest of those fonts.
LETTER_WIDTH = 0.58
# Plotly's default writes 0.0002 as 200μ. This writes numbers out, and extreme ones as powers of ten.
NO_SI_PREFIXES = {"exponentformat": "power", "minexponent": 7}


def plain(text: object) -> str:
    """Users' text for any label or hover: Plotly would read markup and %{...} in it."""
    return html.escape(str(text), quote=False).replace("%", "&#37;")


def clipped(text: object, most: int) -> str:
    """As `plain`, cut to fit."""
    text = str(text)
    return plain(text if len(text) <= most else text[: most - 1] + "…")


def wrapped(text: str, letters: int, lines: int) -> str:
    """As `plain`, on several lines."""
    return "<br>".join(map(plain, textwrap.wrap(text, letters, max_lines=lines, placeholder="…")))


def distinct(texts: Sequence[str], most: int) -> list[str]:
    """The texts cut to fit, yet no two alike. Those that start alike keep their ends, or get a number."""
    short = [text if len(text) <= most else text[: most - 1].rstrip() + "…" for text in texts]
    uses, half = Counter(short), most // 2
    short = [
        f"{text[: most - half - 1]}…{text[-half:]}" if uses[cut] > 1 and cut != text else cut
        for text, cut in zip(texts, short, strict=True)
    ]
    names: dict[str, None] = {}
    for text in short:
        name, copy = text, 1
        while name in names:
            copy += 1
            name = f"{text} ({copy})"
        names[name] = None
    return list(names)


def axis(title: str | None = None, **settings: Any) -> Spec:
    """`title` must be `plain` already."""
    base = {"gridcolor": FAINT, "zeroline": False, "automargin": True, "fixedrange": True} | NO_SI_PREFIXES
    return (
        base | ({"title": {"text": title, "standoff": 8, "font": {"size": 12}}} if title else {}) | settings
    )


def figure(data: list[Spec], height: int, **layout: Any) -> Spec:
    base = {
        "template": {},
        "height": height,
        "font": {"family": FONT, "size": 12, "color": INK},
        "paper_bgcolor": "white",
        "plot_bgcolor": CLEAR,
        "margin": {"l": 8, "r": 8, "t": 8, "b": 8},
        "hovermode": "closest",
        "hoverlabel": {
            "bgcolor": "#1f2433",
            "bordercolor": "#1f2433",
            "font": {"color": "white", "family": FONT},
        },
        "showlegend": False,
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
        "dragmode": False,
    }
    return {"data": data, "layout": base | layout}


def value_axis(target: Target, title: str | None = None, **settings: Any) -> Spec:
    """An axis of predictions or residuals: percentages for probabilities."""
    return axis(title, **({"tickformat": "~%"} if target.is_probability else {}) | settings)


def value_format(target: Target, values: Floats) -> str:
    """The d3 format of these predictions in a hover. Probabilities near 0 or 1 get more digits."""
    if target.is_probability:
        if ((values > 0.9995) & (values < 1)).any():
            return ".6~p"
        return ".3~p" if ((values > 0) & (values < 0.0005)).any() else ".1%"
    low, high = float(values.min()), float(values.max())
    digits = digits_between(low, high) if high > low else 5
    return f",.{digits}~{'r' if 1e-7 < max(-low, high) < 1e15 else 'g'}"


def fixed_format(low: float, high: float, as_percent: bool) -> str:
    """A d3 format whose last decimal is well within a pixel, on an axis from `low` to `high`.

    >>> fixed_format(0.1, 0.8, True), fixed_format(0, 0.02, False), fixed_format(9e4, 4e5, False)
    ('.2%', ',.5f', ',.0f')
    """
    if not 1e-7 < high - low <= 2 * max(-low, high) < 1e15:
        return f".{digits_between(low, high)}~g"
    decimals = math.ceil(math.log10(1000 / (high - low)))
    return f".{max(decimals - 2, 2)}%" if as_percent else f",.{max(decimals, 0)}f"


def hover_value(target: Target, field: str, values: Floats) -> str:
    """The part of a hover template that shows a prediction, which Plotly has as `field`."""
    return with_unit(f"%{{{field}:{value_format(target, values)}}}", plain(target.output_unit))


def writer(target: Target, low: float, high: float) -> Callable[[float], str]:
    """Writes a prediction with its unit, and with enough digits for a chart from `low` to `high`."""
    extra = digits_between(low, high) - 5 if high > low else 0
    return lambda value: amount(target, value, extra)


def titled(label: str, unit: str) -> str:
    """An axis title, not yet escaped."""
    return f"{label} ({unit})" if unit else label
