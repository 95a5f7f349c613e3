"""The fixed frame of the page. Each part with an id is filled by the section of that name."""

from dash import dcc, html

from paribus.components.widgets import Node, action, attributes


def _slot(name: str, style: str = "card") -> Node:
    return html.Div(id=name, className=style, disable_n_clicks=True, tabIndex=-1)


def _tab(name: str, *slots: Node) -> Node:
    return html.Div(list(slots), className="view", disable_n_clicks=True, **attributes(data_tab=name))


def shell() -> Node:
    header = html.Header(
        [
            html.H1("Paribus"),
            _slot("context", "context"),
            html.Div(id="status", role="status"),
            action("Copy link", "copy", True, "quiet"),
            html.Details([html.Summary("Report"), _slot("share", "popover")], id="report"),
            action("Theme", "theme", True, "quiet"),
        ],
        disable_n_clicks=True,
    )
    answer = html.Section(
        [
            html.Div(
                [_slot("prediction", ""), _slot("interval", ""), _slot("others", "")],
                className="headline",
                disable_n_clicks=True,
            ),
            _slot("checks", "checks"),
        ],
        id="answer",
        className="card",
        disable_n_clicks=True,
        **attributes(aria_label="The prediction, and whether it can be trusted"),
    )
    views = [
        _tab(
            "prediction",
            _slot("profiles", "card wide"),
            _slot("flips"),
            _slot("comparison"),
            _slot("fidelity"),
            _slot("bias"),
            _slot("neighbours", "card wide"),
        ),
        _tab("rows", _slot("rows", "card wide")),
        _tab("pair", _slot("pair", "card wide")),
        _tab("spots", _slot("spots", "card wide")),
        _tab("own", _slot("own", "card wide")),
    ]
    sidebar = html.Aside(
        [_slot("observation"), _slot("settings")], disable_n_clicks=True, **attributes(aria_label="Controls")
    )
    main = html.Main(
        [
            html.Div(id="notice", role="alert"),
            answer,
            html.Nav(id="tabs", disable_n_clicks=True, **attributes(aria_label="Views")),
            *views,
            _slot("notes", "notes"),
        ],
        disable_n_clicks=True,
    )
    skip = html.A("Skip to the answer", href="#prediction", className="skip")
    page = html.Div([sidebar, main], id="page", disable_n_clicks=True)
    return html.Div(
        [skip, header, page, dcc.Store(id="request"), dcc.Store(id="reply")], disable_n_clicks=True
    )
