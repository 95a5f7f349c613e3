"""One prediction's review as a single HTML file."""

from collections.abc import Mapping
from html import escape
from importlib.resources import files

from dash import html
from plotly.offline import get_plotlyjs

from paribus.components.static_html import to_html
from paribus.components.widgets import Node

#: Fits A4 and Letter inside their margins.
CHART_WIDTH = 680

_STYLES = ("base.css", "answer.css", "cards.css", "report.css")
_POLICY = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data: blob:"
_DRAW = f"""
for (const plot of document.querySelectorAll("[data-figure]")) {{
  const {{ data, layout }} = JSON.parse(plot.dataset.figure);
  const config = {{ displayModeBar: false, showSendToCloud: false }};
  Plotly.newPlot(plot, data, {{ ...layout, width: {CHART_WIDTH} }}, config);
}}"""


def facts(values: Mapping[str, str]) -> Node:
    pairs = [html.Div([html.Dt(name), html.Dd(value)]) for name, value in values.items()]
    return [html.Dl(pairs, className="facts")]


def document(
    title: str, context: str, note: str, headline: Node, checks: Node, cards: Mapping[str, Node]
) -> str:
    answer = [html.Div(headline, className="headline"), html.Div(checks, className="checks")]
    body = html.Main(
        [
            html.H1(title),
            html.P(context, className="reading"),
            html.Blockquote(note) if note else None,
            html.Section(answer, id="answer", className="card"),
            *(html.Section(content, id=name, className="card") for name, content in cards.items() if content),
        ]
    )
    styles = "".join(files("paribus.assets").joinpath(name).read_text("utf-8") for name in _STYLES)
    return (
        '<!doctype html><html lang="en" data-theme="light"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=760">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        f"<title>{escape(title)}</title><style>{styles}</style></head>"
        f'<body class="report">{to_html(body)}'
        f"<script>{get_plotlyjs()}</script><script>{_DRAW}</script></body></html>"
    )
