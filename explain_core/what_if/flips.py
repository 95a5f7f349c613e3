"""What would flip it: for each variable, the smallest plausible change that crosses a threshold."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from paribus.explain_core.context import Context
from paribus.explain_core.data.change_limits import Limit
from paribus.explain_core.data.observations import Observations
from paribus.explain_core.neighbours import NeighbourSearch
from paribus.explain_core.what_if.edits import describe_points, edits_text
from paribus.explain_core.what_if.goal import Goal
from paribus.explain_core.what_if.limits import assumed_limits
from paribus.explain_core.what_if.search import search
from paribus.explain_core.what_if.space import ChangeSpace
from paribus.explain_core.what_if.threshold_result import NOT_CAUSES, ThresholdResult
from paribus.explain_core.what_if.tightening import Proposal

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


@dataclass(frozen=True)
class Change:
    """One variable's change in a `Flips`.

    Attributes
    ----------
    variable : name
        For a one-hot group, the flag that gets set.
    current, value : object
        Its value now, and after the change.
    changes : dict
        The new value of every column that changes, such as a total that follows.
    prediction : float
        From the model's own `predict`, on the changed row.
    size : float
        |change| / range, or 1 for a new level.
    text : str
        The change in words.
    actionable : bool
        False if a limit that was assumed from the variable's name forbids it.
    """

    variable: Hashable
    current: Any
    value: Any
    prediction: float
    #: The share of the column's range that the change covers; 1 from a level or a missing value.
    size: float
    label: str
    #: Such as "income: 40 → 55".
    text: str
    #: The new value of every column that changes, with those that keep a one-hot group or a total whole.
    changes: dict[Hashable, Any]
    #: False if nobody could make it, such as getting younger. It still shows what the decision turns on.
    actionable: bool


@dataclass(frozen=True, eq=False, repr=False)
class Flips(ThresholdResult):
    """At most one change per variable. A prediction on the threshold counts as above it.

    Attributes
    ----------
    changes : tuple of Change
        Smallest first. Each has `variable`, `current`, `value`, `prediction`, `size` and `actionable`.
    nearest_row, nearest_distance, nearest_prediction
        The nearest reference row that is predicted on the other side, or None.
    refused : tuple
        The variables that could not be searched, because the model refuses some of their values.

    Examples
    --------
    >>> import pandas as pd, paribus
    >>> ex = paribus.Explainer(lambda rows: 10 * rows["age"], pd.DataFrame({"age": range(18, 80)}))
    >>> ex.flips({"age": 30}, threshold=415).changes[0].text
    'age: 30 → 42'
    """

    changes: tuple[Change, ...]
    nearest_row: int | None
    nearest_distance: float | None
    nearest_prediction: float | None
    refused: tuple[Hashable, ...]

    @property
    def other_predictions(self) -> list[float]:
        nearest = [] if self.nearest_prediction is None else [self.nearest_prediction]
        return [*(change.prediction for change in self.changes), *nearest]

    @property
    def summary(self) -> str:
        for change in self.changes:
            if change.actionable:
                return f"The smallest plausible change that takes {self.goal} is {change.text}."
        if self.changes:
            return f"Only changes that nobody can make take {self.goal}."
        return f"No plausible change of a single variable was found that takes {self.goal}."

    def __repr__(self) -> str:
        lines = [
            f"  {one.text} gives {self.written[one.prediction]}"
            + ("" if one.actionable else ", but nobody can make that change")
            for one in self.changes
        ]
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
        from paribus.explain_core.plots.flips import changes_figure

        changes = [
            (one.text + " (not actionable)" * (not one.actionable), one.prediction) for one in self.changes
        ]
        return as_figure(changes_figure(self, changes, self.summary), self.heading)


def find_flips(
    context: Context,
    observation: Observations,
    threshold: float | None,
    names: Sequence[Hashable],
    limits: Mapping[Hashable, Limit],
) -> Flips:
    crossings, found = search(
        context, observation, threshold, limits, names, lambda along: along.confirmed(along.candidates)
    )
    changes, goal = _changes(crossings.space, found), crossings.space.goal
    row, distance, prediction = nearest_across(context, observation, goal)
    return Flips(
        context.label,
        context.target,
        goal.threshold,
        goal.start,
        crossings.caveats,
        changes,
        row,
        distance,
        prediction,
        tuple(crossings.refused),
    )


def _changes(space: ChangeSpace, found: list[Proposal]) -> tuple[Change, ...]:
    if not found:
        return ()
    points = np.array([one.point for one in found])
    actionable = np.ones(len(points), dtype=bool)
    for place, codes in space.cells(points).items():
        name = space.context.table.names[place]
        if name not in space.limits and (limit := assumed_limits(space.context).get(name)):
            actionable &= limit.allows(codes, space.row[place])
    sizes, described = space.sizes(points), describe_points(space, points, space.rows(points))
    return tuple(
        Change(
            variable=edits[0].variable,
            current=edits[0].current,
            value=edits[0].value,
            prediction=found[at].prediction,
            size=float(sizes[at]),
            label=edits[0].label,
            text=edits_text(edits),
            changes=changes,
            actionable=bool(actionable[at]),
        )
        for at, (edits, changes) in enumerate(described)
    )


def nearest_across(
    context: Context, observation: Observations, goal: Goal
) -> tuple[int, float, float] | tuple[None, None, None]:
    """The position, distance and prediction of the nearest reference row on the other side."""
    across = goal.is_met(context.reference_predictions)
    if across.any():
        metric = context.metric("gower")
        # The ready search usually reaches the other side; one over just those rows has to be set up first.
        rows, distances = context.search.nearest(observation, 256, metric)
        if not across[rows].any():
            others = NeighbourSearch(context.predictor, across)
            rows, distances = others.nearest(observation, 1, metric)
        for place in np.flatnonzero(across[rows[0]])[:1]:
            row = int(rows[0, place])
            return row, float(distances[0, place]), float(context.reference_predictions[row])
    return None, None, None
