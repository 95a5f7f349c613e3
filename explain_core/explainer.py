"""The explainer: a model, its reference rows, and the questions that can be asked of them."""

from collections.abc import Hashable, Iterable
from copy import copy
from typing import Any, Self

import numpy as np
import pandas as pd

from paribus.explain_core.arrays import Floats
from paribus.explain_core.caching import Cache, lazy
from paribus.explain_core.diagnosis import Diagnosis
from paribus.explain_core.errors import ParibusError
from paribus.explain_core.evidence import Evidence
from paribus.explain_core.flips import Flips, find_flips
from paribus.explain_core.grids import GridSpec
from paribus.explain_core.importance import Importance, oscillations, ranked
from paribus.explain_core.limits import whole_number
from paribus.explain_core.localities import Localities
from paribus.explain_core.models.adapters import PredictFunction
from paribus.explain_core.models.intake import take_in
from paribus.explain_core.neighbours import Metric, Neighbours, NeighbourSearch
from paribus.explain_core.observations import Observations, observe, observe_one, reference_row
from paribus.explain_core.outcomes import Task
from paribus.explain_core.plausible import Plausibility, plausibility
from paribus.explain_core.profiler import Profiler
from paribus.explain_core.profiles import Profile
from paribus.explain_core.residuals import ASK_FOR_REFERENCE, ResidualFunction, Residuals
from paribus.explain_core.scan import Scan, find_spots
from paribus.explain_core.scoring import score_table
from paribus.explain_core.statistics.mean_test import NoiseShapes
from paribus.explain_core.surfaces import Surface, surface
from paribus.explain_core.usage import variable_usage

_WHOLE_RANGE = (0.0, 1.0)


