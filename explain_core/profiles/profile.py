"""Ceteris-paribus profiles: how a prediction moves when one variable does."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from paribus.explain_core.data.frames import name_index, row_labels
from paribus.explain_core.models.target import Target
from paribus.explain_core.profiles.grids import Grid
from paribus.explain_core.profiles.importance import oscillations, ranked
from paribus.explain_core.profiles.profiler import Profiler
from paribus.explain_core.result import Result
from paribus.explain_core.utils.arrays import Floats, Objects, Positions
from paribus.explain_core.utils.caching import lazy
from paribus.explain_core.utils.formatting import count

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


def log_odds(probabilities: Floats, least: float = 0.01) -> Floats:
    clipped = np.clip(probabilities, least, 1 - least)
    return np.log(clipped / (1 - clipped))


@dataclass(frozen=True, eq=False)
class Curves:
    """One variable's curves: a row of predictions per observation, a column per grid value."""

    grid: Grid
    predictions: Floats
    own_values: pd.Series
    own_predictions: Floats

    @lazy
    def own_codes(self) -> Floats:
        return self.grid.column.encode(self.own_values)

    def only(self, which: int) -> "Curves":
        """One observation's curve."""
        one = slice(which, which + 1)
        return Curves(self.grid, self.predictions[one], self.own_values.iloc[one], self.own_predictions[one])

    def centred(self, is_probability: bool) -> "Curves":
        """Each curve less its own mean. Probabilities become log-odds first, where effects add up."""
        curves, own = self.predictions, self.own_predictions
        if is_probability:
            curves, own = log_odds(curves), log_odds(own)
        means = curves.mean(axis=1)
        return Curves(self.grid, curves - means[:, None], self.own_values, own - means)

    def points(self, values: Objects, own: Objects) -> tuple[Positions, Objects, Floats]:
        """All curves end to end, each with its own value in place: their lengths, values and predictions.

        `values` and `own` are the grid and the own values in whatever form the caller wants back.
        """
        return _end_to_end([self], [values], [own])


def _end_to_end(
    variables: Sequence[Curves], values: Sequence[Objects], own: Sequence[Objects]
) -> tuple[Positions, Objects, Floats]:
    """`Curves.points` of several variables, one after the other."""
    rows = len(own[0])
    absent = ~np.concatenate([curves.grid.has(curves.own_codes) for curves in variables])
    # An own value goes among numbers, and after levels.
    slots = [
        np.full(rows, len(grid)) if grid.column.is_category else grid.codes.searchsorted(curves.own_codes)
        for curves in variables
        for grid in [curves.grid]
    ]
    lengths = np.repeat(list(map(len, values)), rows) + absent
    own_at = (np.cumsum(lengths) - lengths + np.concatenate(slots))[absent]
    on_grid = np.ones(lengths.sum(), bool)
    on_grid[own_at] = False

    flat_values, predictions = np.empty(len(on_grid), values[0].dtype), np.empty(len(on_grid))
    edges = [0, *np.cumsum(lengths)[rows - 1 :: rows].tolist()]
    for curves, grid_values, start, stop in zip(variables, values, edges, edges[1:], strict=False):
        is_grid_point = on_grid[start:stop]
        flat_values[start:stop][is_grid_point] = grid_values[None].repeat(rows, axis=0).ravel()
        predictions[start:stop][is_grid_point] = curves.predictions.ravel()
    flat_values[own_at] = np.concatenate(own)[absent]
    predictions[own_at] = np.concatenate([curves.own_predictions for curves in variables])[absent]
    return lengths, flat_values, predictions


@dataclass(frozen=True, eq=False, repr=False)
class Profile(Result):
    """The curves of one model, for one or several cases. `Explainer.profile` gives it.

    Attributes
    ----------
    observations : pandas.Index
        The cases' labels.
    predictions : numpy.ndarray
        Each case's own prediction.
    curves : dict
        By variable, its `grid` and the `predictions` along it.

    Examples
    --------
    >>> import pandas as pd, paribus
    >>> ex = paribus.Explainer(lambda rows: 2 * rows["rooms"], pd.DataFrame({"rooms": [1, 3]}))
    >>> ex.profile({"rooms": 2}).frame()[["value", "prediction"]].values.tolist()
    [[1.0, 2.0], [2.0, 4.0], [3.0, 6.0]]
    """

    #: What each observation is called: its index label, or its place if labels repeat.
    observations: pd.Index
    predictions: Floats
    curves: Mapping[Hashable, Curves]
    _oscillations: Callable[[], Floats]

    @classmethod
    def of(
        cls,
        model: str,
        target: Target,
        profiler: Profiler,
        rows: pd.DataFrame,
        grids: Mapping[Hashable, Grid],
    ) -> "Profile":
        own, matrices = profiler.evaluate(target, rows, grids)
        curves = {name: Curves(grid, matrices[name], rows[name], own) for name, grid in grids.items()}
        labels = row_labels(rows)
        return cls(
            model, target, labels, own, curves, partial(oscillations, profiler, target, rows, list(grids))
        )

    @property
    def hidden_levels(self) -> dict[Hashable, int]:
        """For variables with very many levels, how many rare ones are not on the curve."""
        return {name: n for name, curves in self.curves.items() if (n := curves.grid.hidden_levels)}

    @lazy
    def by_importance(self) -> list[Hashable]:
        names = list(self.curves)
        return names if len(names) == 1 else list(ranked(names, self._oscillations()))

    def __repr__(self) -> str:
        size = f"{count(len(self.observations), 'observation')} along {count(len(self.curves), 'variable')}"
        return f"<Profile of {self.heading}: {size}>"

    def frame(self) -> pd.DataFrame:
        """A row per point: model, observation, variable, value, prediction."""
        variables = list(self.curves.values())
        grids, own = [curves.grid.values for curves in variables], [curves.own_values for curves in variables]
        dtypes: set[Any] = {values.dtype for values in (*grids, *own)}
        plain = all(isinstance(dtype, np.dtype) and dtype.kind in "iuf" for dtype in dtypes)
        common = np.result_type(*dtypes) if plain else np.dtype(object)
        lengths, values, predictions = _end_to_end(
            variables, [part.to_numpy(common) for part in grids], [part.to_numpy(common) for part in own]
        )
        which = np.tile(np.arange(len(self.observations)), len(variables))
        names = pd.Categorical.from_codes(np.arange(len(variables)), name_index(self.curves))
        columns = {
            "model": pd.Categorical.from_codes([0], pd.Index([self.model])).repeat(len(values)),
            "observation": self.observations.take(which).repeat(lengths),
            "variable": names.repeat(lengths.reshape(len(variables), -1).sum(axis=1)),
            "value": pd.Series(values, dtype=common, copy=False),
            "prediction": predictions,
        }
        return self.target.stamp(pd.DataFrame(columns, copy=False))

    def plot(self, *others: "Profile", categorical: Literal["bars", "lines"] = "bars") -> "Figure":
        """One panel per variable, the most important first, with `others` laid over it.

        `categorical="lines"` joins a categorical variable's levels, in place of drawing bars.
        """
        from paribus.explain_core.plots import as_figure
        from paribus.explain_core.plots.profiles import profile_figure

        return as_figure(profile_figure([self, *others], categorical), self.heading)
