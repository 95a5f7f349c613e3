"""Which values of a profile are rarely seen together with the row's other values."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from paribus.explain_core.context import Context, once_per_context
from paribus.explain_core.data.observations import Observations
from paribus.explain_core.profiles.grids import Grid
from paribus.explain_core.result import Result
from paribus.explain_core.utils.arrays import Mask, Objects
from paribus.explain_core.utils.formatting import count
from paribus.explain_core.what_if.dependence import Dependence, RowTest

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

_MAX_TESTED_VARIABLES = 40


@dataclass(frozen=True, eq=False)
class Marks:
    """One variable's grid, with a verdict on each value."""

    grid: Grid
    plausible: Mask
    #: For each value, the variable that it conflicts with, or None.
    conflicts: Objects


@dataclass(frozen=True, eq=False, repr=False)
class Plausibility(Result):
    """Values that are far rarer beside the row's other values than chance would make them.

    Examples
    --------
    >>> import pandas as pd, paribus
    >>> flats = pd.DataFrame({"area": range(20, 140)}).eval("rooms = area // 30 + 1")
    >>> ex = paribus.Explainer(lambda rows: 9 * rows["area"], pd.concat([flats] * 5))
    >>> ex.plausible({"area": 45, "rooms": 2}, "rooms", grid={"rooms": [2, 5]}).frame()
      variable value  plausible conflicts_with
    0    rooms     2       True           None
    1    rooms     5      False           area
    """

    marks: dict[Hashable, Marks]

    def __repr__(self) -> str:
        marked = [
            f"\n  {name}: {count(int((~marks.plausible).sum()), 'value')} of {len(marks.grid)}, rarely seen "
            f"with this {', '.join(map(str, dict.fromkeys(marks.conflicts[~marks.plausible])))}"
            for name, marks in self.marks.items()
            if not marks.plausible.all()
        ]
        return f"Implausible values in {len(marked)} of {count(len(self.marks), 'variable')}" + "".join(
            marked
        )

    def frame(self) -> pd.DataFrame:
        """A row per grid value: variable, value, plausible, conflicts_with."""
        marks = self.marks.values()
        columns = {
            "variable": [name for name, one in self.marks.items() for _ in range(len(one.grid))],
            "value": pd.Series([value for one in marks for value in one.grid.values], dtype=object),
            "plausible": np.concatenate([one.plausible for one in marks]),
            "conflicts_with": pd.Series(np.concatenate([one.conflicts for one in marks]), dtype=object),
        }
        return self.target.stamp(pd.DataFrame(columns))

    def plot(self) -> "Figure":
        """A strip per variable, with the implausible stretches marked."""
        from paribus.explain_core.plots import as_figure
        from paribus.explain_core.plots.plausible import plausible_figure

        return as_figure(plausible_figure(self), self.heading)


@once_per_context
def dependence(context: Context) -> Dependence:
    return Dependence(context.table)


@once_per_context
def row_test(context: Context) -> RowTest:
    """The plausibility test for whole rows. In a wide table it covers the variables that matter most."""
    places = np.arange(len(context.table.names))
    if len(places) > _MAX_TESTED_VARIABLES:
        places = np.sort(np.argsort(-context.global_importance, kind="stable")[:_MAX_TESTED_VARIABLES])
    return RowTest(dependence(context).cells, places.tolist())


def plausibility(context: Context, observation: Observations, grids: Mapping[Hashable, Grid]) -> Plausibility:
    table = context.table
    names = np.fromiter([*table.names, None], dtype=object)
    marks = {}
    for name, grid in grids.items():
        culprits = dependence(context).conflicts(name, grid.codes, observation.codes[0])
        marks[name] = Marks(grid, culprits < 0, names[culprits])
    return Plausibility(context.label, context.target, marks)
