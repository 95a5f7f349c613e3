"""Tables that visitors drop on the page. Each is known only to the browser that sent it."""

import io
import secrets
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import pandas as pd

from paribus.callbacks.review import Review
from paribus.callbacks.upload_options import declaration, fit_settings, leaves_out_faults, reader_options
from paribus.callbacks.workspace import Workspace
from paribus.components.upload import TASK_LABEL
from paribus.components.view import View
from paribus.explain_core.utils.caching import Cache
from paribus.explain_core.utils.errors import ParibusError, listing

if TYPE_CHECKING:
    from paribus.callbacks.upload_reading import Reading


@dataclass(frozen=True)
class File:
    """An upload. What is made from it is kept with it, so that no other upload can push that out."""

    name: str
    content: bytes
    #: Two of each, so that Back after a new target or reading option needs no refit.
    readings: "Cache[Reading]" = field(default_factory=lambda: Cache(2))
    workspaces: Cache[Workspace] = field(default_factory=lambda: Cache(2))


class Uploads:
    """`read` is called as `read_table` is, and `review` as `review_table` is."""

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

    def reading(self, visitor: str, view: View) -> "Reading":
        # The reader and the baselines take a while to import, and most servers take no uploads.
        from paribus.callbacks.upload_reading import read_upload

        file, options = self.file(visitor, view), reader_options(view)

        def read(**given: Any) -> pd.DataFrame:
            return self._read(io.BytesIO(file.content), name=file.name, **given)

        return file.readings.get(repr(options), lambda: read_upload(read, options))

    def workspace(self, visitor: str, view: View) -> Workspace:
        file = self.file(visitor, view)
        return file.workspaces.get(
            (view.reading, view.target, view.id_column),
            lambda: Workspace(self._fit(self.reading(visitor, view), view, file.name)).postponing_walks(),
        )

    def _fit(self, reading: "Reading", view: View, title: str) -> Review:
        from paribus.reading import Note, ReadError

        if reading.table is None or (reading.faults and not leaves_out_faults(view)):
            raise ParibusError(f"{title} can't be used as it is.")
        notes = list(reading.notes)
        if reading.faults:
            notes.append(Note(f"Left out, as they are faulty: lines {listing(reading.faults)}."))
        try:
            review = self._review(
                reading.table, view.target, title=title, reading_notes=notes, **fit_settings(view)
            )
        except ReadError as error:  # its own message names options of the command line
            ways = f"To empty them, set its kind to number. Or set {TASK_LABEL!r} to classes."
            raise ParibusError(f"{error.note.text} {ways}") from None
        return replace(review, declaration=declaration(view, reading, title, review.ids.name))
