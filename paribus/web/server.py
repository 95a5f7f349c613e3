"""Serve the dashboard with waitress: in the foreground, or behind a notebook's cell."""

import errno
import logging
import socket
import sys
import webbrowser
from collections.abc import Iterable
from threading import Thread
from typing import Any
from urllib.parse import urlencode

from dash import Dash
from waitress import wasyncore
from waitress.server import create_server

from paribus.callbacks.review import Review
from paribus.explain_core.explainer import Explainer
from paribus.explain_core.utils.errors import ParibusError
from paribus.explain_core.utils.limits import whole_number
from paribus.explain_core.utils.notebook import display, in_notebook
from paribus.web.factory import as_review, build
from paribus.web.notebook import NotebookFrame
from paribus.web.settings import DEFAULT_HOST, DEFAULT_PORT, Settings

_THREADS = 8


def dashboard(
    *explainers: Explainer | Review,
    host: str = DEFAULT_HOST,
    port: int | None = None,
    browser: bool = True,
    token: str | None = None,
    trusted_hosts: str | Iterable[str] | None = None,
    prefix: str | None = None,
    height: int = 900,
) -> "Server | None":
    """Serve the dashboard until Ctrl-C. In a notebook, show it inline and return its running server.

    Parameters
    ----------
    *explainers : Explainer or Review
        One or more explainers with the same reference rows, or one review. The first is the champion.
    host : str, default "127.0.0.1"
        The address to listen on. Any but this machine's own needs a token, which is made up if none is set.
    port : int, optional
        8050 by default, or a free one in a notebook. 0 picks a free one anywhere.
    browser : bool, default True
        Whether to open a browser, outside a notebook.
    token : str, optional
        What every visitor must present, at least 16 characters long. PARIBUS_TOKEN by default.
    trusted_hosts : str or list of str, optional
        The only host names that visitors may use. PARIBUS_TRUSTED_HOSTS by default.
    prefix : str, optional
        The path that a proxy serves the page under. PARIBUS_PREFIX by default.
    height : int, default 900
        The height of the page in a notebook, in pixels.

    Returns
    -------
    Server or None
        In a notebook, the running server, with its `url` and `stop()`.

    Examples
    --------
    >>> import pandas as pd, paribus
    >>> flats = pd.DataFrame({"rooms": [1, 2, 3], "floor": [0, 5, 1]})
    >>> ex = paribus.Explainer(lambda rows: 100 * rows["rooms"] - 10 * rows["floor"], flats)
    >>> paribus.dashboard(ex, port=0, browser=False)  # doctest: +ELLIPSIS
    Paribus is at http://127.0.0.1:.../
    """
    settings = Settings.resolve(token, trusted_hosts, prefix, host)
    inline = in_notebook()
    if inline:
        settings = settings.for_notebook()
    height = whole_number("The height", height, 1, 100_000)
    app = build(as_review(explainers), settings)
    server = Server(app, settings, listen(host, 0 if inline and port is None else port))
    if settings.frame_key is None:
        server.run(browser=browser)
        return None
    server.start()
    display(NotebookFrame(server.origin, settings.frame_key, height))
    return server


def listen(host: str, port: int | None) -> socket.socket:
    """A listening socket. Connections to it wait until a `Server` answers them."""
    port = whole_number("The port", DEFAULT_PORT if port is None else port, 0, 65535)
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise ParibusError(
                f"Port {port} is taken, perhaps by another Paribus. Choose another, or 0 for any free one."
            ) from None
        raise ParibusError(f"Can't listen on {host!r}, port {port}: {error.strerror}.") from None


class Server:
    def __init__(self, app: Dash, settings: Settings, listener: socket.socket) -> None:
        host, port = listener.getsockname()[:2]
        name = {"0.0.0.0": DEFAULT_HOST, "::": "[::1]"}.get(host, f"[{host}]" if ":" in host else host)
        self.origin = f"http://{name}:{port}"
        #: The dashboard's address, and the same with its token, if it has one.
        self.url = self.origin + settings.prefix
        self.link = self.url + (f"?{urlencode({'token': settings.token})}" if settings.token else "")
        if settings.frame_key and settings.token_is_new:
            self.url = self.link = f"{self.origin}/{settings.frame_key}/"
        self._settings = settings
        self._channels: dict[int, Any] = {}
        # A page load asks for more scripts at once than there are threads, which is nothing to warn of.
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        self._waitress: Any = create_server(
            app.server,
            map=self._channels,
            sockets=[listener],
            threads=_THREADS,
            max_request_body_size=app.server.config["MAX_CONTENT_LENGTH"] + 1,
            # Keeps plotly.js and reports in memory rather than in temporary files.
            outbuf_overflow=16 * 2**20,
            # They are only ever read to be stricter: to refuse, or to mark the cookie as secure.
            clear_untrusted_proxy_headers=False,
        )
        self._thread = Thread(target=self._waitress.run, daemon=True)

    def __repr__(self) -> str:
        return f"<Paribus at {self.url}>"

    def run(self, *, browser: bool) -> None:
        """Serve until Ctrl-C."""
        # A token that the user set stays out of the logs.
        print(f"Paribus is at {self.link if self._settings.token_is_new else self.url}", flush=True)
        print("Press Ctrl-C to stop.", file=sys.stderr)
        if browser:
            # Some browsers don't return until they are closed.
            Thread(target=webbrowser.open, args=[self.link], daemon=True).start()
        try:
            self._waitress.run()
        finally:
            wasyncore.close_all(self._channels)

    def start(self) -> None:
        """Serve in the background."""
        self._thread.start()

    def stop(self) -> None:
        """Stop serving in the background, and free the port."""
        if self._thread.is_alive():
            self._waitress.task_dispatcher.shutdown()
            # Sockets may only be closed by the thread that polls them.
            self._waitress.trigger.pull_trigger(lambda: wasyncore.close_all(self._channels))
            self._thread.join()
