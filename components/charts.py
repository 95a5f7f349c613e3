"""A figure with its downloads."""

from dataclasses import dataclass

from paribus.components.packing import packed
from paribus.components.widgets import Node, Widget, action, group
from paribus.explain_core.plots.style import Spec


@dataclass
class Plot(Widget):
    """assets/plot.js draws it, and assets/chart.js answers clicks on it."""

    label: str
    #: As `packed` gives it.
    figure: Spec


def chart(card: str, label: str, figure: Spec, part: str = "") -> Node:
    """`card` names the card that supplies the numbers. `part` tells several charts of one card apart."""
    label = f"{label} ({part})" if part else label

    def download(text: str, name: str, what: str) -> Node:
        described = f"{text}: download {what} of {label}"
        return action(text, name, card, "quiet", title=f"Download {what}", aria_label=described)

    tools = [download("PNG", "image", "the image"), download("CSV", "numbers", "the numbers")]
    return group([group(tools, "tools"), Plot(f"Chart: {label}", packed(figure))], "chart")
