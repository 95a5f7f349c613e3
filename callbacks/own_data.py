"""The tab for uploads. It is no `Card`, because it must show before there are any results."""

from paribus.callbacks.app_state import visitor
from paribus.callbacks.failures import message_for
from paribus.callbacks.uploads import Uploads
from paribus.components.upload import upload_form
from paribus.components.view import View
from paribus.components.widgets import Node


def own_data(uploads: Uploads, view: View, problem: str | None) -> Node:
    """`problem` says why no models could be fitted to the table, if so."""
    name, columns = None, []
    try:
        if view.upload is not None:
            name = uploads.file(visitor(), view).name
            columns = [str(column) for column in uploads.table(visitor(), view).columns]
    except Exception as error:
        problem = message_for(error)
    return upload_form(uploads.MAX_BYTES, view, name, columns, problem)
