"""The card that picks an observation and edits its values."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from paribus.components.controls import Control, Controls, Extras, control, select
from paribus.components.view import FRESH_CASE, MAX_PINS, ORDERS, Case, Pin
from paribus.components.widgets import Node, action, button, group, name_of, small
from paribus.explain_core.data.columns import CategoryColumn, Column
from paribus.explain_core.models.amounts import digits_for
from paribus.explain_core.utils.formatting import MISSING, count, exact_text, value_text

_MAX_OPTIONS = 100
_SEARCH_FROM = 13


class NearbyRows(NamedTuple):
    #: A few rows each way in the chosen order, so that quick clicks need not wait for an answer.
    rows: list[int]
    #: The places in that order of the first of them and of the observation, which has -1 if it is not there.
    start: int
    place: int
    total: int


def picker(
    shown: str, hint: str, error: str | None, steps: NearbyRows, order: str, orders: Sequence[str]
) -> list[Node]:
    """A search box, and buttons that step to the rows before and after in the chosen order."""
    find = control("text", "find", "Find a row", shown, entry="find", placeholder=hint, error=error)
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
    if order != "file" and steps.place == 0:
        # Another model or filter has another first row, to which the edits must not pass.
        choice["leads_to"] = {"row": steps.rows[0]}
    return [
        group([Controls("find", [find]), *arrows], "find"),
        Controls("order", [choice] if len(orders) > 1 else []),
    ]


def examples(names: Sequence[str], current: str | None, is_new: bool) -> Node:
    chips = [
        button(name, FRESH_CASE | {"example": name}, "chip", aria_pressed=str(name == current).lower())
        for name in names
    ]
    return group([*chips, action("New case", "new", True, "chip", aria_pressed=str(is_new).lower())], "chips")


def paste_box(typical: int) -> Node:
    """`typical` counts the values that the user has not given."""
    how = "Cells or CSV, with or without a header, or JSON"
    box = control("paste", "paste", "Paste it, or type its values below", "", entry="paste", placeholder=how)
    state = (
        f"Typical so far, in italics: {count(typical, 'value')}." if typical else "All values are your own."
    )
    return group([Controls("paste", [box]), small(state)])


def edit_field(column: Column, original: Any, value: str, edited: bool, error: str | None) -> Control:
    """One value of the observation, to try another in its place."""
    was = value_text(original, digits_for(column)) if edited else None
    return _field(
        column, "set", original, value, {"default": exact_text(original), "was": was, "error": error}
    )


def new_field(column: Column, original: Any, value: str, typical: bool, error: str | None) -> Control:
    """One value of a new case. Changing it is no edit, as there is nothing to compare it with."""
    return _field(column, "new", original, value, {"default": None, "typical": typical, "error": error})


def derived_field(name: str, label: str, value: Any, formula: str) -> Control:
    return control(
        "text",
        f"derived.{name}",
        label,
        value_text(value, 10),
        read_only=True,
        hint=formula.removeprefix(f"{name} "),
    )


def _field(column: Column, prefix: str, original: Any, value: str, state: Extras) -> Control:
    key, name, before = f"{prefix}.{column.name}", name_of(column), exact_text(original)
    state["placeholder"] = MISSING
    if not isinstance(column, CategoryColumn):
        return control("text", key, name, value, **state)
    frequent = np.sort(column.commonest(_MAX_OPTIONS))
    levels = [exact_text(level) for level in column.levels[frequent]]
    if len(column.levels) > _MAX_OPTIONS:
        state["suggestions"] = levels
        return control("text", key, name, value, **state)
    options = [*levels, before, value, *([""] if column.has_missing else [])]
    blank = "(empty)" if "" in levels else MISSING
    return select(key, name, value, {option: option or blank for option in options}, **state)


def values(fields: Sequence[Control]) -> Node:
    search = f"Search {len(fields):,} values" if len(fields) >= _SEARCH_FROM else None
    return Controls("values", fields, search)


def actions(shown: Case) -> Node:
    """Reset and pin. Neither is disabled, since a click may follow an edit that the server has yet to see."""
    named = {"row": shown.row} if shown.example is None else {"example": shown.example}
    pin = action("Pin to compare", "pin", {"unnamed": named, "most": MAX_PINS})
    return group([button("Reset edits", {"set.*": False}), pin], "actions")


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
