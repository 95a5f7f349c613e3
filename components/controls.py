"""Form fields, each bound to a key of the link. assets/controls.js draws them.

A whole form is one component. Dash's cost is per component, so this keeps a change of row quick, and
it lets a field keep its focus and half-typed text while an answer arrives.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias, TypedDict, Unpack

from paribus.components.view import Change
from paribus.components.widgets import Widget

Kind: TypeAlias = Literal["text", "note", "paste", "select", "switch", "range", "checklist"]


class Extras(TypedDict, total=False):
    #: Choosing this value removes the key from the link.
    default: str | None
    #: A further change to the link, made with every change of this field.
    also: Change
    error: str | None
    #: The value before the user's edit.
    was: str | None
    #: A remark under the field.
    hint: str
    #: The change made by a button that removes the field.
    remove: Change
    #: Whether the value is a typical one, which the user has yet to replace.
    typical: bool
    read_only: bool
    #: The server turns the text into a change of the link, with this one of callbacks/entries.py.
    entry: str
    #: For a note: what it is about. The browser keeps it under that, and it never enters the link.
    about: str
    #: For text.
    placeholder: str
    suggestions: Sequence[str]
    #: Pairs of a value and its label. A checklist also takes bare values.
    options: Sequence[str] | Sequence[tuple[str, str]]
    #: For a select: whether a choice made with the arrow keys waits for Enter.
    costly: bool
    #: For a select: the observation that it has led to, for a link that names none.
    leads_to: Change
    #: For a checklist: whether its label is visible.
    titled: bool
    #: For a switch: its value when on, if that is not "1".
    on: str
    #: A range's ends. `max` also limits a note's characters and a checklist's ticks.
    min: int
    max: int


class Control(Extras):
    kind: Kind
    key: str
    label: str
    value: str | Sequence[str]


@dataclass(frozen=True)
class Controls(Widget):
    """A form. Its element's id is `name` plus "-controls"."""

    name: str
    items: Sequence[Control]
    #: The placeholder of a box that searches the fields; None for no box.
    search: str | None = None


def control(
    kind: Kind, key: str, label: str, value: str | Sequence[str], **extras: Unpack[Extras]
) -> Control:
    return {"kind": kind, "key": key, "label": label, "value": value, **extras}


def select(
    key: str, label: str, value: str, choices: Mapping[str, str] | Iterable[str], **extras: Unpack[Extras]
) -> Control:
    """`choices` may map values to labels. Unless `default` is given, the first is the default."""
    pairs = list(choices.items() if isinstance(choices, Mapping) else ((one, one) for one in choices))
    extras = {"default": pairs[0][0], "options": pairs, **extras}
    return control("select", key, label, value, **extras)


def switch(key: str, label: str, on: bool) -> Control:
    return control("switch", key, label, "1" if on else "0", default="0")
