"""The smallest changes of one value that take the prediction across a threshold."""

import math
from collections.abc import Callable, Hashable

import pandas as pd
from dash import html

from paribus.callbacks.card import Card, Priority
from paribus.callbacks.dependencies import CASE, MODEL, cached_by
from paribus.callbacks.page_results import PageResults
from paribus.components.controls import Controls, control
from paribus.components.widgets import Node, action, button, reading, small
from paribus.explain_core.models.amounts import difference
from paribus.explain_core.utils.errors import ParibusError
from paribus.explain_core.utils.formatting import change_text, exact_text, ungrouped
from paribus.explain_core.what_if.flips import Flips

_READING = "The smallest plausible changes of one value that cross a threshold."
_CAVEAT = "These describe the model, not causes in the world."


def _content(results: PageResults, name_row: Callable[[int], str] | None) -> Node:
    """Without `name_row`, no other row is named."""
    default = _default_threshold(results)
    typed = results.view.threshold or default
    field = control("text", "threshold", "Threshold", typed, default=default)
    try:
        threshold = _read_threshold(typed, results.target.is_probability)
    except ParibusError as error:
        field["error"], findings = str(error), []
    else:
        names = tuple(name for name in results.names.values() if name not in results.withheld)
        findings = _findings(_flips(results, threshold, names), name_row)
    return [reading(_READING), Controls("threshold", [field]), *findings, small(_CAVEAT)]


@cached_by(*CASE)
def _flips(results: PageResults, threshold: float, names: tuple[Hashable, ...]) -> Flips:
    return results.explainer.flips(results.observation, threshold, list(names))


@cached_by(*MODEL)
def _default_threshold(results: PageResults) -> str:
    """A classifier's decision boundary, or else the median prediction."""
    if results.target.output != "value":
        return "50%" if results.target.is_probability else "0"
    median = pd.Series(results.explainer.context.reference_predictions).median()
    return exact_text(float(f"{median:.3g}"))


def _read_threshold(typed: str, is_probability: bool) -> float:
    text = ungrouped(typed.strip()).replace("−", "-")
    try:
        value = float(text.removesuffix("%")) / 100 if is_probability and text.endswith("%") else float(text)
    except ValueError:
        value = math.nan
    if is_probability and not 0 < value < 1:
        raise ParibusError(f"Type a chance between 0 and 1, such as 30% or 0.3, not {typed!r}.")
    if not math.isfinite(value):
        raise ParibusError(f"Type a number, such as 1250.5, not {typed!r}.")
    return value


def _moved(result: Flips, value: float) -> str:
    return f"{result.written[value]} ({difference(result.target, value - result.prediction)})"


def _findings(result: Flips, name_row: Callable[[int], str] | None) -> list[Node]:
    changes = [
        html.Li(
            [
                html.Span(
                    [
                        html.B(change.label),
                        f" {change_text(change.current, change.value, change.unit)}",
                    ]
                ),
                html.Span(_moved(result, change.prediction)),
                button("Try it", {f"set.{change.variable}": exact_text(change.value)}, "link"),
            ]
        )
        for change in result.changes[:5]
    ]
    goal = (
        f"{'below' if result.prediction >= result.threshold else 'up to'} {result.written[result.threshold]}"
    )
    lead = (
        f"To take it {goal}:"
        if changes
        else f"No plausible change of one value was found that takes it {goal}."
    )
    parts: list[Node] = [html.P(lead, className="finding"), html.Ul(changes, className="flips")]
    if result.nearest_row is None or result.nearest_prediction is None:
        parts.append(html.P("No real row is predicted on the other side."))
    elif name_row is not None:
        nearest = f"{name_row(result.nearest_row)}, at {result.written[result.nearest_prediction]}"
        link = action("Open it", "open", int(result.nearest_row), "link")
        parts.append(html.P([f"The nearest real row on the other side is {nearest}. ", link]))
    return [*parts, *map(small, result.caveats)]


CARD = Card(
    name="flips",
    title="What would flip it",
    place="prediction",
    depends_on=(*CASE, "threshold"),
    render=lambda results: _content(results, results.review.name_of),
    report=lambda results: _content(results, results.name_row_in_report),
    priority=Priority.LAST,
)
