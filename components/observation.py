"""The card that picks an observation and edits its values."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from dash import html

from paribus.components.controls import Control, Controls, Extras, control, select
from paribus.components.view import FRESH_CASE, ORDERS, Case, Pin
from paribus.components.widgets import Node, action, button, group
from paribus.explain_core.data.columns import CategoryColumn, Column
from paribus.explain_core.models.amounts import digits_for
from paribus.explain_core.utils.formatting import MISSING, count, exact_text, value_text

_MAX_OPTIONS = 100
_SEARCH_FROM = 13


class Steps(NamedTuple):
    #: A few rows each way in the chosen order, so that quick clicks need not wait for an answer.
    rows: list[int]
    #: The places in that order of the first of them and of the observation, which has -1 if it is not there.
    start: int
    place: int
    total: int


def picker(
    shown: str, hint: str, error: str | None, steps: Steps, order: str, orders: Sequence[str]
) -> list[Node]:
    """A search box, and buttons that step to the rows before and after in the chosen order."""
    find = control("text", "find", "Find a row", shown, also=FRESH_CASE, placeholder=hint, error=error)
    around = {"rows": steps.rows, "at": steps.place - steps.start}
    arrows = [
        action(
            mark, "step", around | {"by": by} if 0 <= steps.place + by < steps.total else None, "step", label
        )
        for mark, by, label in (("‹", -1, "Previous row"), ("›", 1, "Next row"))
    ]
    choice = select("order", "Step through", order, {key: ORDERS[key] for key in orders}, also=FRESH_CASE)
    if order != "file":
        among = f"{steps.place + 1:,} of" if steps.place >= 0 else "not among the"
        choice["hint"] = f"{among} {count(steps.total, 'row')}"
    return [
        group([Controls("find", [find]), *arrows], "find"),
        Controls("order", [choice] if len(orders) > 1 else []),
    ]


def examples(names: Sequence[str], current: str | None) -> Node:
    chips = [
        button(name, FRESH_CASE | {"example": name}, "chip", aria_pressed=str(name == current).lower())
        for name in names
    ]
    return group(chips, "chips")


def field(column: Column, original: Any, typed: str | None, edited: bool, error: str | None) -> Control:
    """One value of the observation. `typed` is what the link says it was changed to."""
    key, name, before = f"set.{column.name}", str(column.name), exact_text(original)
    state: Extras = {
        "default": before,
        "was": value_text(original, digits_for(column)) if edited else None,
        "error": error,
        "placeholder": MISSING,
    }
    value = before if typed is None else typed
    if not isinstance(column, CategoryColumn):
        return control("text", key, name, value, **state)
    frequent = np.sort(column.commonest(_MAX_OPTIONS))
    levels = [exact_text(level) for level in column.levels[frequent]]
    if len(column.levels) > _MAX_OPTIONS:
        state["suggestions"] = levels
        return control("text", key, name, value, **state)
    options = [*levels, before, value, *([""] if column.has_gaps else [])]
    blank = "(empty)" if "" in levels else MISSING
    return select(key, name, value, {option: option or blank for option in options}, **state)


def values(fields: Sequence[Control]) -> Node:
    search = f"Search {len(fields):,} values" if len(fields) >= _SEARCH_FROM else None
    return Controls("values", fields, search)


def actions(has_edits: bool, pinnable: Case | None) -> Node:
    """`pinnable` is the observation as shown. The script adds any edit that is still on its way."""
    return html.Div(
        [
            button("Reset edits", {"set.*": False} if has_edits else None),
            action("Pin to compare", "pin", pinnable and pinnable.query()),
        ],
        className="actions",
        disable_n_clicks=True,
    )


def pinned(pins: Sequence[Pin], predictions: Sequence[str]) -> Node:
    """Each pin can be renamed or removed."""
    return Controls(
        "pins",
        [
            control(
                "text",
                f"name.{pin.slot}",
                f"Pinned: {predicted}",
                pin.name,
                remove={f"pin.{pin.slot}": None, f"name.{pin.slot}": None},
            )
            for pin, predicted in zip(pins, predictions, strict=True)
        ],
    )
