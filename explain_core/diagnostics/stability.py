"""Local stability: the neighbours' profiles around the observation's."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np
import pandas as pd

from paribus.explain_core.data.table import ReferenceTable
from paribus.explain_core.diagnostics.interactions import Interactions, are_parallel
from paribus.explain_core.profiles.profile import Profile, log_odds
from paribus.explain_core.result import Result
from paribus.explain_core.utils.arrays import Floats, Positions
from paribus.explain_core.utils.caching import lazy

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

_MAX_PARTNERS = 100


@dataclass(frozen=True, eq=False, repr=False)
class Stability(Result):
    """The neighbours' profiles around the observation's, with their residuals.

    Attributes
    ----------
    profiles : Profile
        In its frame, a neighbour's `observation` is its position, and the case's own is -1.
    residuals : numpy.ndarray or None
        The neighbours', nearest first.

    Examples
    --------
    >>> import numpy as np, pandas as pd, paribus
    >>> rows = pd.DataFrame({"x": np.arange(200.0)})
    >>> y = 2 * rows["x"] + np.tile([1, -1], 100)
    >>> explainer = paribus.Explainer(lambda rows: 2 * rows["x"], rows, y, reference="held-out")
    >>> explainer.diagnose({"x": 100}).stability.non_additivity("x")
    0.0
    """

    #: The observation's curve comes first, labelled -1; each neighbour's is labelled with its position.
    profiles: Profile
    #: The neighbours' residuals, if there are outcomes.
    residuals: Floats | None
    #: The predictions that they are taken from: the model's own, or out-of-fold ones.
    predicted: Floats | None
    table: ReferenceTable

    @property
    def rows(self) -> Positions:
        return self.profiles.observations.to_numpy()[1:]

    def spread(self, name: Hashable) -> float:
        """The neighbours' mean distance from the observation's curve."""
        return _distance_from_first(self.profiles.curves[name].predictions)

    def shapes(self, name: Hashable) -> Floats:
        """The curves, each centred on its own mean. Log-odds for probabilities, where effects add up."""
        return self.profiles.curves[name].centred(self.target.is_probability).predictions

    def non_additivity(self, name: Hashable) -> float:
        """The spread of the centred curves: 0 if they are parallel."""
        return _distance_from_first(self.shapes(name))

    def depends_on(self, name: Hashable) -> Hashable | None:
        """The variable that best explains why the curves are not parallel, if any does beyond chance."""
        curves = self.profiles.curves[name].predictions
        # Clipping bends the curves of a logistic model, which is no interaction.
        if are_parallel(log_odds(curves, 1e-12) if self.target.is_probability else curves):
            return None
        return self._interactions.partner(name, self.shapes(name)[1:])

    @lazy
    def _interactions(self) -> Interactions:
        curves = self.profiles.curves
        if len(curves) <= _MAX_PARTNERS:
            return Interactions(self.table, self.rows)
        # Trying all pairs takes the square of the width. A partner has to move the prediction itself.
        moving = sorted(curves, key=lambda name: -np.ptp(curves[name].predictions, axis=1).mean())
        return Interactions(self.table, self.rows, moving[:_MAX_PARTNERS])

    def frame(self) -> pd.DataFrame:
        """A row per variable: spread, non_additivity, depends_on."""
        rows = [(name, self.spread(name), self.non_additivity(name)) for name in self.profiles.curves]
        frame = pd.DataFrame(rows, columns=["variable", "spread", "non_additivity"])
        frame["depends_on"] = pd.Series(map(self.depends_on, self.profiles.curves), dtype=object)
        return self.target.stamp(frame)

    def plot(self, *, centred: bool = False, categorical: Literal["bars", "lines"] = "lines") -> "Figure":
        """The observation's curve over its neighbours', with their residuals. `centred` compares shapes."""
        from paribus.explain_core.plots import as_figure
        from paribus.explain_core.plots.profiles import stability_figure

        return as_figure(stability_figure(self, centred, categorical), self.heading)


def _distance_from_first(curves: Floats) -> float:
    return float(np.abs(curves[1:] - curves[0]).mean()) if len(curves) > 1 else np.nan
