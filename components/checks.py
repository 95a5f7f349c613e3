"""The four checks, and the notes that qualify them."""

from collections.abc import Sequence

from dash import html

from paribus.components.widgets import Node, attributes, button
from paribus.explain_core.diagnostics.checks import Check

_MARKS = {"ok": ("✓", "fine"), "warn": ("!", "take care"), "unknown": ("?", "unknown")}
_EVIDENCE = {"bias": "bias", "error": "fidelity", "stability": "profiles", "support": "neighbours"}


def check(name: str, result: Check, *, with_figures: bool, waits: bool = False) -> Node:
    """A link to its evidence. A check that `waits` needs the answer to the `question`."""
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


def question(models: Sequence[str]) -> Node:
    why = " Rows that it has seen make it look better than it is."
    return html.Div(
        [
            html.P([html.B(f"Was {' or '.join(models)} fitted on any of these rows?"), why]),
            button("No, they are new to it", {"reference": "held-out"}, "primary"),
            button("Yes, refit it to check", {"reference": "training"}, "primary"),
        ],
        className="question",
    )


def note(topic: str, text: str, *controls: Node) -> Node:
    return html.P([f"{text} ", *controls], className="check-note", **attributes(data_note=topic))


def figures_switch(shown: bool) -> Node:
    text = "Hide the figures" if shown else "Show the figures"
    return button(text, {"figures": None if shown else 1}, "link figures-switch")
