"""What the page fetches besides its cards: progress, downloads and uploads."""

import secrets
from collections.abc import Callable, Hashable
from functools import wraps
from urllib.parse import unquote

from dash import Dash
from flask import Response, abort, jsonify, request

from paribus.callbacks.app_state import VISITOR_COOKIE, AppState, visitor
from paribus.callbacks.cards import CARDS
from paribus.callbacks.entries import ENTRIES
from paribus.callbacks.jobs import Jobs
from paribus.callbacks.page_results import PageResults
from paribus.callbacks.report import report_html
from paribus.callbacks.saved_review import review_file_text
from paribus.callbacks.uploads import File
from paribus.components.view import parse_view
from paribus.explain_core.utils.errors import ParibusError
from paribus.explain_core.utils.spreadsheet import to_csv


def add_routes(app: Dash, state: AppState, progress_of: Callable[[Hashable], str]) -> None:
    """`progress_of` says what is being painted for a visitor and a browser tab."""
    downloads: Jobs[Response] = Jobs()

    def route(path: str, method: str = "GET") -> Callable[[Callable[..., Response]], None]:
        def add(respond: Callable[..., Response]) -> None:
            @wraps(respond)
            def refusing_clearly(**parts: str) -> Response:
                try:
                    return respond(**parts)
                except ParibusError as error:
                    return Response(str(error), 400, mimetype="text/plain")

            rule = f"{app.config.routes_pathname_prefix}_paribus/{path}"
            app.server.add_url_rule(rule, f"paribus_{respond.__name__}", refusing_clearly, methods=[method])

        return add

    @route("progress")
    def progress() -> Response:
        return Response(progress_of((visitor(), request.args.get("page", ""))), mimetype="text/plain")

    def download(name: str, kind: str, content: Callable[[PageResults], str | bytes]) -> Response:
        """A file about the link in the request's body. A client that polls gets 202 until it is ready."""
        query = request.get_data(as_text=True)

        def respond() -> Response:
            saved_as = {"Content-Disposition": f'attachment; filename="{name}"'}
            return Response(content(_results(state, query)), mimetype=kind, headers=saved_as)

        if request.headers.get("Prefer") != "respond-async":
            return respond()
        return downloads.result((visitor(), name, hash(query)), query, lambda _: respond()) or Response(
            status=202
        )

    @route("report", "POST")
    def report() -> Response:
        return download("paribus-report.html", "text/html", report_html)

    @route("review", "POST")
    def review() -> Response:
        return download("review.toml", "application/toml", review_file_text)

    @route("numbers/<name>", "POST")
    def numbers(name: str) -> Response:
        table = next((card.numbers for card in CARDS if card.name == name), None) or abort(404)
        # The byte-order mark tells Excel that the text is UTF-8.
        return download(
            f"paribus-{name}.csv", "text/csv", lambda results: to_csv(table(results)).encode("utf-8-sig")
        )

    @route("entry/<name>", "POST")
    def entry(name: str) -> Response:
        read = ENTRIES.get(name) or abort(404)
        workspace = state.workspace(parse_view(request.query_string.decode(errors="replace"))) or abort(400)
        return jsonify(read(workspace.review, request.get_data(as_text=True)))

    @route("upload", "POST")
    def upload() -> Response:
        if state.uploads is None:
            abort(403, "Uploads are off on this server.")
        # Another site's form can't send this header, so it can't upload in a visitor's name.
        name = request.headers.get("X-File-Name") or abort(400, "The file needs a name.")
        owner = visitor() or secrets.token_urlsafe(24)
        response = jsonify(state.uploads.add(owner, File(unquote(name)[-200:], request.get_data())))
        response.set_cookie(VISITOR_COOKIE, owner, httponly=True, samesite="Lax")
        return response


def _results(state: AppState, query: str) -> PageResults:
    """Refuses a link with an entry that can't be used, since its result would be stale."""
    view = parse_view(query)
    workspace = state.workspace(view)
    if workspace is None:
        raise ParibusError("There is nothing to download yet: choose a table and its target first.")
    results = PageResults(workspace, view)
    for problem in results.selection.errors.values():
        raise ParibusError(problem)
    return results