class Explainer:
    """Explains single predictions of a fitted model.

    Parameters
    ----------
    model : a fitted estimator or pipeline, or a function of a DataFrame.
    data, y : the reference rows and their outcomes. Without `y`, all that needs no residuals works.
    label : the model's name in results.
    task : "regression" or "classification", for a function whose outcomes don't tell.
    target_class : the class whose probability is explained; the last one by default.
    categorical : numeric columns to treat as levels.
    predict_function : `predict_function(model, rows)`, in place of the model's own method.
    residual_function : `residual_function(y, prediction)`, in place of their difference.
    reference : "held-out" if the model never saw these rows, "training" if it saw any of them.
    predictions : out-of-fold predictions for the reference rows, in place of refitting.

    Examples
    --------
    >>> import pandas as pd, paribus
    >>> flats = pd.DataFrame({"rooms": [1, 2, 3, 4], "floor": [0, 5, 2, 1]})
    >>> ex = paribus.Explainer(lambda rows: 100 * rows["rooms"], flats)
    >>> ex.predict({"rooms": 2, "floor": 9}).tolist()
    [200.0]
    >>> ex.neighbours(ex.row(3), k=2).rows.tolist()
    [2, 0]
    """

    def __init__(
        self,
        model: Any,
        data: Any,
        y: Any = None,
        *,
        label: str | None = None,
        task: Task | None = None,
        target_class: Any = None,
        categorical: Iterable[Hashable] | None = None,
        predict_function: PredictFunction | None = None,
        residual_function: ResidualFunction | None = None,
        reference: str | None = None,
        predictions: Any = None,
    ) -> None:
        self.model = model
        self.predictor, self.y, self.target = take_in(
            model, data, y, task, target_class, categorical, predict_function
        )
        self.label = self.predictor.adapter.name if label is None else str(label)
        self.table = self.predictor.table
        self.profiler = Profiler(self.predictor)
        self.evidence = Evidence(self.predictor, self.y, self.target, predictions, residual_function)
        self.reference = self.evidence.checked(reference)
        #: For whatever is computed once per explainer and setting, such as its typical neighbourhoods.
        self.cache: Cache[Any] = Cache(64)
        self._built = tuple(vars(self))

    def __repr__(self) -> str:
        size = f"{len(self.table):,} rows × {len(self.table.names):,} variables"
        return f"<Explainer {self.label!r}: {self.target.title}, {size}>"

    @property
    def task(self) -> Task:
        return self.target.task

    @property
    def target_class(self) -> Any:
        return self.target.target_class

    def row(self, position: int) -> pd.Series:
        """A reference row. Edit it freely: it stays that row, so it is never its own neighbour."""
        return reference_row(self.table, whole_number("The row", position, 0, len(self.table) - 1))

    def predict(self, rows: Any) -> Floats:
        """The fitted values, or the probabilities of the target class."""
        seen = self.observe(rows)
        if not len(seen):
            return np.empty(0)
        return self.target.pick(seen.outputs.get(None, lambda: self.predictor.matrix(seen.rows))).copy()

    def profile(
        self,
        obs: Any,
        variables: Any = None,
        grid_points: int = 101,
        grid: Any = "uniform",
        *,
        grid_range: tuple[float, float] = _WHOLE_RANGE,
    ) -> Profile:
        """How the prediction moves as each variable does, for one or several observations."""
        rows = self.observe(obs).rows
        spec = GridSpec.checked(self.table, grid, grid_points, grid_range)
        grids = self.profiler.grids(self.table.pick(variables), spec, rows)
        return Profile.of(self.label, self.target, self.profiler, rows, grids)

    def importance(self, obs: Any) -> Importance:
        """Which variables move this prediction most."""
        sizes = oscillations(self.profiler, self.target, self.observe(obs).rows, self.table.names)
        return Importance(self.label, self.target, ranked(self.table.names, sizes))

    def profile_2d(
        self,
        obs: Any,
        variables: Any,
        grid_points: int = 51,
        grid: Any = "uniform",
        *,
        grid_range: tuple[float, float] = _WHOLE_RANGE,
    ) -> Surface:
        """How the prediction moves as two variables do."""
        spec = GridSpec.checked(self.table, grid, grid_points, grid_range)
        return surface(self, self.observe_one(obs), variables, spec)

    def neighbours(self, obs: Any, k: int = 50, metric: Any = "gower", variables: Any = None) -> Neighbours:
        """The k reference rows most like the observation, or all of them if there are fewer."""
        rows, distances = self.search.nearest(
            self.observe_one(obs), whole_number("k", k, 1), Metric.checked(self.table, metric, variables)
        )
        return Neighbours(self.label, self.target, rows[0], distances[0], self.table)

    def diagnose(
        self,
        obs: Any,
        k: int = 50,
        variables: Any = None,
        grid: Any = "uniform",
        metric: Any = "gower",
        distance_variables: Any = None,
        *,
        grid_points: int = 101,
        grid_range: tuple[float, float] = _WHOLE_RANGE,
    ) -> Diagnosis:
        """Whether the prediction can be trusted. `variables` picks the profiles that are drawn."""
        distance = Metric.checked(self.table, metric, distance_variables)
        locality = Localities(self, self.observe_one(obs), whole_number("k", k, 1), distance)
        names = None if variables is None else self.table.pick(variables)
        spec = GridSpec.checked(self.table, grid, grid_points, grid_range)
        return Diagnosis(self.label, self.target, locality, names, spec)

    def plausible(
        self,
        obs: Any,
        variables: Any = None,
        grid_points: int = 101,
        grid: Any = "uniform",
        *,
        grid_range: tuple[float, float] = _WHOLE_RANGE,
    ) -> Plausibility:
        """Which values of each profile are rarely seen together with the row's other values."""
        own = self.observe_one(obs)
        spec = GridSpec.checked(self.table, grid, grid_points, grid_range)
        grids = self.profiler.grids(self.table.pick(variables), spec, own.rows)
        return plausibility(self, own, {name: grid.including(own.rows[name]) for name, grid in grids.items()})

    def flips(self, obs: Any, threshold: float, variables: Any = None) -> Flips:
        """The smallest plausible changes of one variable that take the prediction across a threshold."""
        return find_flips(self, self.observe_one(obs), threshold, self.table.pick(variables))

    def scan(self) -> Scan:
        """Regions of the reference rows where the model is biased, or its error is large."""
        found: Scan = self.cache.get("scan", lambda: find_spots(self))
        return found

    def score(
        self, table: Any, k: int = 50, metric: Any = "gower", distance_variables: Any = None
    ) -> pd.DataFrame:
        """Every row's prediction, interval and four checks, as `diagnose` gives them."""
        distance = Metric.checked(self.table, metric, distance_variables)
        return score_table(self, table, whole_number("k", k, 1), distance)

    def for_class(self, target_class: Any) -> Self:
        """This explainer, about another class. The two share what they have computed."""
        return self._sibling(target=self.target.for_class(target_class))

    def with_reference(self, reference: str | None) -> Self:
        """This explainer, with another answer to whether the model saw the reference rows."""
        return self._sibling(reference=self.evidence.checked(reference))

    def with_label(self, label: str) -> Self:
        """This explainer, under another name."""
        return self._sibling(label=label)

    def _sibling(self, **changes: Any) -> Self:
        sibling = copy(self)
        sibling.__dict__ = {name: getattr(self, name) for name in (*self._built, "_built")}
        vars(sibling).update(changes, cache=Cache(64))
        return sibling

    # What the rest of the core builds on.

    def observe(self, given: Any) -> Observations:
        self.predictor.fitted_state.check()
        return observe(self.table, given, self.predictor.adapter.align)

    def observe_one(self, given: Any) -> Observations:
        return observe_one(self.observe(given))

    @property
    def why_no_residuals(self) -> str | None:
        """Why there can be no residuals, or None if there are."""
        return self.evidence.why_none

    @property
    def awaits_reference(self) -> bool:
        """Whether the user has yet to say if the model saw the reference rows."""
        return not self.why_no_residuals and self.evidence.source(self.target, self.reference) == "unstated"

    @property
    def why_no_evidence(self) -> str | None:
        """Why the residuals don't show how the model does on new rows, or None if they do."""
        return self.why_no_residuals or (ASK_FOR_REFERENCE if self.awaits_reference else self.residuals.doubt)

    def require_honest_residuals(self, purpose: str) -> None:
        self.predictor.fitted_state.check()
        if self.awaits_reference:
            raise ParibusError(
                f"{purpose} needs to know whether the model was fitted on the reference rows. "
                'Pass reference="held-out" or "training" (--reference on the command line).'
            )
        if self.why_no_evidence:
            raise ParibusError(f"{purpose} needs honest residuals. {self.why_no_evidence}")

    @lazy
    def residuals(self) -> Residuals:
        if self.why_no_residuals:
            raise ParibusError(self.why_no_residuals)
        return self.evidence.residuals(self.target, self.reference)

    @lazy
    def noise_shapes(self) -> NoiseShapes:
        return NoiseShapes(self.residuals)

    @lazy
    def reference_predictions(self) -> Floats:
        """The model's own predictions for the reference rows."""
        return self.target.pick(self.predictor.at_reference)

    @lazy
    def usage(self) -> Floats:
        return variable_usage(self)

    def _usage(self) -> Floats:
        return self.usage

    @lazy
    def search(self) -> NeighbourSearch:
        return NeighbourSearch(self.predictor, None, self._usage)

    @lazy
    def outcome_search(self) -> NeighbourSearch:
        """Searches the rows that have an outcome, since only they have a residual."""
        if self.y is None or self.why_no_residuals or not self.y.hasnans:
            return self.search
        return NeighbourSearch(self.predictor, self.y.notna().to_numpy(), self._usage)
