"""Ceteris-paribus profiles: how a prediction moves when one variable does."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np
import pandas as pd

from paribus.explain_core.arrays import Floats, Mask, Objects, Positions
from paribus.explain_core.caching import lazy
from paribus.explain_core.distribution import point_shares
from paribus.explain_core.frames import name_index
from paribus.explain_core.grids import Grid
from paribus.explain_core.outcomes import Target
from paribus.explain_core.result import Result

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

    def oscillation(self) -> float:
        """How far the curves stray from their predictions, where the data lies."""
        strays = np.abs(self.predictions - self.own_predictions[:, None]).mean(axis=0)
        return float(strays @ point_shares(self.grid))

    def centred(self, is_probability: bool) -> "Curves":
        """Each curve less its own mean. Probabilities become log-odds first, where effects add up."""
        curves, own = self.predictions, self.own_predictions
        if is_probability:
            curves, own = log_odds(curves), log_odds(own)
        means = curves.mean(axis=1)
        return Curves(self.grid, curves - means[:, None], self.own_values, own - means)

    def _missing_from_grid(self) -> tuple[Mask, Positions]:
        """Which observations' own values the grid lacks, and where on the grid each belongs."""
        codes, own = self.grid.codes, self.own_codes
        if self.grid.column.is_category:
            present, slot = np.isin(own, codes), np.full(len(own), len(codes))
        else:
            slot = np.searchsorted(codes, own)
            present = codes[np.minimum(slot, len(codes) - 1)] == own
        return ~(present | (np.isnan(own) & np.isnan(codes[-1]))), slot

    def points(self, values: Objects, own: Objects) -> tuple[Positions, Objects, Floats]:
        """All curves end to end, each with its own value in place: their lengths, values and predictions.

        `values` and `own` are the grid and the own values in whatever form the caller wants back.
        """
        count, size = self.predictions.shape
        absent, slot = self._missing_from_grid()
        at = (np.arange(count) * size + slot)[absent]
        return (
            size + absent,
            np.insert(np.tile(values, count), at, own[absent]),
            np.insert(self.predictions.ravel(), at, self.own_predictions[absent]),
        )


@dataclass(frozen=True, eq=False)
class Profile(Result):
    """The curves of one model, for one or several observations.

    >>> import pandas as pd, paribus
    >>> ex = paribus.Explainer(lambda rows: 2 * rows["rooms"], pd.DataFrame({"rooms": [1, 3]}))
    >>> ex.profile({"rooms": 2}).frame()[["value", "prediction"]].values.tolist()
    [[1.0, 2.0], [2.0, 4.0], [3.0, 6.0]]
    """

    #: What each observation is called: its index label, or its place if labels repeat.
    observations: pd.Index
    predictions: Floats
    curves: Mapping[Hashable, Curves]

    @classmethod
    def of(
        cls,
        model: str,
        target: Target,
        rows: pd.DataFrame,
        grids: Mapping[Hashable, Grid],
        evaluated: tuple[Floats, Mapping[Hashable, Floats]],
    ) -> "Profile":
        own, matrices = evaluated
        curves = {name: Curves(grid, matrices[name], rows[name], own) for name, grid in grids.items()}
        labels = rows.index.to_flat_index() if rows.index.is_unique else pd.RangeIndex(len(rows))
        return cls(model, target, labels, own, curves)

    @property
    def hidden_levels(self) -> dict[Hashable, int]:
        """For variables with very many levels, how many rare ones are not on the curve."""
        return {name: n for name, curves in self.curves.items() if (n := curves.grid.hidden_levels)}

    @property
    def by_importance(self) -> list[Hashable]:
        return sorted(self.curves, key=lambda name: -self.curves[name].oscillation())

    def frame(self) -> pd.DataFrame:
        """A row per point: model, observation, variable, value, prediction."""
        dtypes = [
            dtype
            for curves in self.curves.values()
            for dtype in (curves.grid.values.dtype, curves.own_values.dtype)
        ]
        plain = all(isinstance(dtype, np.dtype) and dtype.kind in "iuf" for dtype in dtypes)
        common = np.result_type(*set(dtypes)) if plain else np.dtype(object)  # type: ignore[arg-type]
        lengths, values, predictions = zip(
            *(
                curves.points(curves.grid.values.to_numpy(common), curves.own_values.to_numpy(common))
                for curves in self.curves.values()
            ),
            strict=True,
        )
        sizes = [len(part) for part in values]
        which = np.repeat(np.tile(np.arange(len(self.observations)), len(sizes)), np.concatenate(lengths))
        variable = np.repeat(np.arange(len(sizes), dtype=np.int16 if len(sizes) < 2**15 else int), sizes)
        columns = {
            "model": pd.Categorical.from_codes(np.zeros(len(which), np.int8), pd.Index([self.model])),
            "observation": self.observations.take(which),
            "variable": pd.Categorical.from_codes(variable, name_index(self.curves)),
            "value": pd.Series(np.concatenate(values), dtype=common, copy=False),
            "prediction": np.concatenate(predictions),
        }
        return self.target.stamp(pd.DataFrame(columns, copy=False))

    def plot(self, *others: "Profile", categorical: Literal["bars", "lines"] = "bars") -> "Figure":
        """One panel per variable, the most important first, with `others` laid over it."""
        from paribus.explain_core.plots import as_figure
        from paribus.explain_core.plots.profiles import profile_figure

        return as_figure(profile_figure([self, *others], categorical))
