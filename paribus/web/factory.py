"""Build the Dash app."""

import mimetypes
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dash import Dash
from flask import Flask
from werkzeug.middleware.dispatcher import DispatcherMiddleware

from paribus import assets
from paribus.callbacks.install import install
from paribus.callbacks.review import Review
from paribus.explain_core.explainer import Explainer
from paribus.web.access import guard
from paribus.web.compression import compress_responses
from paribus.web.index_page import ParibusDash
from paribus.web.refusals import refuse_bad_requests
from paribus.web.settings import Settings

if TYPE_CHECKING:
    from paribus.callbacks.uploads import Uploads


def create_app(
    *explainers: Explainer | Review,
    token: str | None = None,
    trusted_hosts: str | Iterable[str] | None = None,
    prefix: str | None = None,
) -> Dash:
    """The dashboard as a Dash app. Its `.server` is a WSGI application, for gunicorn and the like.

    Without a token it answers this machine only.

    Parameters
    ----------
    *explainers : Explainer or Review
        One or more explainers with the same reference rows, or one review. The first is the champion.
    token : str, optional
        What every visitor must present, at least 16 characters long. PARIBUS_TOKEN by default.
    trusted_hosts : str or list of str, optional
        The only host names that visitors may use. PARIBUS_TRUSTED_HOSTS by default.
    prefix : str, optional
        The path that a proxy serves the page under. PARIBUS_PREFIX by default.

    Returns
    -------
    dash.Dash
        The app, which is not yet running.

    Examples
    --------
    >>> import pandas as pd, paribus
    >>> flats = pd.DataFrame({"rooms": [1, 2, 3], "floor": [0, 5, 1]})
    >>> ex = paribus.Explainer(lambda rows: 100 * rows["rooms"] - 10 * rows["floor"], flats)
    >>> paribus.create_app(ex).server.test_client().get("/health").status_code
    200
    """
    return build(as_review(explainers), Settings.resolve(token, trusted_hosts, prefix))


def as_review(given: tuple[Explainer | Review, ...]) -> Review:
    if len(given) == 1 and isinstance(given[0], Review):
        return given[0]
    return Review(given)  # type: ignore[arg-type]  # it refuses whatever is not an explainer


def build(review: Review | None, settings: Settings, uploads: "Uploads | None" = None) -> Dash:
    # Windows' registry may give these other types, and browsers then refuse the files.
    for extension, kind in {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}.items():
        mimetypes.add_type(kind, extension)
    server: Any = Flask(__name__, static_folder=None)
    guard(server, settings)
    compress_responses(server)
    app = ParibusDash(
        __name__,
        server=server,
        title="Paribus",
        update_title=None,
        assets_folder=str(Path(assets.__file__).parent),
        meta_tags=[{"name": "viewport", "content": "width=device-width, initial-scale=1"}],
        routes_pathname_prefix="/",
        requests_pathname_prefix=ParibusDash.RELATIVE_PREFIX if settings.frame_key else settings.prefix,
        suppress_callback_exceptions=True,
        serve_locally=True,
        use_pages=False,
        enable_mcp=False,
        shared_storage=None,
        add_log_handler=False,
    )
    refuse_bad_requests(app, uploads.MAX_BYTES if uploads else 0)
    install(app, review, uploads)
    # Some proxies pass the prefix on and some strip it. This serves both.
    if paths := {settings.prefix.strip("/"), settings.frame_key} - {"", None}:
        mounts = {f"/{path}": server.wsgi_app for path in paths}
        server.wsgi_app = DispatcherMiddleware(server.wsgi_app, mounts)
    return app
