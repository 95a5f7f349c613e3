"""Recourse: the options that the search finds, each with the verdict on the prediction that it leads to."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from paribus.explain_core.context import Context
from paribus.explain_core.data.change_limits import Limit
from paribus.explain_core.data.observations import Observations
from paribus.explain_core.diagnostics.neighbourhoods import Neighbourhoods
from paribus.explain_core.diagnostics.verdict import Checks, Verdict
from paribus.explain_core.utils.caching import lazy
from paribus.explain_core.utils.formatting import count
from paribus.explain_core.utils.limits import DEFAULT_K, whole_number
from paribus.explain_core.what_if.combinations import MAX_CHANGES, smallest_options
from paribus.explain_core.what_if.edits import Edit, describe_points, edits_text
from paribus.explain_core.what_if.limits import assumed_limits, describe_limits
from paribus.explain_core.what_if.search import search
from paribus.explain_core.what_if.threshold_result import NOT_CAUSES, ThresholdResult

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


@dataclass(frozen=True, eq=False)
class RecourseOption:
    """Changes that together take the prediction across the threshold.

    Attributes
    ----------
    changes : dict
        The new value of every column that changes.
    prediction : float
        From the model's own `predict`, on the changed row.
    size : float
        The sum of |change| / range, with 1 for a new level. A column that only follows others adds nothing.
    verdict : Verdict
        The four checks on the changed row, as `diagnose` gives them. They are made when first read.
    """

    changes: dict[Hashable, Any]
    prediction: float
    size: float
    edits: tuple[Edit, ...] = field(repr=False)
    #: The changed row.
    observation: Observations = field(repr=False)
    context: Context = field(repr=False)

    @property
    def text(self) -> str:
        return edits_text(self.edits)

    @lazy
    def verdict(self) -> Verdict:
        context = self.context
        checks = Checks(Neighbourhoods(context, self.observation, DEFAULT_K, context.metric("auto")))
        return Verdict(context.label, context.target, checks, context)


@dataclass(frozen=True, eq=False, repr=False)
class Recourse(ThresholdResult):
    """Ways to the other side of a threshold. A prediction on the threshold counts as above it.

    Attributes
    ----------
    options : tuple of RecourseOption
        Up to five, smallest first. Empty if none was found.
    limits : dict
        The rule in force for each limited variable, with those that were assumed from names.

    Examples
    --------
    >>> import pandas as pd, paribus
    >>> people = pd.DataFrame({"debt": range(101), "income": [37 * i % 101 for i in range(101)]})
    >>> ex = paribus.Explainer(lambda rows: 2 * rows["debt"] - rows["income"], people, threshold=100)
    >>> ex.recourse({"debt": 90, "income": 40}, limits={"debt": (75, 100)}).options[0].changes
    {'debt': 75, 'income': 51}
    """

    options: tuple[RecourseOption, ...]
    limits: dict[Hashable, str]
    max_changes: int
    #: The limits, as sentences.
    limit_notes: list[str]

    @property
    def other_predictions(self) -> list[float]:
        return [option.prediction for option in self.options]

    @property
    def summary(self) -> str:
        if self.options:
            return f"The smallest plausible way to take {self.goal} is {self.options[0].text}."
        return f"{self.none_found} that takes {self.goal}."

    @property
    def none_found(self) -> str:
        within = " within the limits" if self.limits else ""
        return f"No plausible way of up to {count(self.max_changes, 'change')}{within} was found"

    def __repr__(self) -> str:
        lines = [
            f"  {option.text} gives {self.written[option.prediction]}. {option.verdict.summary}"
            for option in self.options
        ]
        return "\n".join([self.summary, *lines, *self.limit_notes, *self.caveats, NOT_CAUSES])

    def frame(self) -> pd.DataFrame:
        """A row per change of each option: option, variable, current, value, prediction, size, trust."""
        rows = [
            (at, edit.variable, edit.current, edit.value, one.prediction, one.size, one.verdict.summary)
            for at, one in enumerate(self.options)
            for edit in one.edits
        ]
        columns = ["option", "variable", "current", "value", "prediction", "size", "trust"]
        frame = pd.DataFrame(rows, columns=columns, dtype=object)
        return self.target.stamp(frame.astype({"option": int, "prediction": float, "size": float}))

    def plot(self) -> "Figure":
        """Where each option takes the prediction."""
        from paribus.explain_core.plots import as_figure
        from paribus.explain_core.plots.flips import changes_figure

        changes = [(option.text, option.prediction) for option in self.options]
        return as_figure(changes_figure(self, changes, self.summary), self.heading)


def find_recourse(
    context: Context,
    observation: Observations,
    threshold: float | None,
    stated: Mapping[Hashable, Limit],
    max_changes: int,
) -> Recourse:
    max_changes = whole_number("max_changes", max_changes, 1, MAX_CHANGES)
    limits = {**assumed_limits(context), **stated}
    find = partial(smallest_options, max_changes=max_changes)
    crossings, found = search(context, observation, threshold, limits, context.table.names, find)
    space = crossings.space
    points = np.array([one.point for one in found]).reshape(len(found), len(space.levers))
    # A changed reference row stays that row, so that it is not its own neighbour.
    changed = Observations(context.table, space.rows(points), observation.positions.repeat(len(found)))
    options = tuple(
        RecourseOption(
            changes,
            one.prediction,
            float(size),
            edits,
            context.with_prediction(changed.take(np.array([at])), one.prediction),
            context,
        )
        for at, (one, size, (edits, changes)) in enumerate(
            zip(found, space.sizes(points), describe_points(space, points, changed.rows), strict=True)
        )
    )
    return Recourse(
        context.label,
        context.target,
        space.goal.threshold,
        space.goal.start,
        crossings.caveats,
        options,
        {name: limit.text for name, limit in limits.items() if limit.text != "free"},
        max_changes,
        describe_limits(context, limits),
    )
