"""The four checks as a card."""

import textwrap
from typing import TYPE_CHECKING

from paribus.explain_core.plots.style import NEUTRAL, SERIES, WARNING, Spec, figure, plain

if TYPE_CHECKING:
    from paribus.explain_core.diagnostics.verdict import Verdict

_MARKS = {"ok": ("✓", SERIES[1]), "warn": ("!", WARNING), "unknown": ("?", NEUTRAL)}


def verdict_figure(verdict: "Verdict") -> Spec:
    checks = list(verdict.checks.values())
    signs, colours = zip(*(_MARKS[check.status] for check in checks), strict=True)
    marks = {
        "type": "scatter",
        "x": [0] * len(checks),
        "y": list(range(len(checks))),
        "mode": "markers+text",
        "text": list(signs),
        "textfont": {"color": "white", "size": 15},
        "marker": {"color": list(colours), "size": 26},
        "hovertext": [check.status for check in checks],
        "hoverinfo": "text",
    }
    sentences = [
        {
            "text": "<br>".join([f"<b>{check.title}</b>", *map(plain, textwrap.wrap(check.message, 90))]),
            "x": 0,
            "y": place,
            "xanchor": "left",
            "xshift": 22,
            "align": "left",
            "showarrow": False,
        }
        for place, check in enumerate(checks)
    ]
    return figure(
        [marks],
        70 * len(checks),
        annotations=sentences,
        xaxis={"visible": False, "range": [-0.03, 1], "fixedrange": True},
        yaxis={"visible": False, "range": [len(checks) - 0.5, -0.5], "fixedrange": True},
    )
