"""Compresses what is sent, and lets browsers keep scripts and styles."""

from flask import Flask, Request, Response, request
from flask_compress import Compress

from paribus.explain_core.utils.caching import Cache

_STATIC = ("/_dash-component-suites/", "/assets/")
_YEAR = 365 * 24 * 3600


class _StaticFiles:
    """Flask-Compress's cache. It keeps static files only, since other answers differ at one address."""

    def __init__(self) -> None:
        self._files: Cache[bytes] = Cache(64)

    @staticmethod
    def key(request: Request) -> str:
        return request.full_path if request.path.startswith(_STATIC) else ""

    def get(self, key: str) -> bytes | None:
        return self._files.find(key)

    def set(self, key: str, value: bytes) -> None:
        if "/" in key:
            self._files.get(key, lambda: value)


def compress_responses(server: Flask) -> None:
    server.config.update(
        COMPRESS_REGISTER=False,
        COMPRESS_CACHE_BACKEND=_StaticFiles,
        COMPRESS_CACHE_KEY=_StaticFiles.key,
        COMPRESS_MIMETYPES=[
            "application/json",
            *(f"text/{kind}" for kind in ("css", "csv", "html", "javascript")),
        ],
    )
    compressor = Compress(server)

    @server.after_request
    def compress(response: Response) -> Response:
        if request.path.startswith(_STATIC) and response.status_code in (200, 304):
            # Dash puts a file's version in its path or in "m". Without one, browsers ask if it has changed.
            is_versioned = response.cache_control.max_age or "m" in request.args
            lifetime = f"max-age={_YEAR}, immutable" if is_versioned else "no-cache"
            response.headers["Cache-Control"] = f"private, {lifetime}"
        if response.status_code != 200:
            return response
        # A streamed file would be compressed again for each request.
        response.direct_passthrough = False
        response.make_sequence()
        response.close()
        compressed: Response = compressor.after_request(response)
        return compressed
