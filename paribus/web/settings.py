"""What a deployment may set, by argument or by environment variable."""

import os
import re
import secrets
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Self

from paribus.explain_core.utils.errors import ParibusError

DEFAULT_HOST, DEFAULT_PORT = "127.0.0.1", 8050
LOCAL_HOSTS = (DEFAULT_HOST, "localhost", "::1")
_SHORTEST_TOKEN = 16


@dataclass(frozen=True)
class Settings:
    #: Without one, only this machine is answered.
    token: str | None = field(default=None, repr=False)
    token_is_new: bool = False
    #: The host names that requests may use. With a token, none stands for any.
    trusted_hosts: tuple[str, ...] = ()
    #: The path that browsers see the dashboard under, with a slash at both ends.
    prefix: str = "/"
    #: In a notebook, a secret path that admits like the token. A frame from another site can keep no cookie.
    frame_key: str | None = field(default=None, repr=False)

    def for_notebook(self) -> Self:
        """Always with a token, since others may use the kernel's machine. The user's own is never shown."""
        key = secrets.token_urlsafe(24)
        if self.token and not self.token_is_new:
            return replace(self, frame_key=key)
        return replace(self, token=key, token_is_new=True, frame_key=key)

    @classmethod
    def resolve(
        cls,
        token: str | None = None,
        trusted_hosts: str | Iterable[str] | None = None,
        prefix: str | None = None,
        host: str | None = None,
    ) -> Self:
        """Arguments win over the environment. `host` is where Paribus itself listens, if it does."""
        token = _token(os.environ.get("PARIBUS_TOKEN") if token is None else token)
        hosts = _hosts(
            os.environ.get("PARIBUS_TRUSTED_HOSTS", "") if trusted_hosts is None else trusted_hosts
        )
        path = _prefix(os.environ.get("PARIBUS_PREFIX", "") if prefix is None else prefix)
        if token or (not hosts and host in (None, *LOCAL_HOSTS)):
            return cls(token, False, hosts, path)
        if host is None:
            # Each worker would make up a token of its own.
            raise ParibusError("Other host names need a token. Set PARIBUS_TOKEN, or pass token=.")
        return cls(secrets.token_urlsafe(24), True, hosts, path)


def host_name(host: str) -> str:
    """The name in a Host header, or nothing if it is not one.

    >>> host_name("Models.test:8080"), host_name("[::1]:80"), host_name("http://x")
    ('models.test', '::1', '')
    """
    found = re.fullmatch(r"([\w.-]+|\[[\da-f:]+\])(:\d+)?", host.lower())
    return found[1].strip("[]") if found else ""


def _token(token: str | None) -> str | None:
    if token is not None and not re.fullmatch(rf"[\w.~+/=-]{{{_SHORTEST_TOKEN},}}", token, re.ASCII):
        raise ParibusError(
            f"A token needs at least {_SHORTEST_TOKEN} letters, digits or characters from ._~+/=-. "
            'Make one with: python -c "import secrets; print(secrets.token_urlsafe())"'
        )
    return token


def _hosts(given: str | Iterable[str]) -> tuple[str, ...]:
    hosts = tuple(given.replace(",", " ").split() if isinstance(given, str) else given)
    for host in hosts:
        if not host_name(host):
            raise ParibusError(f"A trusted host is a name such as models.example.org, not {host!r}.")
    return tuple(map(host_name, hosts))


def _prefix(given: str) -> str:
    parts = [part for part in given.split("/") if part]
    if not all(re.fullmatch(r"[\w~@-][\w.~@-]*", part, re.ASCII) for part in parts):
        raise ParibusError(f"The prefix is a path such as /models/churn/, not {given!r}.")
    return "/".join(["", *parts, ""])
