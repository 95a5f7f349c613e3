"""Variables ranked by the mean size of their contributions."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from paribus.explain_core.context import Context, once_per_context
from paribus.explain_core.contributions.background import reference_background
from paribus.explain_core.contributions.explain import explain
from paribus.explain_core.contributions.methods import calls_the_model, contributions_of
from paribus.explain_core.profiles.importance import ranked
from paribus.explain_core.result import Result
from paribus.explain_core.utils.progress import track

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

_ROWS, _BATCH_ROWS = 300, 100
# Averaging evens out sampling errors, so a model that must be called gets less effort for each row.
_CALLED_ROWS, _CALLED_BACKGROUND, _EFFORT = (10, 100), 25, 1 / 16
#: The work for a row grows with the square of the table's width.
_MAX_ROWS_BY_SQUARED_WIDTH = 10_000_000


@dataclass(frozen=True, eq=False, repr=False)
class MeanContributions(Result):
    """How far each variable moves a prediction from the average one, on average and whichever way.

    Attributes
    ----------
    sizes
        Each variable's mean absolute contribution against all rows, largest first.
    labels
        The user's words for the variables.
    rows
        How many rows were explained.

    Examples
    --------
    >>> import pandas as pd, paribus
    >>> flats = pd.DataFrame({"rooms": [1, 3], "floor": [0, 5]})
    >>> ex = paribus.Explainer(lambda rows: 75 * rows["rooms"] - 10 * rows["floor"], flats)
    >>> ex.mean_contributions().frame()
      variable  mean_absolute_contribution  share
    0    rooms                        75.0   0.75
    1    floor                        25.0   0.25
    """

    sizes: Mapping[Hashable, float]
    labels: Mapping[Hashable, str]
    rows: int

    def frame(self) -> pd.DataFrame:
        """variable, mean_absolute_contribution, and its share of their sum."""
        sizes = np.array(list(self.sizes.values()))
        columns = {"mean_absolute_contribution": sizes, "share": sizes / (sizes.sum() or 1)}
        return self.target.stamp(pd.DataFrame({"variable": list(self.sizes), **columns}))

    def plot(self) -> "Figure":
        """A bar for each of the largest."""
        from paribus.explain_core.plots import as_figure
        from paribus.explain_core.plots.average import ranking_figure

        return as_figure(ranking_figure(self), self.heading)


@once_per_context
def mean_contributions(context: Context) -> MeanContributions:
    everyone, columns = reference_background(context), context.table.columns
    if calls_the_model(context):
        sample = everyone.thinned_to(
            int(np.clip(_MAX_ROWS_BY_SQUARED_WIDTH // len(columns) ** 2, *_CALLED_ROWS))
        )
        background, step = everyone.thinned_to(_CALLED_BACKGROUND), 1
    else:
        sample, background, step = everyone.thinned_to(_ROWS), everyone, _BATCH_ROWS
        if explain(context, sample.observations.part(slice(1))).method == "sampled":
            background = everyone.thinned_to(_CALLED_BACKGROUND)
    values = []
    for first in track(range(0, len(sample), step), "Ranking the variables"):
        some = slice(first, first + step)
        own = sample.observations.part(some)
        values += [
            part.values
            for part in contributions_of(context, own, sample.predictions[some], background, _EFFORT)
        ]
    sizes = ranked(context.table.names, sample.weights @ np.abs(np.concatenate(values)))
    return MeanContributions(context.label, context.target, sizes, context.table.labels, len(sample))
