"""What is under review: one table, and the models that are judged on it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from paribus.components.view import MAX_NEIGHBOURS
from paribus.explain_core.data.columns import Column
from paribus.explain_core.explainer import Explainer, contexts_of
from paribus.explain_core.utils.arrays import Positions
from paribus.explain_core.utils.caching import lazy
from paribus.explain_core.utils.errors import ParibusError, listing
from paribus.explain_core.utils.formatting import count, exact_text, ungrouped
from paribus.explain_core.utils.limits import DEFAULT_K
from paribus.explain_core.utils.names import folded
from paribus.explain_core.whole_model.rivals import distinct_labels, require_same_rows


@dataclass(frozen=True, eq=False)
class Review:
    """One table, and the models that are judged on it. `paribus.open_review` gives it.

    Attributes
    ----------
    explainers : list of Explainer
        The first is the champion. The index of its data holds the rows' ids.
    title : str
        The review's name, for the page and the report.
    """

    explainers: Sequence[Explainer]
    title: str = ""
    #: Named observations that are ready to pick, though they are not among the rows.
    examples: Mapping[str, Mapping[Any, Any]] = field(default_factory=dict)
    #: What the user should know about the data or the models, a sentence each.
    notes: Sequence[str] = ()
    #: The keys of a review file that would open it again, if it came from files.
    declaration: Mapping[str, Any] = field(default_factory=dict)
    #: Whether the table's file writes 10,5 for ten and a half.
    decimal_comma: bool = False
    #: All columns of the table's file, in its order.
    columns: Sequence[str] = ()

    def __post_init__(self) -> None:
        require_same_rows(contexts_of(self.explainers))

    @property
    def ids(self) -> pd.Index:
        return self.explainers[0].context.table.data.index

    @property
    def default_k(self) -> int:
        """How many neighbours the page uses unless its link says."""
        return min(int(self.declaration.get("k", DEFAULT_K)), MAX_NEIGHBOURS)

    @lazy
    def remarks(self) -> list[str]:
        """The notes, and a count of the rows that have no outcome."""
        y = self.explainers[0].context.y
        if y is None or not (missing := int(y.isna().sum())):
            return list(self.notes)
        outcome = "The outcome" if y.name is None else repr(y.name)
        lacking = (
            f"{outcome} is missing in {count(missing, 'row')}. Those can be explained, but are no evidence."
        )
        return [*self.notes, lacking]

    @lazy
    def has_ids(self) -> bool:
        """Whether the rows have names of their own, besides their positions."""
        return self.ids.name is not None or not self.ids.equals(pd.RangeIndex(len(self.ids)))

    @lazy
    def labels(self) -> list[str]:
        """The models' labels, numbered where they repeat."""
        return distinct_labels(contexts_of(self.explainers))

    @lazy
    def variables(self) -> dict[str, Column]:
        """Those of all models, by their names as text, each as the first model that reads it has it."""
        found: dict[str, Column] = {}
        for context in contexts_of(self.explainers):
            for name, column in context.table.columns.items():
                found.setdefault(str(name), column)
        return found

    def example(self, typed: str) -> str | None:
        """The example with this name, whatever its case."""
        return next((name for name in self.examples if folded(name) == folded(typed)), None)

    @lazy
    def _id_texts(self) -> pd.Index:
        return pd.Index([exact_text(label) for label in self.ids.to_flat_index()], dtype=object)

    def id_of(self, position: int) -> str:
        """A row's id as text, or its position if rows have no ids."""
        return exact_text(self.ids[position])

    def name_of(self, position: int) -> str:
        """What to call a row in a sentence or a hover."""
        if not self.has_ids:
            return f"row {position}"
        name = f"{self.ids.name or 'id'} {self.id_of(position)}"
        return name if self.ids.is_unique else f"{name} (row {position})"

    def position(self, typed: str) -> int | None:
        """The position that was typed, if there is such a row."""
        return int(typed) if typed.isdecimal() and len(typed) < 19 and int(typed) < len(self.ids) else None

    @lazy
    def has_numeric_ids(self) -> bool:
        """Whether a bare number could be meant as an id."""
        return self.has_ids and bool(self._id_texts.str.strip().str.isdecimal().any())

    def find(self, typed: str) -> int:
        """The position of the row with this id. #12 is a position, and so is 12 if rows have no ids."""
        typed = typed.strip()
        if len(found := self._with_id(typed)) > 1:
            raise ParibusError(
                f"Rows {listing(found)} all have the id {typed!r}. Ask for one, as in #{found[0]}."
            )
        if len(found):
            return int(found[0])
        position = self.position(ungrouped(typed.removeprefix("#")))
        if position is None:
            example, mark = (f"an id such as {self.id_of(0)!r}, or ", "#") if self.has_ids else ("", "")
            last = f"{mark}{len(self.ids) - 1}"
            raise ParibusError(f"There is no row {typed!r}. Give {example}a position from {mark}0 to {last}.")
        if self.has_ids and not typed.startswith("#"):
            name = self.ids.name or "id"
            raise ParibusError(
                f"There is no {name} {typed!r}. For the row at that position, give #{position}."
            )
        return position

    def find_or_position(self, typed: str) -> tuple[int, str | None]:
        """As `find`, but a number that is no id is a position. Then it comes with a sentence that says so."""
        position = self.position(typed := typed.strip())
        if position is None or not self.has_ids or len(self._with_id(typed)):
            return self.find(typed), None
        return (
            position,
            f"There is no {self.ids.name or 'id'} {typed!r}, so this is the row at that position.",
        )

    def _with_id(self, typed: str) -> Positions:
        if not self.has_ids:
            return np.empty(0, dtype=int)
        if len(found := np.flatnonzero(self._id_texts == typed)) or typed.startswith("#"):
            return found
        return np.flatnonzero(self._id_texts.str.strip().str.casefold() == typed.casefold())
