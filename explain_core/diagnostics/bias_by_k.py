"""How the local bias and its range change with the number of neighbours."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from paribus.explain_core.diagnostics.local_bias import bias_by_size
from paribus.explain_core.diagnostics.neighbourhoods import REACH, Neighbourhoods
from paribus.explain_core.result import Result
from paribus.explain_core.statistics.mean_test import MIN_NEIGHBOURS
from paribus.explain_core.utils.arrays import Floats, Positions

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

_SIZES = (MIN_NEIGHBOURS, 15, 20, 25, 30, 40, 50, 60, 80, 100, 125, 150, REACH)


@dataclass(frozen=True, eq=False, repr=False)
class BiasByK(Result):
    """The mean residual of the k nearest rows, with its 95% range; NaN where that can't be given.

    Examples
    --------
    >>> import numpy as np, pandas as pd, paribus
    >>> rows = pd.DataFrame({"x": np.arange(200.0)})
    >>> y = 2 * rows["x"] + np.tile([1, -1], 100)
    >>> explainer = paribus.Explainer(lambda rows: 2 * rows["x"], rows, y, reference="held-out")
    >>> explainer.diagnose({"x": 100}).bias_by_k.frame().columns.tolist()
    ['k', 'bias', 'low', 'high']
    """

    k: Positions
    bias: Floats
    low: Floats
    high: Floats
    #: The number of neighbours that the bias check used.
    chosen: int
    #: Why there are no values, if there are none.
    why_empty: str | None = None

    def frame(self) -> pd.DataFrame:
        """A row per number of neighbours: k, bias, low, high."""
        columns = {"k": self.k, "bias": self.bias, "low": self.low, "high": self.high}
        return self.target.stamp(pd.DataFrame(columns))

    def plot(self) -> "Figure":
        """The bias and its range, against the number of neighbours."""
        from paribus.explain_core.plots import as_figure
        from paribus.explain_core.plots.bias import bias_figure

        return as_figure(bias_figure(self), self.heading)


def bias_by_k(neighbourhoods: Neighbourhoods, chosen: int) -> BiasByK:
    """For one observation, over the usual sizes, its own k and the one that was `chosen` for it."""
    label, target = neighbourhoods.context.label, neighbourhoods.context.target
    why, sizes = neighbourhoods.context.why_no_evidence, np.empty(0, dtype=np.intp)
    if not why:
        sizes = np.unique(
            np.minimum([*_SIZES, neighbourhoods.k, chosen], neighbourhoods.independent.available)
        )
        sizes = sizes[sizes >= MIN_NEIGHBOURS]
    if not len(sizes):
        why = why or f"This takes {MIN_NEIGHBOURS} other rows or groups with an outcome."
        return BiasByK(label, target, sizes, np.empty(0), np.empty(0), np.empty(0), chosen, why)
    bias = bias_by_size(neighbourhoods, sizes)
    return BiasByK(label, target, sizes, bias.mean, bias.low, bias.high, chosen)
