"""The four checks, and the notes that qualify them."""

from dash import html

from paribus.components.widgets import Node, attributes, button
from paribus.explain_core.diagnostics.checks import Check

_MARKS = {"ok": ("✓", "fine"), "warn": ("!", "take care"), "unknown": ("?", "unknown")}
_EVIDENCE = {"bias": "bias", "error": "fidelity", "stability": "profiles", "support": "neighbours"}


def check(name: str, result: Check, *, with_figures: bool, waits: bool = False) -> Node:
    """A link to its evidence. A check that `waits` needs to know whether the model saw the rows."""
    mark, word = _MARKS[result.status]
    parts = [
        html.Span(mark, className="mark", role="img", **attributes(aria_label=word)),
        html.B(result.title),
        html.Span("Waits for your answer above." if waits else result.summary, className="message"),
    ]
    if with_figures and not waits and result.message != result.summary:
        parts.append(html.Span(result.message, className="detail"))
    return html.A(
        parts,
        href=f"#{_EVIDENCE[name]}",
        title=result.question,
        className=f"check {result.status}",
        disable_n_clicks=True,
        **attributes(data_check=name),
    )


def note(topic: str, text: str, *controls: Node) -> Node:
    return html.P([f"{text} ", *controls], className="check-note", **attributes(data_note=topic))


def figures_switch(shown: bool) -> Node:
    text = "Hide the figures" if shown else "Show the figures"
    return button(text, {"figures": None if shown else 1}, "link figures-switch")
