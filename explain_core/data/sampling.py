"""How the reference rows came about: in groups, over time, and with unequal weights."""

from dataclasses import dataclass

from paribus.explain_core.data.columns import Column
from paribus.explain_core.data.groups import Grouping
from paribus.explain_core.utils.arrays import Floats, Positions
from paribus.explain_core.utils.caching import lazy


@dataclass(frozen=True, eq=False)
class Sampling:
    """Each array has a value per reference row. The default is independent rows of equal weight."""

    grouping: Grouping | None = None
    #: Dates in days, or the user's numbers.
    time: Floats | None = None
    #: The user's `weights`, which leave out the exposure.
    sample_weights: Floats | None = None
    exposure: Floats | None = None
    #: Whether to look for groups, since the user neither gave nor ruled out any.
    detects_groups: bool = True
    #: The column whose codes are `time`.
    time_column: Column | None = None

    @property
    def groups(self) -> Positions | None:
        """Each row's group, numbered from 0."""
        return None if self.grouping is None else self.grouping.codes

    @lazy
    def weights(self) -> Floats | None:
        """How much each row's outcome per unit of exposure counts. Rows that count 0 have no outcome."""
        if self.sample_weights is None or self.exposure is None:
            return self.exposure if self.sample_weights is None else self.sample_weights
        return self.sample_weights * self.exposure
