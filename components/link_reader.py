"""Typed values from the query string of a link."""

from collections.abc import Sequence
from typing import TypeAlias
from urllib.parse import parse_qsl

from paribus.explain_core.utils.errors import listing

Pairs: TypeAlias = tuple[tuple[str, str], ...]


class LinkReader:
    """Reads typed values from a query string, and collects what it had to refuse."""

    def __init__(self, query: str) -> None:
        self._pairs = parse_qsl(query.removeprefix("?"), keep_blank_values=True)
        self._last = dict(self._pairs)
        self.problems: list[str] = []

    def text(self, key: str) -> str | None:
        return self._last.get(key)

    def texts(self, key: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(value for name, value in self._pairs if name == key))

    def under(self, prefix: str) -> Pairs:
        return tuple(
            (key.removeprefix(prefix), text) for key, text in self._last.items() if key.startswith(prefix)
        )

    def flag(self, key: str) -> bool:
        return self.choice(key, ["0", "1"]) == "1"

    def choice(self, key: str, options: Sequence[str]) -> str:
        """The first option is the default."""
        value = self._last.get(key, options[0])
        if value in options:
            return value
        self._refuse(key, "one of " + listing(option for option in options if option))
        return options[0]

    def whole(self, key: str, default: int, minimum: int, maximum: int) -> int:
        value = self._last.get(key, str(default)).strip()
        if value.isdecimal() and len(value) < 12 and minimum <= int(value) <= maximum:
            return int(value)
        self._refuse(key, f"a whole number from {minimum:,} to {maximum:,}")
        return default

    def allowed(self, amount: int, maximum: int, what: str) -> int:
        if amount > maximum:
            self.problems.append(
                f"The page shows at most {maximum} {what}, so the last {amount - maximum} were left out."
            )
        return maximum

    def _refuse(self, key: str, valid: str) -> None:
        self.problems.append(f"{key} must be {valid}, not {self._last[key][:40]!r}. The default is shown.")
