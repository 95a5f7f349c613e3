"""Who is answered: this machine alone, or whoever holds the token."""

import hashlib
import hmac
from ipaddress import IPv6Address, ip_address
from urllib.parse import quote, urlencode

from flask import Flask, request
from werkzeug import Response
from werkzeug.exceptions import BadRequest, Forbidden, Unauthorized
from werkzeug.utils import redirect

from paribus.web.settings import LOCAL_HOSTS, Settings, host_name
from paribus.web.token_page import token_page

_PROXY_HEADERS = ("Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Real-IP")
_TO_SHARE = "To share this dashboard, start it with PARIBUS_TOKEN set."
# Dash and Plotly write inline scripts and styles. What matters here is that no other address is allowed.
_CONTENT_POLICY = (
    "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; "
    "object-src 'none'; base-uri 'self'; form-action 'self'"
)
_LOCAL_FRAMES = "; frame-ancestors 'self' http://localhost:* http://127.0.0.1:*"


def guard(server: Flask, settings: Settings) -> None:
    """Call this before anything else is added, so that it sees every request first."""

    def is_in_frame() -> bool:
        return settings.frame_key is not None and _matches(request.script_root[1:], settings.frame_key)

    @server.before_request
    def admit() -> Response | None:
        if request.path == "/health":
            return Response("ok\n")
        if (settings.trusted_hosts or not settings.token) and not _is_trusted(settings.trusted_hosts):
            advice = "Add it to PARIBUS_TRUSTED_HOSTS." if settings.token else _TO_SHARE
            raise BadRequest(f"This host name is not trusted. {advice}")
        site = request.headers.get("Sec-Fetch-Site")
        if request.method not in ("GET", "HEAD") and site in ("cross-site", "same-site"):
            raise Forbidden("Other sites may not post to this dashboard.")
        if is_in_frame():
            return None
        if settings.token:
            return _check_token(settings.token, settings.prefix)
        # A client can send any host name that it likes, so the name alone proves nothing.
        if not _is_loopback(request.remote_addr) or any(name in request.headers for name in _PROXY_HEADERS):
            raise Forbidden(f"Only this machine is answered. {_TO_SHARE}")
        return None

    @server.after_request
    def protect(response: Response) -> Response:
        # Notebook front ends have unpredictable origins, so any page that knows the key may embed this one.
        frames = "" if is_in_frame() else _LOCAL_FRAMES
        response.headers["Content-Security-Policy"] = _CONTENT_POLICY + frames
        response.headers["Referrer-Policy"] = "no-referrer"
        response.headers["X-Content-Type-Options"] = "nosniff"
        response.headers.setdefault("Cache-Control", "no-store")
        return response


def _is_trusted(hosts: tuple[str, ...]) -> bool:
    # Flask's TRUSTED_HOSTS can't hold an IPv6 address.
    name = host_name(request.host)
    return name in (*LOCAL_HOSTS, *hosts) or name.endswith(tuple(host for host in hosts if host[0] == "."))


def _is_loopback(peer: str | None) -> bool:
    try:
        address = ip_address(peer or "")
    except ValueError:
        return False
    return ((address.ipv4_mapped if isinstance(address, IPv6Address) else None) or address).is_loopback


def _check_token(token: str, prefix: str) -> Response | None:
    # Cookies ignore ports. With one name, two dashboards on a host would lock each other out.
    cookie = f"paribus-{hashlib.sha256(token.encode()).hexdigest()[:8]}"
    offered = _offered_token()
    bearer = request.headers.get("Authorization", "").removeprefix("Bearer ")
    if not any(_matches(given, token) for given in (offered or "", request.cookies.get(cookie, ""), bearer)):
        if "text/html" in request.accept_mimetypes.values() and request.path == "/":
            return token_page(was_wrong=offered is not None)
        raise Unauthorized(
            "This dashboard needs its token. Reload the page to enter it, or send it as a bearer token."
        )
    if offered is None or (request.method != "GET" and request.path != "/"):
        return None
    rest = urlencode([pair for pair in request.args.items(multi=True) if pair[0] != "token"])
    response = redirect(prefix + quote(request.path.lstrip("/")) + (f"?{rest}" if rest else ""))
    secure = request.is_secure or request.headers.get("X-Forwarded-Proto") == "https"
    response.set_cookie(cookie, token, path=prefix, httponly=True, samesite="Lax", secure=secure)
    return response


def _offered_token() -> str | None:
    """The token from the token page's form, or else from the address."""
    if request.method == "POST" and request.path == "/":
        request.max_content_length = 2**20
        return request.form.get("token", "").strip()
    # A plus sign that is pasted into an address arrives as a space.
    return request.args["token"].replace(" ", "+") if "token" in request.args else None


def _matches(given: str, token: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), token.encode())
