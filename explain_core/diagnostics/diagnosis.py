"""Everything about one prediction. Each part is computed when it is first read."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from paribus.explain_core.diagnostics.bias_by_k import BiasByK, bias_by_k
from paribus.explain_core.diagnostics.fidelity import Fidelity
from paribus.explain_core.diagnostics.interval import (
    has_mean_interval,
    interval_meaning,
    interval_remarks,
    intervals,
    mean_intervals,
    why_no_interval,
)
from paribus.explain_core.diagnostics.neighbourhoods import Neighbourhoods
from paribus.explain_core.diagnostics.notes import Topic, notes
from paribus.explain_core.diagnostics.stability import Stability
from paribus.explain_core.diagnostics.verdict import Checks, Verdict, score_columns
from paribus.explain_core.models.headline import headline
from paribus.explain_core.neighbours import Neighbours
from paribus.explain_core.profiles.grids import GridSpec
from paribus.explain_core.profiles.importance import ranked_oscillations
from paribus.explain_core.profiles.profile import Profile
from paribus.explain_core.result import Result
from paribus.explain_core.utils.caching import lazy
from paribus.explain_core.utils.errors import ParibusError
from paribus.explain_core.utils.formatting import number

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


@dataclass(frozen=True, eq=False, repr=False)
class Diagnosis(Result):
    """One prediction, with its range, its verdict and the evidence. Each part is computed when first read.

    Attributes
    ----------
    prediction : float
    headline : str
        The prediction in a sentence, with the decision if there is a threshold.
    interval : tuple of float, or None
        The 90% range. If it is None, `why_no_interval` says why.
    verdict : Verdict
        The four checks, and one sentence that sums them up.
    notes : dict of str to str
        Remarks on the reference rows as a whole, under "overall_bias", "drift", "groups", "outliers" and
        "set_aside". A topic with nothing to remark on is left out.
    neighbours : Neighbours
    stability : Stability
    fidelity : Fidelity
    bias_by_k : BiasByK

    Examples
    --------
    >>> import numpy as np, pandas as pd, paribus
    >>> rows = pd.DataFrame({"x": np.arange(200.0)})
    >>> y = 2 * rows["x"] + np.tile([1, -1], 100)
    >>> explainer = paribus.Explainer(lambda rows: 2 * rows["x"], rows, y, reference="held-out")
    >>> diagnosis = explainer.diagnose({"x": 100})
    >>> diagnosis.prediction, diagnosis.verdict.summary
    (200.0, 'The model is reliable for cases like this.')
    """

    neighbourhoods: Neighbourhoods
    #: The variables to profile; None stands for all, the most important first.
    variables: Sequence[Hashable] | None
    grid: GridSpec

    def __repr__(self) -> str:
        span = " (90% range {} to {})".format(*map(number, self.interval)) if self.interval else ""
        metric = self.neighbourhoods.metric
        similar = "" if metric.weights is None else f"\nSimilar cases: {metric.description}."
        notes = "".join(f"\nNote: {text}" for text in self.notes.values())
        return f"{self.heading}: {number(self.prediction)}{span}\n{self.verdict.checks!r}{similar}{notes}"

    @property
    def prediction(self) -> float:
        return float(self.neighbourhoods.predictions[0])

    @property
    def headline(self) -> str:
        return headline(self.target, self.prediction, self.target.decision)

    @lazy
    def neighbours(self) -> Neighbours:
        near = self.neighbourhoods
        return Neighbours(
            self.model, self.target, near.rows[0], near.distances[0], near.context.table, near.metric
        )

    @lazy
    def fidelity(self) -> Fidelity:
        if why := self.neighbourhoods.context.why_no_residuals:
            raise ParibusError(why)
        return Fidelity(self.model, self.target, self.neighbourhoods)

    @lazy
    def verdict(self) -> Verdict:
        return Verdict(self.model, self.target, Checks(self.neighbourhoods), self.neighbourhoods.context)

    @lazy
    def notes(self) -> dict[Topic, str]:
        """What to know of the reference rows as a whole, such as groups that were found, by topic."""
        return notes(self.neighbourhoods.context)

    @lazy
    def interval(self) -> tuple[float, float] | None:
        """A 90% range for the outcome or, from a classifier, for this case's probability."""
        if self.why_no_interval:
            return None
        low, high = intervals(self.neighbourhoods)
        return float(low[0]), float(high[0])

    @lazy
    def mean_interval(self) -> tuple[float, float] | None:
        """A 90% range for the expected value of a count or of an amount that is often 0; otherwise None."""
        if self.why_no_interval or not has_mean_interval(self.neighbourhoods.context):
            return None
        low, high = mean_intervals(self.neighbourhoods)
        return float(low[0]), float(high[0])

    @property
    def interval_message(self) -> str:
        """What the range means and whether it reaches across the threshold, or why there is none."""
        if self.interval is None:
            return str(self.why_no_interval)
        remarks = interval_remarks(
            self.neighbourhoods, self.interval, self.mean_interval, self.target.decision
        )
        return " ".join([interval_meaning(self.neighbourhoods), *remarks])

    @property
    def why_no_interval(self) -> str | None:
        return why_no_interval(self.neighbourhoods)

    @lazy
    def bias_by_k(self) -> BiasByK:
        used = self.verdict.checks["bias"].figures["neighbours"]
        return bias_by_k(self.neighbourhoods, self.neighbourhoods.size if np.isnan(used) else int(used))

    @lazy
    def stability(self) -> Stability:
        context, own, near = (
            self.neighbourhoods.context,
            self.neighbourhoods.observations,
            self.neighbours.rows,
        )
        names = self.variables or list(ranked_oscillations(context.profiler, self.target, own.rows))
        rows = own.followed_by(near).set_axis(pd.Index(np.append(-1, near)))
        grids = context.profiler.grids(names, self.grid, own.rows)
        profiles = Profile.of(self.model, self.target, context.profiler, rows, grids)
        if context.why_no_residuals:
            return Stability(self.model, self.target, profiles, None, None, context.table)
        residuals, predicted = context.residuals.values[near], context.residuals.predicted[near]
        return Stability(self.model, self.target, profiles, residuals, predicted, context.table)

    def frame(self) -> pd.DataFrame:
        """One row, with the columns of `Explainer.score`."""
        index = self.neighbourhoods.observations.rows.index
        return self.target.stamp(pd.DataFrame(score_columns(self.neighbourhoods), index=index))

    def plot(self) -> "Figure":
        """The stability plot."""
        return self.stability.plot()
