"""One observation's neighbours."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import pandas as pd

from paribus.explain_core.data.table import ReferenceTable
from paribus.explain_core.neighbours.metric import Metric
from paribus.explain_core.result import Result
from paribus.explain_core.utils.arrays import Floats, Positions

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


@dataclass(frozen=True, eq=False, repr=False)
class Neighbours(Result):
    """The reference rows that are most like one case. `Explainer.neighbours` gives it.

    Attributes
    ----------
    rows : numpy.ndarray
        Their positions, the nearest first.
    distances : numpy.ndarray
        Their distances from the case.
    metric : Metric
        The distance that was used, with its `kind`, `weights` and `description`.

    Examples
    --------
    >>> import pandas as pd, paribus
    >>> flats = pd.DataFrame({"rooms": [1, 2, 3], "floor": [0, 5, 1]})
    >>> ex = paribus.Explainer(lambda rows: 100 * rows["rooms"] - 10 * rows["floor"], flats)
    >>> ex.neighbours(ex.row(0), k=1).frame()[["row", "rooms"]].values.tolist()
    [[2, 3]]
    """

    #: Positions among the reference rows, nearest first.
    rows: Positions
    distances: Floats
    table: ReferenceTable
    #: The distance that was used, with its `kind`, `weights` and `description`.
    metric: Metric | None = None

    def __len__(self) -> int:
        return len(self.rows)

    def frame(self) -> pd.DataFrame:
        """A row per neighbour: its position, its distance, then its values."""
        found = pd.DataFrame({"row": self.rows, "distance": self.distances})
        return pd.concat([found, self.table.data.take(self.rows).set_axis(found.index)], axis=1)

    def plot(self) -> "Figure":
        """Distance against rank: a jump shows where rows stop being alike."""
        from paribus.explain_core.plots import as_figure
        from paribus.explain_core.plots.neighbours import distance_figure

        return as_figure(distance_figure(self), self.heading)
