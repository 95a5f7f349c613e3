"""The HTML that loads the page."""

import re
from typing import Any

from dash import Dash

_PLOTLY = "_dash-component-suites/plotly/package_data/plotly.min.js"


class ParibusDash(Dash):
    #: Dash needs an absolute prefix. In a notebook this stands in for it, since the proxy's path is unknown.
    RELATIVE_PREFIX = "/paribus-relative-prefix/"

    def interpolate_index(self, **parts: Any) -> str:  # type: ignore[override]
        # plotly.js loads while the server works on the first answer.
        parts["css"] += f'\n<script async src="{self.config.requests_pathname_prefix}{_PLOTLY}"></script>'
        page: str = super().interpolate_index(**parts)  # type: ignore[no-untyped-call]
        page = page.replace("<html>", '<html lang="en">')
        # The prefix also stands in JSON, where Dash escapes its slashes.
        return re.sub(rf"(/|\\u002f){self.RELATIVE_PREFIX.strip('/')}", ".", page)
