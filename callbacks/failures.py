"""What the page says when a part of it fails."""

import logging

from paribus.explain_core.utils.errors import ParibusError

_log = logging.getLogger(__name__)


def message_for(error: Exception) -> str:
    """A `ParibusError` is written for the user. The details of any other go only to the log."""
    if isinstance(error, ParibusError):
        return str(error)
    _log.error("A part of the page failed", exc_info=error)
    return "Something went wrong here. The server's log has the details."
