"""Text that chooses another observation. It is checked before the link changes, so a typo loses no edits."""

import secrets
from collections.abc import Callable
from typing import NotRequired, TypedDict
from urllib.parse import urlencode

from paribus.callbacks.pasted import read_pasted
from paribus.callbacks.review import Review
from paribus.components.view import FRESH_CASE, MAX_LINK_LETTERS, Change
from paribus.explain_core.utils.errors import ParibusError


class Entry(TypedDict):
    change: Change
    #: What to tell the user.
    remark: NotRequired[str]


def _find(review: Review, text: str) -> Entry:
    if (example := review.example(text)) is not None:
        return {"change": FRESH_CASE | {"example": example}}
    position = review.find(text)
    # An id still finds its row after the table has been sorted or extended.
    by_id = review.has_ids and review.ids.is_unique and review.id_of(position)
    return {"change": FRESH_CASE | ({"find": by_id} if by_id else {"row": position})}


def _paste(review: Review, text: str) -> Entry:
    pasted = read_pasted(review, text)
    values = {f"new.{name}": cell for name, cell in pasted.values.items()}
    if len(urlencode(values)) > 0.9 * MAX_LINK_LETTERS:
        raise ParibusError("It has more values than a link can hold. Give it to `paribus report --case`.")
    return {"change": {**FRESH_CASE, "new": secrets.token_hex(2), **values}, "remark": pasted.remark(review)}


#: By a control's `entry`.
ENTRIES: dict[str, Callable[[Review, str], Entry]] = {"find": _find, "paste": _paste}
