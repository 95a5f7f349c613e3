"""The answer at the top: the prediction and its range."""

from collections.abc import Mapping, Sequence

from dash import html

from paribus.components.view import TABS
from paribus.components.widgets import Node, attributes, button, group
from paribus.explain_core.models.amounts import amount, amounts, difference
from paribus.explain_core.models.target import Target


def summary(sentences: Sequence[Node]) -> Node:
    return group([part for sentence in sentences for part in (sentence, " ")], "summary")


def prediction(target: Target, heading: str, value: float, before: float | None) -> Node:
    """`before` is the prediction without the user's edits, if there are any."""
    text, *then = amounts(target, value, *([] if before is None else [before]))
    parts = [
        html.P(heading, className="eyebrow"),
        # assets/drag.js changes the text while the dot moves, and then puts it back.
        html.P(text, className="figure", **attributes(data_value=repr(value), data_text=text)),
        html.P(target.title, className="meaning"),
    ]
    if before is not None:
        change = f"{difference(target, value - before)} from {then[0]}"
        parts.append(html.P(change, className="change"))
    return parts


def others(target: Target, predictions: Mapping[str, float]) -> Node:
    """What other models, or other classes, get."""
    return [
        html.P([f"{name}: ", html.B(amount(target, value))], className="fact")
        for name, value in predictions.items()
    ]


def interval(ends: str | None, meaning: str, lines: Sequence[str]) -> Node:
    """`meaning` says what the range promises or, without `ends`, why there is none."""
    text: list[str | html.B] = (
        ["No 90% range can be given"] if ends is None else ["90% range: ", html.B(ends)]
    )
    return [
        html.P(text, className="fact", title=meaning),
        *(html.P(line, className="fact") for line in lines),
    ]


def tabs(current: str, offered: Sequence[str]) -> Node:
    return [
        button(
            TABS[tab], {"tab": None if tab == "prediction" else tab}, aria_current=str(tab == current).lower()
        )
        for tab in offered
    ]


def notice(problems: Sequence[str], stale: bool) -> Node:
    lines = [*problems, *(["The results below are out of date until this is put right."] if stale else [])]
    return [html.P(line) for line in lines]


def notes(lines: Sequence[str]) -> Node:
    return [html.P(" ".join(lines))]
