"""Everything that one server offers: its review and visitors' uploads."""

import secrets

from flask import request

from paribus.callbacks.lookahead import Lookahead
from paribus.callbacks.review import Review
from paribus.callbacks.uploads import Uploads
from paribus.callbacks.workspace import Workspace
from paribus.components.view import View
from paribus.explain_core.utils.errors import ParibusError

VISITOR_COOKIE = "paribus_visitor"


def visitor() -> str:
    """The secret that a browser got with its first upload."""
    return request.cookies.get(VISITOR_COOKIE, "")


class AppState:
    def __init__(self, review: Review | None, uploads: Uploads | None) -> None:
        self.uploads = uploads
        self._served = None if review is None else Workspace(review).postponing_walks()
        #: Differs after a restart, which tells an open page to paint everything again.
        self.instance = secrets.token_hex(4)
        self.lookahead = Lookahead()

    def workspace(self, view: View) -> Workspace | None:
        """What a link is about; None until there is a table with a target."""
        if view.upload is None:
            return self._served
        if self.uploads is None:
            raise ParibusError("This link is about an uploaded table, but uploads are off on this server.")
        return None if view.target is None else self.uploads.workspace(visitor(), view)
