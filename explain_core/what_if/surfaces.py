"""Profiles of two variables at once."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from paribus.explain_core.context import Context
from paribus.explain_core.data.frames import array_of, assemble, name_index
from paribus.explain_core.data.observations import Observations
from paribus.explain_core.profiles.grids import Grid, GridSpec
from paribus.explain_core.result import Result
from paribus.explain_core.utils.arrays import Floats
from paribus.explain_core.utils.errors import ParibusError

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


@dataclass(frozen=True, eq=False, repr=False)
class Surface(Result):
    """The prediction as two variables move. `Explainer.profile_2d` gives it.

    Attributes
    ----------
    predictions : numpy.ndarray
        A row for each value of the first variable, and a column for each value of the second.
    prediction : float
        The case's own.

    Examples
    --------
    >>> import pandas as pd, paribus
    >>> flats = pd.DataFrame({"rooms": [1, 2, 3], "floor": [0, 5, 1]})
    >>> ex = paribus.Explainer(lambda rows: 100 * rows["rooms"] - 10 * rows["floor"], flats)
    >>> ex.profile_2d(ex.row(0), ("rooms", "floor")).frame().columns.tolist()
    ['rooms', 'floor', 'prediction']
    """

    first: Grid
    second: Grid
    predictions: Floats
    observation: pd.DataFrame
    prediction: float

    @property
    def names(self) -> tuple[Hashable, Hashable]:
        return self.first.column.name, self.second.column.name

    def frame(self) -> pd.DataFrame:
        """A row per point: the two variables, under their own names, and the prediction."""
        first, second = np.indices(self.predictions.shape).reshape(2, -1)
        values = [array_of(self.first.values).take(first), array_of(self.second.values).take(second)]
        like = pd.DataFrame(columns=name_index([*self.names, "prediction"]))
        return self.target.stamp(assemble([*values, self.predictions.ravel()], like))

    def plot(self, kind: Literal["heatmap", "surface"] = "heatmap") -> "Figure":
        """A heat map, or a surface in 3D."""
        from paribus.explain_core.plots import as_figure
        from paribus.explain_core.plots.surfaces import surface_figure

        return as_figure(surface_figure(self, kind), self.heading)


def surface(context: Context, observation: Observations, pair: Any, spec: GridSpec) -> Surface:
    """The second variable's profile, for copies of the observation at each value of the first."""
    names, row = context.table.pick(pair), observation.rows
    if len(names) != 2:
        raise ParibusError(f"A two-variable profile needs two different variables, not {pair!r}.")
    first, second = (context.profiler.grid(name, spec).including(row[name]) for name in names)
    copies = row.take(np.zeros(len(first), dtype=int))
    copies = assemble([array_of(first.values if n == names[0] else kept) for n, kept in copies.items()], row)
    _, curves = context.profiler.evaluate(context.target, copies, {names[1]: second})
    prediction = float(context.predict(observation)[0])
    return Surface(context.label, context.target, first, second, curves[names[1]], row, prediction)
