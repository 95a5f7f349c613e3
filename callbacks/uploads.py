"""Tables that visitors drop on the page. Each is known only to the browser that sent it."""

import io
import re
import secrets
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from paribus.callbacks.review import Review
from paribus.callbacks.workspace import Workspace
from paribus.components.view import View
from paribus.explain_core.utils.caching import Cache
from paribus.explain_core.utils.errors import ParibusError


@dataclass(frozen=True)
class File:
    """An upload. What is made from it is kept with it, so that no other upload can push that out."""

    name: str
    content: bytes
    #: Two of each, so that Back after a new target or reading option needs no refit.
    tables: Cache[pd.DataFrame] = field(default_factory=lambda: Cache(2))
    workspaces: Cache[Workspace] = field(default_factory=lambda: Cache(2))


class Uploads:
    """`read(file, name, **options)` gives a table; `review(table, target, id_column, title)` fits models."""

    MAX_BYTES = 50 * 2**20

    def __init__(self, read: Callable[..., pd.DataFrame], review: Callable[..., Review]) -> None:
        self._read = read
        self._review = review
        self._files: Cache[File] = Cache(8)

    def add(self, visitor: str, file: File) -> str:
        """Keep a file, and give the key that the visitor's link will hold."""
        key = secrets.token_urlsafe(9)
        self._files.get((visitor, key), lambda: file)
        return key

    def file(self, visitor: str, view: View) -> File:
        found = self._files.find((visitor, view.upload))
        if found is None:
            raise ParibusError(
                "This link is about an uploaded table, which only the browser that sent it can open, "
                "and only while the server holds it. Drop the file here again."
            )
        return found

    def table(self, visitor: str, view: View) -> pd.DataFrame:
        file, options = self.file(visitor, view), _options(view)
        key = tuple(options.items())
        return file.tables.get(key, lambda: self._read(io.BytesIO(file.content), file.name, **options))

    def workspace(self, visitor: str, view: View) -> Workspace:
        file = self.file(visitor, view)

        def fit() -> Workspace:
            review = self._review(self.table(visitor, view), view.target, view.id_column, file.name)
            return Workspace(review).postponing_walks()

        return file.workspaces.get((view.reading, view.target, view.id_column), fit)


def _options(view: View) -> dict[str, Any]:
    """The reader's options that a link may set."""
    typed = {key: text for key, text in view.reading if text}
    options: dict[str, Any] = {
        key: typed[key] for key in ("separator", "decimal", "encoding", "sheet") if key in typed
    }
    if "day_first" in typed:
        options["day_first"] = typed["day_first"] == "1"
    if "skip" in typed:
        options["skip"] = tuple(int(number) for number in re.findall(r"[0-9]{1,9}", typed["skip"]))
    if view.id_column is not None:
        options["text"] = (view.id_column,)
    return options
