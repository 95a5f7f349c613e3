"""The page's request and the answer to it. assets/link.js is the other end."""

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from paribus.components.widgets import Node, as_data


@dataclass(frozen=True)
class Request:
    query: str
    width: int
    #: A random name of the browser tab.
    page: str
    #: The fingerprint of what each slot shows now.
    painted: Mapping[str, str]
    #: Whether the client will ask again if it is told that the work is not done. The page does.
    polls: bool = False

    @classmethod
    def checked(cls, data: Any) -> Self:
        kinds = {"query": str, "width": int, "page": str, "painted": dict}
        if not isinstance(data, dict) or not all(
            isinstance(data.get(name), kind) for name, kind in kinds.items()
        ):
            raise TypeError(f"A request for the page needs {', '.join(kinds)}.")
        width = min(max(data["width"], 280), 4000)
        return cls(data["query"], width, data["page"][:64], data["painted"], data.get("polls") is True)


@dataclass
class Painting:
    """The answer to one request. The page asks again until it holds every fingerprint that is `wanted`."""

    request: Request
    content: dict[str, Node] = field(default_factory=dict)
    wanted: dict[str, str] = field(default_factory=dict)
    sent: dict[str, str] = field(default_factory=dict)
    #: The cards that were sent with an error which a second try might not have.
    failed: list[str] = field(default_factory=list)
    #: How the page as a whole should look.
    state: dict[str, Any] = field(default_factory=dict)
    #: A plan for `Lookahead`.
    upcoming: Iterator[float] | None = None

    @property
    def reply(self) -> dict[str, Any]:
        return {
            "query": self.request.query,
            "wanted": self.wanted,
            "sent": self.sent,
            "failed": self.failed,
        } | self.state

    def is_due(self, slot: str) -> bool:
        return self.request.painted.get(slot) != self.wanted[slot]

    def add_frame(self, slot: str, content: Node) -> None:
        """Fill a slot that is no card. It is cheap to make, so its content serves as its fingerprint."""
        data = as_data(content)
        self.wanted[slot] = fingerprint(data)
        if self.is_due(slot):
            self.content[slot], self.sent[slot] = data, self.wanted[slot]


def fingerprint(value: object) -> str:
    return hashlib.blake2s(repr(value).encode(errors="replace"), digest_size=8).hexdigest()
