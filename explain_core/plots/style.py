"""The look that all charts share."""

import html
from typing import TYPE_CHECKING, Any, TypeAlias

if TYPE_CHECKING:
    from paribus.explain_core.models.target import Target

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
INK = "#4a5163"
FONT = "Inter, system-ui, -apple-system, 'Segoe UI', Roboto, sans-serif"


def plain(text: object) -> str:
    """Users' text for any label or hover: Plotly would read markup and %{...} in it."""
    return html.escape(str(text), quote=False).replace("%", "&#37;")


def clipped(text: object, most: int) -> str:
    """As `plain`, cut to fit."""
    text = str(text)
    return plain(text if len(text) <= most else text[: most - 1] + "…")


def axis(title: str | None = None, **settings: Any) -> Spec:
    """`title` must be `plain` already."""
    base = {"gridcolor": FAINT, "zeroline": False, "automargin": True, "fixedrange": True}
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


def value_axis(target: "Target", title: str | None = None, **settings: Any) -> Spec:
    """An axis of predictions or residuals: percentages for probabilities."""
    return axis(title, **({"tickformat": "~%"} if target.is_probability else {}) | settings)


def value_format(target: "Target") -> str:
    """The d3 format of a prediction in a hover."""
    return ".1%" if target.is_probability else ",.5~r"
