"""The fixed frame of the page, with an empty slot for each card."""

from collections.abc import Sequence
from typing import NamedTuple

from dash import dcc, html

from paribus.components.answer import summary
from paribus.components.view import TABS
from paribus.components.widgets import Node, action, attributes, group

#: The places outside the tabs, and the CSS class of a slot in each.
AREAS = {
    "header": "context",
    "popover": "popover",
    "sidebar": "card",
    "summary": "sentence",
    "headline": "",
    "verdict": "checks",
    "footer": "notes",
}


class Slot(NamedTuple):
    name: str
    #: A key of `AREAS` or of `TABS`.
    place: str
    wide: bool


def shell(slots: Sequence[Slot]) -> Node:
    def at(place: str) -> list[Node]:
        return [_container(slot) for slot in slots if slot.place == place]

    header = html.Header(
        [
            html.H1("Paribus"),
            *at("header"),
            html.Div(id="status", role="status"),
            action("Copy link", "copy", True, "quiet"),
            html.Details([html.Summary("Report"), *at("popover")], id="report"),
            action("Theme", "theme", True, "quiet"),
        ],
        disable_n_clicks=True,
    )
    answer = html.Section(
        [summary(at("summary")), group(at("headline"), "headline"), *at("verdict")],
        id="answer",
        className="card",
        disable_n_clicks=True,
        **attributes(aria_label="The prediction, and whether it can be trusted"),
    )
    tabs = [
        html.Div(at(tab), className="view", disable_n_clicks=True, **attributes(data_tab=tab)) for tab in TABS
    ]
    sidebar = html.Aside(at("sidebar"), disable_n_clicks=True, **attributes(aria_label="Controls"))
    main = html.Main(
        [
            html.Div(id="notice", role="alert"),
            answer,
            html.Nav(id="tabs", disable_n_clicks=True, **attributes(aria_label="Views")),
            *tabs,
            *at("footer"),
        ],
        disable_n_clicks=True,
    )
    skip = html.A("Skip to the answer", href="#prediction", className="skip")
    page = html.Div([sidebar, main], id="page", disable_n_clicks=True)
    return html.Div(
        [skip, header, page, dcc.Store(id="request"), dcc.Store(id="reply")], disable_n_clicks=True
    )


def _container(slot: Slot) -> Node:
    style = AREAS.get(slot.place, "card wide" if slot.wide else "card")
    return html.Div(id=slot.name, className=style, disable_n_clicks=True, tabIndex=-1)
