"""The form that downloads the report."""

from paribus.callbacks.card import Card, Priority
from paribus.components import settings

CARD = Card(
    name="share",
    place="popover",
    depends_on=("note", "with_rows"),
    render=lambda results: settings.share(results.view),
    priority=Priority.FIRST,
    can_be_slow=False,
)
