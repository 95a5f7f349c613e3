"""Quick, plain answers to requests that are too big or malformed. Tracebacks go to the log only."""

import json
from typing import Any

from dash import Dash
from dash.exceptions import DependencyException
from flask import request
from werkzeug import Response
from werkzeug.exceptions import BadRequest, HTTPException, NotFound, UnsupportedMediaType

from paribus.explain_core.utils.errors import ParibusError

#: The largest request, other than an upload.
MAX_BYTES = 8 * 2**20


def refuse_bad_requests(app: Dash, most_upload_bytes: int) -> None:
    server = app.server
    server.config.update(MAX_CONTENT_LENGTH=max(MAX_BYTES, most_upload_bytes), PROPAGATE_EXCEPTIONS=False)
    server.register_error_handler(HTTPException, _plainly)
    server.register_error_handler(ParibusError, lambda error: _plainly(BadRequest(str(error))))
    server.register_error_handler(
        DependencyException, lambda _: _plainly(NotFound("There is no such script."))
    )

    def check() -> None:
        if request.method == "POST" and request.path == "/_dash-update-component":
            request.max_content_length = MAX_BYTES
            _check_call(_json_body(), app.callback_map)

    server.before_request(check)


def _plainly(error: HTTPException) -> Response:
    messages: dict[int | None, str] = {
        413: f"The request is over the limit of {(request.max_content_length or 0) / 2**20:,.0f} MB.",
        500: "Paribus could not answer. The server's log says why.",
    }
    response = Response(f"{messages.get(error.code, error.description)}\n", error.code, error.get_headers())
    response.mimetype = "text/plain"
    return response


def _json_body() -> Any:
    # Dash would unpack a compressed body, whose true size the limit can't see.
    if request.content_encoding or not request.is_json:
        raise UnsupportedMediaType("A callback is sent as uncompressed application/json.")
    try:
        return request.get_json()
    except (BadRequest, RecursionError):
        raise BadRequest("The request is not valid JSON.") from None


def _check_call(call: Any, callbacks: dict[str, Any]) -> None:
    """Dash trusts the shape of a call, and answers a wrong one with a server error."""
    if not isinstance(call, dict) or not isinstance(call.get("output"), str):
        raise BadRequest("A callback is a JSON object with output, outputs, inputs and state.")
    callback = callbacks.get(call["output"], {})
    if "callback" not in callback:
        raise NotFound("There is no such callback. If Paribus was updated, reload the page.")
    changed = call.get("changedPropIds", [])
    outputs, declared = call.get("outputs"), callback["output"]
    if not isinstance(declared, list):
        outputs, declared = [outputs], [declared]
    fits = {
        "fields": not {"streamDownlink", "streamCancel", "streamConnection"} & call.keys(),
        "inputs": _all_fit(call.get("inputs", []), callback["inputs"]),
        "state": _all_fit(call.get("state", []), callback["state"]),
        "outputs": callback.get("no_output") or _all_fit(outputs, [one.to_dict() for one in declared]),
        "changedPropIds": isinstance(changed, list) and all(isinstance(one, str) for one in changed),
    }
    if wrong := [name for name, fit in fits.items() if not fit]:
        raise BadRequest(f"The request's {' and '.join(wrong)} don't match the callback.")


def _all_fit(given: Any, declared: list[dict[str, str]]) -> bool:
    return isinstance(given, list) and len(given) == len(declared) and all(map(_fits, given, declared))


def _fits(given: Any, declared: dict[str, str]) -> bool:
    """Whether this names the declared property: of one component, or of all that match a pattern."""
    name = declared["id"]
    pattern = json.loads(name) if name.startswith("{") else None
    many = pattern is not None and any(part in (["ALL"], ["ALLSMALLER"]) for part in pattern.values())
    return many == isinstance(given, list) and all(
        isinstance(one, dict)
        and str(one.get("property")).partition("@")[0] == declared["property"].partition("@")[0]
        and (one.get("id") == name if pattern is None else _matches(one.get("id"), pattern))
        for one in (given if many else [given])
    )


def _matches(name: Any, pattern: dict[str, Any]) -> bool:
    return (
        isinstance(name, dict)
        and name.keys() == pattern.keys()
        and all(
            isinstance(name[key], str | int | float) if isinstance(part, list) else name[key] == part
            for key, part in pattern.items()
        )
    )
