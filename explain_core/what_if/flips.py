"""What would flip it: the smallest plausible changes that take a prediction across a threshold."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from paribus.explain_core.context import Context
from paribus.explain_core.data.observations import Observations
from paribus.explain_core.models.amounts import amounts
from paribus.explain_core.models.decision import checked_threshold
from paribus.explain_core.neighbours import NeighbourSearch
from paribus.explain_core.profiles.grids import Grid
from paribus.explain_core.result import Result
from paribus.explain_core.utils.caching import lazy
from paribus.explain_core.utils.errors import ModelError, listing
from paribus.explain_core.utils.formatting import change_text
from paribus.explain_core.what_if.crossings import Crossings

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


NOT_CAUSES = "These changes describe the model. They are not causes."


@dataclass(frozen=True)
class Change:
    variable: Hashable
    current: Any
    value: Any
    prediction: float
    #: The share of the column's range that the change covers; 1 from a level or a missing value.
    size: float
    label: str
    unit: str

    @property
    def text(self) -> str:
        return f"{self.label}: {change_text(self.current, self.value, self.unit)}"


@dataclass(frozen=True, eq=False, repr=False)
class Flips(Result):
    """At most one change per variable. A prediction on the threshold counts as above it.

    >>> import pandas as pd, paribus
    >>> ex = paribus.Explainer(lambda rows: 10 * rows["age"], pd.DataFrame({"age": range(18, 80)}))
    >>> ex.flips({"age": 30}, threshold=415).changes[0].text
    'age: 30 → 42'
    """

    threshold: float
    prediction: float
    #: Smallest first.
    changes: tuple[Change, ...]
    #: The position of the nearest reference row that is predicted on the other side, if any is.
    nearest_row: int | None
    nearest_distance: float | None
    nearest_prediction: float | None
    #: The variables that could not be searched, because the model refuses some of their values.
    refused: tuple[Hashable, ...] = ()

    @property
    def caveats(self) -> list[str]:
        return [f"Not tried, as the model refuses some values: {listing(self.refused)}."] * bool(self.refused)

    @lazy
    def written(self) -> dict[float, str]:
        """The threshold and each prediction as text, with enough digits to show which side it is on."""
        values = [self.threshold, self.prediction, *(change.prediction for change in self.changes)]
        values += [] if self.nearest_prediction is None else [self.nearest_prediction]
        return dict(zip(values, amounts(self.target, *values, from_first=True), strict=True))

    @property
    def summary(self) -> str:
        side = "below" if self.prediction >= self.threshold else "up to"
        start, end = self.written[self.prediction], self.written[self.threshold]
        goal = f"the {self.target.title} from {start} {side} {end}"
        if not self.changes:
            return f"No plausible change of a single variable was found that takes {goal}."
        return f"The smallest plausible change that takes {goal} is {self.changes[0].text}."

    def __repr__(self) -> str:
        lines = [f"  {change.text} gives {self.written[change.prediction]}" for change in self.changes]
        if self.nearest_prediction is not None:
            gives = self.written[self.nearest_prediction]
            lines.append(f"The nearest row on the other side is row {self.nearest_row}, at {gives}.")
        return "\n".join([self.summary, *lines, *self.caveats, NOT_CAUSES])

    def frame(self) -> pd.DataFrame:
        """A row per change: variable, current, value, prediction, size."""
        columns = ["variable", "current", "value", "prediction", "size"]
        frame = pd.DataFrame([vars(change) for change in self.changes], columns=columns, dtype=object)
        return self.target.stamp(frame.astype({"prediction": float, "size": float}))

    def plot(self) -> "Figure":
        """Where each change takes the prediction."""
        from paribus.explain_core.plots import as_figure
        from paribus.explain_core.plots.flips import flips_figure

        return as_figure(flips_figure(self), self.heading)


def find_flips(
    context: Context, observation: Observations, threshold: float, names: Sequence[Hashable]
) -> Flips:
    threshold = checked_threshold(threshold, context.target.is_probability)
    prediction = float(context.predict(observation)[0])
    search = Crossings(context, observation, threshold, prediction >= threshold)
    changes, refused = _changes(search, names)
    # Of equal changes, the one that gets furthest across comes first.
    changes.sort(key=lambda change: (change.size, -abs(change.prediction - threshold)))
    nearest = _nearest_across(search)
    return Flips(
        context.label, context.target, threshold, prediction, tuple(changes), *nearest, tuple(refused)
    )


def _changes(search: Crossings, names: Sequence[Hashable]) -> tuple[list[Change], list[Hashable]]:
    """A change for each variable that has one, and the variables of which the model refuses some values."""
    try:
        return [_change(search, *found) for found in search.closest(names)], []
    except ModelError:
        changes, refused = [], []
        for name in names:
            try:
                changes += [_change(search, *found) for found in search.closest([name])]
            except ModelError:
                refused.append(name)
        if len(refused) == len(names):
            raise
        return changes, refused


def _change(search: Crossings, name: Hashable, grid: Grid, place: int, prediction: float) -> Change:
    own, (low, high) = search.own[name], grid.column.bounds
    size = 1.0
    if not grid.column.is_category and not math.isnan(own):
        size = float(abs(grid.codes[place] - own) / (max(high, own) - min(low, own)))
    current, column = search.observation.rows[name].iloc[0], grid.column
    return Change(name, current, grid.values.iloc[place], prediction, size, column.label, column.unit)


def _nearest_across(search: Crossings) -> tuple[int, float, float] | tuple[None, None, None]:
    context = search.context
    across = search.crosses(context.reference_predictions)
    if across.any():
        metric = context.metric("gower")
        # The ready search usually reaches the other side; one over just those rows has to be set up first.
        rows, distances = context.search.nearest(search.observation, 256, metric)
        if not across[rows].any():
            others = NeighbourSearch(context.predictor, across)
            rows, distances = others.nearest(search.observation, 1, metric)
        for place in np.flatnonzero(across[rows[0]])[:1]:
            row = int(rows[0, place])
            return row, float(distances[0, place]), float(context.reference_predictions[row])
    return None, None, None
