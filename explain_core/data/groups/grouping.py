"""One way to divide the reference rows into groups."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
import pandas as pd

from paribus.explain_core.utils.arrays import Floats, Positions
from paribus.explain_core.utils.errors import listing

Origin = Literal["given", "index", "column", "agreement"]


@dataclass(frozen=True, eq=False)
class Grouping:
    #: Each row's group, numbered from 0 in the table's shuffled order.
    codes: Positions
    origin: Origin
    #: The columns, or the index level, that tell the groups apart.
    names: tuple[Hashable, ...] = ()
    #: The rows' values in those columns that hold numbers or dates.
    ordered_by: tuple[Floats, ...] = ()

    @classmethod
    def of(
        cls,
        labels: pd.Series,
        shuffled: Positions,
        origin: Origin,
        names: tuple[Hashable, ...] = (),
        ordered_by: tuple[Floats, ...] = (),
    ) -> Self:
        """Rows with the same label share a group. A row without a label is a group of its own."""
        numbers = labels.factorize()[0]
        numbers = np.where(numbers < 0, -1 - np.arange(len(numbers)), numbers)
        codes = np.empty(len(numbers), dtype=np.intp)
        codes[shuffled] = pd.factorize(numbers[shuffled])[0]
        return cls(codes, origin, names, ordered_by)

    @property
    def count(self) -> int:
        return int(self.codes.max()) + 1

    @property
    def was_found(self) -> bool:
        return self.origin != "given"

    @property
    def description(self) -> str:
        """A note for the user: which rows count as one group, and why."""
        size = f"{len(self.codes):,} rows form {self.count:,} groups"
        if self.origin == "given":
            by = f" by {listing(self.names)}" if self.names else ""
            return f"The {size}{by}. The checks and the range are for a case from a new group."
        shared = listing(self.names) if self.names else "index label"
        return (
            f"Rows with the same {shared} have similar errors, so they count as one person, site or policy: "
            f"the {size}. The checks and the range are for a case from a new group."
        )
