"""Local fidelity: do the residuals look different here?"""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from paribus.explain_core.data.rounding import round_step
from paribus.explain_core.diagnostics.local_bias import local_bias
from paribus.explain_core.diagnostics.neighbourhoods import Neighbourhoods
from paribus.explain_core.models.residuals import Residuals
from paribus.explain_core.result import Result
from paribus.explain_core.statistics.two_sample import Significance, kolmogorov_smirnov, wilcoxon
from paribus.explain_core.utils.arrays import Floats, Positions
from paribus.explain_core.utils.caching import lazy

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

_BINS = 28


@dataclass(frozen=True, eq=False, repr=False)
class Fidelity(Result):
    """The neighbours' residuals beside those of all other rows.

    Attributes
    ----------
    neighbour_residuals, other_residuals : numpy.ndarray
    ks, wilcoxon : Significance
        The Kolmogorov-Smirnov and Wilcoxon tests of the one against the other.
    bias : Significance
        The bias check's test.

    Examples
    --------
    >>> import numpy as np, pandas as pd, paribus
    >>> rows = pd.DataFrame({"x": np.arange(200.0)})
    >>> y = 2 * rows["x"] + np.tile([1, -1], 100)
    >>> explainer = paribus.Explainer(lambda rows: 2 * rows["x"], rows, y, reference="held-out")
    >>> len(explainer.diagnose({"x": 100}).fidelity.neighbour_residuals)
    50
    """

    neighbourhoods: Neighbourhoods

    @property
    def residuals(self) -> Residuals:
        return self.neighbourhoods.context.residuals

    @property
    def rows(self) -> Positions:
        rows: Positions = self.neighbourhoods.rows[0]
        return rows

    @property
    def neighbour_residuals(self) -> Floats:
        return self.residuals.values[self.rows]

    @property
    def other_residuals(self) -> Floats:
        others = self.residuals.known.copy()
        others[self.rows] = False
        return self.residuals.values[others]

    @lazy
    def ks(self) -> Significance:
        return kolmogorov_smirnov(self.neighbour_residuals, self.residuals.ascending)

    @lazy
    def wilcoxon(self) -> Significance:
        return wilcoxon(self.neighbour_residuals, self.residuals.ascending, self.residuals.tie_sum)

    @lazy
    def bias(self) -> Significance:
        """The neighbours' mean residual, tested against 0."""
        bias = local_bias(self.neighbourhoods)
        return Significance(float(bias.mean[0]), float(bias.pvalue[0]))

    @lazy
    def bins(self) -> Floats:
        """Even edges, with a bin around 0. The outermost bins also take the far tails of the other rows."""
        pooled, near = self.residuals.ascending, self.neighbour_residuals
        tail = len(pooled) // 200
        low, high = near.min(initial=pooled[tail]), near.max(initial=pooled[-1 - tail])
        step = round_step(max(high - low, 1e-9 * abs(high)) / _BINS or 0.1)
        return (np.arange(math.floor(low / step + 0.5), math.floor(high / step + 0.5) + 2) - 0.5) * step

    def frame(self) -> pd.DataFrame:
        """A row per bin, from `low` up to `high`: the share of the neighbours and of the others in it."""
        pooled, edges = self.residuals.ascending, self.bins.copy()

        def counts(ascending: Floats) -> Positions:
            return np.diff(ascending.searchsorted(edges[1:-1]), prepend=0, append=len(ascending))

        near = counts(np.sort(self.neighbour_residuals))
        others = counts(pooled) - near
        edges[0], edges[-1] = min(edges[0], pooled[0]), max(edges[-1], pooled[-1])
        shares = {"neighbours": near / max(near.sum(), 1), "others": others / max(others.sum(), 1)}
        return self.target.stamp(pd.DataFrame({"low": edges[:-1], "high": edges[1:], **shares}))

    def plot(self) -> "Figure":
        """Both sets of residuals, as shares on the same bins."""
        from paribus.explain_core.plots import as_figure
        from paribus.explain_core.plots.fidelity import fidelity_figure

        return as_figure(fidelity_figure(self), self.heading)
