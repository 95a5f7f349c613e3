"""How the distance between two rows is measured."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from typing import Any, Self

import pandas as pd

from paribus.explain_core.data.table import ReferenceTable
from paribus.explain_core.utils.arrays import Floats
from paribus.explain_core.utils.errors import ParibusError

METRIC_NAMES = ("auto", "gower", "weighted", "proximity")
#: Up to this many variables, "auto" is plain Gower distance.
MAX_NARROW_VARIABLES = 10


@dataclass(frozen=True)
class Metric:
    """How distance is measured, and over which variables."""

    kind: str | Callable[[pd.DataFrame, pd.DataFrame], Any]
    variables: tuple[Hashable, ...]
    #: One for each of those variables; None if all count alike.
    weights: tuple[float, ...] | None = None
    #: Variables that count in full because the model's errors depend on them, though it barely uses them.
    error_variables: tuple[Hashable, ...] = ()

    @classmethod
    def checked(cls, table: ReferenceTable, kind: Any, variables: Any) -> Self:
        """For a narrow table, and where the user has chosen the variables, "auto" becomes "gower" here."""
        if not callable(kind) and kind not in METRIC_NAMES:
            names = ", ".join(f'"{name}"' for name in METRIC_NAMES)
            raise ParibusError(f"metric must be {names} or a function, not {kind!r}.")
        if kind == "proximity" and variables is not None:
            raise ParibusError("Proximity goes by the model's own trees, so it takes no choice of variables.")
        if kind == "auto" and (variables is not None or len(table.names) <= MAX_NARROW_VARIABLES):
            kind = "gower"
        return cls(kind, tuple(table.pick(variables)))

    def weighted_by(self, table: ReferenceTable, weights: Floats) -> Self:
        """`weights` has one for each of the table's variables."""
        weight_of = dict(zip(table.names, weights.tolist(), strict=True))
        return replace(self, weights=tuple(weight_of[name] for name in self.variables))

    @property
    def description(self) -> str:
        """A phrase for users, such as "Gower distance, with all variables alike"."""
        if callable(self.kind):
            return "Your own distance function"
        if self.kind == "proximity":
            return "The share of trees in which two rows reach different leaves"
        if self.weights is None:
            return "Gower distance, with all variables alike"
        text = "Gower distance, weighted by how much the model uses each variable"
        if self.error_variables:
            names = ", ".join(map(str, self.error_variables))
            text += f", and by those on which its errors depend ({names})"
        return text

    def __hash__(self) -> int:
        # A user's function need not be hashable.
        return hash((self.kind if isinstance(self.kind, str) else None, self.variables))
