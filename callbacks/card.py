"""The declaration of a card. The page, the report and the downloads all read it."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from typing import TypeAlias

import pandas as pd
from dash import html

from paribus.callbacks.dependencies import EVERYTHING, Dependencies
from paribus.callbacks.page_results import PageResults
from paribus.components.charts import chart
from paribus.components.shell import AREAS
from paribus.components.view import TABS
from paribus.components.widgets import Node
from paribus.explain_core.plots.style import Spec

Render: TypeAlias = Callable[[PageResults], Node]


class Priority(IntEnum):
    """The order of painting. Cards of one priority go in the order of `CARDS`."""

    #: Needs no more than a prediction.
    FIRST = 0
    NORMAL = 1
    #: In sight, but slow the first time, so it follows the rest of what is in sight.
    LATE_IN_SIGHT = 2
    #: Sent in a second reply, after what is in sight.
    BELOW_FOLD = 3
    #: Below the fold, and costly enough that it should hold up no other card.
    LAST = 4


@dataclass(frozen=True)
class Draft:
    """A quick version of a card, shown while the card itself or one before it is slow."""

    depends_on: Dependencies
    render: Render


@dataclass(frozen=True, kw_only=True, eq=False)
class Card:
    """One part of the page or the report.

    `render` and `report` give what goes under the title. If they give nothing, the card is hidden.
    If they raise `ParibusError`, the card shows its message.
    """

    #: The id of its element, and the name of its downloads.
    name: str
    title: str = ""
    #: A key of `TABS`, or one of the `AREAS` around the tabs. None for a card of the report alone.
    place: str | None = None
    #: It is painted again only when one of these fields of the view changes.
    depends_on: Dependencies = ()
    render: Render | None = None
    #: Its content in the report; None leaves it out. Other rows may show only if `view.with_rows`.
    report: Render | None = None
    #: The numbers behind its chart, for the CSV download.
    numbers: Callable[[PageResults], pd.DataFrame] | None = None
    draft: Draft | None = None
    #: Whether it takes a tab's whole width, rather than half.
    wide: bool = False
    priority: Priority = Priority.NORMAL
    #: Whether it can take so long that the cards before it should be sent without it.
    can_be_slow: bool = True

    def __post_init__(self) -> None:
        if unknown := set(self.depends_on) - set(EVERYTHING):
            raise ValueError(f"Card {self.name!r} depends on {sorted(unknown)}, which View doesn't have.")
        if self.place not in ([*TABS, *AREAS] if self.render else [None]):
            raise ValueError(f"Card {self.name!r} needs both a render and a place in {[*TABS, *AREAS]}.")

    def titled(self, content: Node) -> Node:
        if not content or not self.title:
            return content or []
        return [html.H2(self.title), *(content if isinstance(content, list) else [content])]

    def unavailable(self, why: str) -> Node:
        return self.titled([html.P(why, className="empty")])

    def chart(self, figure: Spec, part: str = "") -> Node:
        """The card's figure, with buttons to download it and its `numbers`. `part` tells several apart."""
        return chart(self.name, self.title, figure, part)
