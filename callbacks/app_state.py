"""Everything that one server offers: its review, visitors' uploads, and the progress of their work."""

from contextlib import AbstractContextManager

from flask import request

from paribus.callbacks.review import Review
from paribus.callbacks.uploads import Uploads
from paribus.callbacks.workspace import Workspace
from paribus.components.view import View
from paribus.explain_core.utils.caching import Cache
from paribus.explain_core.utils.errors import ParibusError
from paribus.explain_core.utils.progress import listening

VISITOR_COOKIE = "paribus_visitor"


def visitor() -> str:
    """The secret that a browser got with its first upload."""
    return request.cookies.get(VISITOR_COOKIE, "")


class AppState:
    def __init__(self, review: Review | None, uploads: Uploads | None) -> None:
        self.uploads = uploads
        self._served = None if review is None else Workspace(review).postponing_walks()
        self._progress: Cache[dict[str, str]] = Cache(256)

    def workspace(self, view: View) -> Workspace | None:
        """What a link is about; None until there is a table with a target."""
        if view.upload is None:
            return self._served
        if self.uploads is None:
            raise ParibusError("This link is about an uploaded table, but uploads are off on this server.")
        return None if view.target is None else self.uploads.workspace(visitor(), view)

    def reporting_progress(self, page: str) -> AbstractContextManager[None]:
        latest = self._progress.get(page, dict)
        latest.clear()
        return listening(lambda what, done, total: latest.update(text=_progress_text(what, done, total)))

    def progress(self, page: str) -> str:
        """What this process is doing for that page. Any other worker just says "Working"."""
        return (self._progress.find(page) or {}).get("text", "Working")


def _progress_text(what: str, done: int, total: int) -> str:
    return what if total == 1 else f"{what}: step {done + 1:,} of {total:,}"
