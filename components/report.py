"""A report as a single HTML file."""

from collections.abc import Mapping, Sequence
from html import escape
from importlib.resources import files
from typing import NamedTuple

from dash import html
from plotly.offline import get_plotlyjs

from paribus.components.answer import summary
from paribus.components.static_html import to_html
from paribus.components.widgets import Node

#: Fits A4 and Letter inside their margins.
CHART_WIDTH = 680

_STYLES = ("base.css", "answer.css", "cards.css", "report.css")
_POLICY = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data: blob:"
_DRAW = f"""
for (const plot of document.querySelectorAll("[data-figure]")) {{
  const {{ data, layout }} = paribus.unpack(JSON.parse(plot.dataset.figure));
  const config = {{ displayModeBar: false, showSendToCloud: false }};
  Plotly.newPlot(plot, data, {{ ...layout, width: {CHART_WIDTH} }}, config);
}}"""


class Chapter(NamedTuple):
    title: str
    #: Each card's content, by its name.
    cards: Mapping[str, Node]
    #: Ends the ids of its elements, so that they differ from another chapter's.
    key: str = ""


def _asset(name: str) -> str:
    return files("paribus.assets").joinpath(name).read_text("utf-8")


def facts(values: Mapping[str, str]) -> Node:
    pairs = [html.Div([html.Dt(name), html.Dd(value)]) for name, value in values.items()]
    return [html.Dl(pairs, className="facts")]


def answer(sentences: Node, headline: Node, checks: Node) -> Node:
    said = [html.Div(sentence, className="sentence") for sentence in sentences if sentence]
    return [summary(said), html.Div(headline, className="headline"), html.Div(checks, className="checks")]


def _chapter(chapter: Chapter) -> str:
    title = [html.H2(chapter.title, className="chapter")] if chapter.title else []
    cards = [
        html.Section(content, id=name, className="card") for name, content in chapter.cards.items() if content
    ]
    return to_html([*title, *cards], f"-{chapter.key}" if chapter.key else "")


def document(title: str, context: str, note: str, chapters: Sequence[Chapter]) -> str:
    top = [html.H1(title), html.P(context, className="reading"), html.Blockquote(note) if note else None]
    body = to_html(top) + "".join(map(_chapter, chapters))
    styles = "".join(map(_asset, _STYLES))
    return (
        '<!doctype html><html lang="en" data-theme="light"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=760">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        f"<title>{escape(title)}</title><style>{styles}</style></head>"
        f'<body class="report"><main>{body}</main>'
        f"<script>{get_plotlyjs()}</script><script>{_asset('unpack.js')}{_DRAW}</script></body></html>"
    )
