"""Which variables matter for one prediction."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from paribus.explain_core.models.target import Target
from paribus.explain_core.profiles.profiler import Profiler
from paribus.explain_core.result import Result
from paribus.explain_core.utils.arrays import Floats

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

# Very wide tables get fewer values per variable, since the work grows with the square of the width.
_POINTS_IN_ALL = 10_000


@dataclass(frozen=True, eq=False, repr=False)
class Importance(Result):
    """Which variables would move one prediction most. `Explainer.importance` gives it.

    Attributes
    ----------
    oscillations : dict
        For each variable, the mean of |profile − prediction| over its values. The largest comes first.

    Examples
    --------
    >>> import pandas as pd, paribus
    >>> flats = pd.DataFrame({"rooms": [1, 2, 3], "floor": [0, 5, 1]})
    >>> ex = paribus.Explainer(lambda rows: 100 * rows["rooms"] - 10 * rows["floor"], flats)
    >>> ex.importance(ex.row(0)).frame()["variable"].tolist()
    ['rooms', 'floor']
    """

    oscillations: Mapping[Hashable, float]
    #: The user's words for the variables, for the plot.
    labels: Mapping[Hashable, str] = field(default_factory=dict)

    def frame(self) -> pd.DataFrame:
        """A row per variable: variable, oscillation."""
        columns = {"variable": list(self.oscillations), "oscillation": list(self.oscillations.values())}
        return self.target.stamp(pd.DataFrame(columns))

    def plot(self) -> "Figure":
        """The oscillations, as bars."""
        from paribus.explain_core.plots import as_figure
        from paribus.explain_core.plots.importance import importance_figure

        return as_figure(importance_figure(self), self.heading)


def oscillations(profiler: Profiler, target: Target, rows: pd.DataFrame, names: Sequence[Hashable]) -> Floats:
    """Per variable, averaged over the rows."""
    points = int(np.clip(_POINTS_IN_ALL // len(profiler.table.names), 10, 101))
    weighted = {name: profiler.weighted_grid(name, points) for name in names}
    own, curves = profiler.evaluate(target, rows, {name: grid for name, (grid, _) in weighted.items()})
    strays = np.abs(np.hstack([curves[name] for name in weighted]) - own[:, None]).mean(axis=0)
    shares = [share for _, share in weighted.values()]
    return np.add.reduceat(strays * np.concatenate(shares), np.cumsum([0, *map(len, shares[:-1])]))


def ranked_oscillations(profiler: Profiler, target: Target, rows: pd.DataFrame) -> dict[Hashable, float]:
    """Of all variables, largest first."""
    names = profiler.table.names
    return ranked(names, oscillations(profiler, target, rows, names))


def ranked(names: Sequence[Hashable], sizes: Floats) -> dict[Hashable, float]:
    return {names[place]: float(sizes[place]) for place in np.argsort(-sizes, kind="stable")}
