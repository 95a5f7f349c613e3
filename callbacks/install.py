"""Adds the page to a Dash app.

Every control changes the page's link. One callback then paints the cards that the change affects.
"""

from functools import partial
from typing import Any

import flask
from dash import ClientsideFunction, Dash, Input, Output, no_update
from werkzeug import Response

from paribus.callbacks.app_state import AppState, visitor
from paribus.callbacks.cards import CARDS
from paribus.callbacks.jobs import Jobs
from paribus.callbacks.painter import paint
from paribus.callbacks.painting import Painting, Request
from paribus.callbacks.review import Review
from paribus.callbacks.routes import add_routes
from paribus.callbacks.uploads import Uploads
from paribus.components.shell import Slot, shell
from paribus.explain_core.neighbours.metric import MAX_NARROW_VARIABLES

_CONTAINERS = [
    *(Slot(card.name, card.place, card.wide) for card in CARDS if card.place),
    Slot("own", "own", True),
]
#: The ids of all the elements that the server fills.
SLOTS = ("notice", "tabs", *(slot.name for slot in _CONTAINERS))


def install(app: Dash, review: Review | None, uploads: Uploads | None = None) -> None:
    """Give `app` the page for `review`. With `uploads`, visitors can bring tables of their own."""
    state = AppState(review, uploads)
    app.layout = shell(_CONTAINERS)
    jobs: Jobs[Painting] = Jobs()
    add_routes(app, state, jobs.progress)
    if review is not None and len(review.explainers[0].context.table.names) > MAX_NARROW_VARIABLES:
        app.server.before_request(_start_with_automatic_distance)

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
            flask.abort(400, str(error))
        painting: Painting | None
        if request.polls:
            painting = jobs.result((visitor(), request.page), request, partial(paint, state, request))
        else:
            painting = paint(state, request)
        if painting is None:
            return [{"query": request.query, "working": True}, *(no_update for _ in SLOTS)]
        return [painting.reply, *(painting.content.get(slot, no_update) for slot in SLOTS)]

    app.clientside_callback(ClientsideFunction("paribus", "receive"), Input("reply", "data"))  # type: ignore[no-untyped-call]


def _start_with_automatic_distance() -> Response | None:
    """A link without a metric means Gower, so a new visit to a wide table gets the default in its link."""
    is_new_visit = flask.request.path == "/" and not flask.request.query_string
    return flask.redirect("?metric=auto") if is_new_visit else None
