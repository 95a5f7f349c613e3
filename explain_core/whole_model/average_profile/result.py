"""The average profiles of some variables."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np
import pandas as pd

from paribus.explain_core.profiles.grids import Grid
from paribus.explain_core.result import Result
from paribus.explain_core.utils.arrays import Floats

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


@dataclass(frozen=True, eq=False)
class AverageCurve:
    """One variable's average prediction at each value of its grid."""

    grid: Grid
    predictions: Floats
    #: Partial dependence, or accumulated local effects.
    method: Literal["partial", "local"]
    #: The label of a variable that this one is strongly tied to.
    tied_to: str | None


@dataclass(frozen=True, eq=False, repr=False)
class AverageProfile(Result):
    """How the prediction moves as each variable does, on average over the reference rows.

    Attributes
    ----------
    curves
        By variable, its `grid`, `predictions`, `method` and what it is `tied_to`.
    baseline
        The mean prediction.
    rows
        How many rows were averaged.

    Examples
    --------
    >>> import pandas as pd, paribus
    >>> flats = pd.DataFrame({"rooms": range(100), "area": range(30, 330, 3)})
    >>> paribus.Explainer(lambda rows: rows["rooms"] * rows["area"], flats).average_profile("rooms").summary
    'rooms is strongly tied to area, so its curve is of accumulated local effects: each row is moved only near its own value.'
    """  # noqa: E501

    curves: Mapping[Hashable, AverageCurve]
    baseline: float
    rows: int

    def __repr__(self) -> str:
        return f"{super().__repr__()}\n{self.summary}".rstrip()

    @property
    def summary(self) -> str:
        """Which variables are tied to others, and what that means for their curves. Empty if none is."""
        sentences = []
        for method, what in (
            ("local", "of accumulated local effects: each row is moved only near its own value"),
            ("partial", "partly about rows that never occur"),
        ):
            tied = [one for one in self.curves.values() if one.tied_to is not None and one.method == method]
            if tied:
                first, *others = [(one.grid.column.label, one.tied_to) for one in tied]
                more = "".join(f", {label} to {partner}" for label, partner in others)
                whose = "their curves are" if others else "its curve is"
                sentences.append(f"{first[0]} is strongly tied to {first[1]}{more}, so {whose} {what}.")
        return " ".join(sentences)

    def frame(self) -> pd.DataFrame:
        """variable, value and prediction. Its `attrs["methods"]` has each variable's method."""
        curves = self.curves.values()
        frame = pd.DataFrame(
            {
                "variable": [name for name, curve in self.curves.items() for _ in range(len(curve.grid))],
                "value": pd.Series(
                    [value for one in curves for value in one.grid.values], dtype=object
                ).infer_objects(),
                "prediction": np.concatenate([curve.predictions for curve in curves]),
            }
        )
        frame.attrs["methods"] = {str(name): curve.method for name, curve in self.curves.items()}
        return self.target.stamp(frame)

    def plot(self) -> "Figure":
        """A panel for each variable."""
        from paribus.explain_core.plots import as_figure
        from paribus.explain_core.plots.average import average_figure

        return as_figure(average_figure(self), self.heading)
