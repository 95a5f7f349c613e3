"""Adds the page to a Dash app.

Every control changes the page's link. One callback then paints the sections that the change affects.
"""

from typing import Any

from dash import ClientsideFunction, Dash, Input, Output, no_update
from flask import abort

from paribus.callbacks.app_state import AppState
from paribus.callbacks.painter import Request, paint
from paribus.callbacks.review import Review
from paribus.callbacks.routes import add_routes
from paribus.callbacks.sections import SLOTS
from paribus.callbacks.uploads import Uploads
from paribus.components.shell import shell


def install(app: Dash, review: Review | None, uploads: Uploads | None = None) -> None:
    """Give `app` the page for `review`. With `uploads`, visitors can bring tables of their own."""
    site = AppState(review, uploads)
    app.layout = shell()
    add_routes(app, site)

    # One callback for everything, because Dash drops a reply once the same callback is asked again.
    @app.callback(
        Output("reply", "data"),
        *(Output(slot, "children") for slot in SLOTS),
        Input("request", "data"),
        prevent_initial_call=True,
    )
    def answer(data: Any) -> list[Any]:
        try:
            request = Request.checked(data)
        except TypeError as error:
            abort(400, str(error))
        with site.reporting_progress(request.page):
            reply, content = paint(site, request)
        return [reply, *(content.get(slot, no_update) for slot in SLOTS)]

    app.clientside_callback(ClientsideFunction("paribus", "receive"), Input("reply", "data"))  # type: ignore[no-untyped-call]
