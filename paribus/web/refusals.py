"""Quick, plain answers to requests that are too big or malformed. Tracebacks go to the log only."""

from dash import Dash
from dash.exceptions import DependencyException
from flask import request
from werkzeug import Response
from werkzeug.exceptions import BadRequest, HTTPException, NotFound, UnsupportedMediaType

from paribus.explain_core.utils.errors import ParibusError

#: The largest request, other than an upload.
MAX_BYTES = 8 * 2**20


def refuse_bad_requests(app: Dash, max_upload_bytes: int) -> None:
    server = app.server
    server.config.update(MAX_CONTENT_LENGTH=max(MAX_BYTES, max_upload_bytes), PROPAGATE_EXCEPTIONS=False)
    server.register_error_handler(HTTPException, _as_text)
    server.register_error_handler(ParibusError, lambda error: _as_text(BadRequest(str(error))))
    server.register_error_handler(
        DependencyException, lambda _: _as_text(NotFound("There is no such script."))
    )

    def check() -> None:
        if request.method == "POST" and request.path == "/_dash-update-component":
            request.max_content_length = MAX_BYTES
            if _requested_callback() not in app.callback_map:
                raise NotFound("There is no such callback. If Paribus was updated, reload the page.")

    server.before_request(check)


def _as_text(error: HTTPException) -> Response:
    messages: dict[int | None, str] = {
        413: f"The request is over the limit of {(request.max_content_length or 0) / 2**20:,.0f} MB.",
        500: "Paribus could not answer. The server's log says why.",
    }
    response = Response(f"{messages.get(error.code, error.description)}\n", error.code, error.get_headers())
    response.mimetype = "text/plain"
    return response


def _requested_callback() -> str:
    """Its name. The rest of the body is for Dash to read."""
    # Dash would unpack a compressed body to a size above our limit.
    if request.content_encoding or not request.is_json:
        raise UnsupportedMediaType("A callback is sent as uncompressed application/json.")
    try:
        call = request.get_json()
    except (BadRequest, RecursionError):
        call = None
    if not isinstance(call, dict) or not isinstance(name := call.get("output"), str):
        raise BadRequest("The request is not a JSON object that names a callback.")
    return name
