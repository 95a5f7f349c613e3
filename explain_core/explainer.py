"""The explainer: a model, its reference rows, and the questions that can be asked of them."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from copy import copy
from dataclasses import replace
from typing import Any, Self

import pandas as pd

from paribus.explain_core.arguments import Arguments, make_context
from paribus.explain_core.context import Context
from paribus.explain_core.contributions import Contributions, MeanContributions, explain, mean_contributions
from paribus.explain_core.data.change_limits import Rule
from paribus.explain_core.data.derived import Derivation
from paribus.explain_core.data.observations import reference_row
from paribus.explain_core.data.table import as_names
from paribus.explain_core.diagnostics.diagnosis import Diagnosis
from paribus.explain_core.diagnostics.neighbourhoods import Neighbourhoods
from paribus.explain_core.diagnostics.recourse import Recourse, find_recourse
from paribus.explain_core.diagnostics.scoring import score_table
from paribus.explain_core.models.adapters import PredictFunction
from paribus.explain_core.models.residuals import ResidualFunction
from paribus.explain_core.models.target import Target, Task
from paribus.explain_core.models.transform import TransformName
from paribus.explain_core.neighbours import Neighbours
from paribus.explain_core.profiles.grids import GridSpec
from paribus.explain_core.profiles.importance import Importance, ranked_oscillations
from paribus.explain_core.profiles.profile import Profile
from paribus.explain_core.utils.arrays import Floats
from paribus.explain_core.utils.errors import ParibusError, listing
from paribus.explain_core.utils.limits import DEFAULT_K, whole_number
from paribus.explain_core.what_if.flips import Flips, find_flips
from paribus.explain_core.what_if.limits import stated_limits
from paribus.explain_core.what_if.new_case import new_case
from paribus.explain_core.what_if.plausible import Plausibility, plausibility
from paribus.explain_core.what_if.surfaces import Surface, surface
from paribus.explain_core.whole_model.actual_vs_predicted import ActualVsPredicted, actual_vs_predicted
from paribus.explain_core.whole_model.average_profile import AverageProfile, average_profile
from paribus.explain_core.whole_model.comparison import (
    Comparison,
    compare_near,
    compare_overall,
    require_comparable,
)
from paribus.explain_core.whole_model.performance import Performance, measure_performance
from paribus.explain_core.whole_model.scan import Scan, find_spots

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
    limits : how variables may change in `flips` and `recourse`, as {name: rule}. A rule is "fixed",
        "free", "up", "down", a pair of bounds such as (500, None), or a list of the allowed levels.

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

    __slots__ = ("_context",)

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
        groups: Any = None,
        time: Any = None,
        weights: Any = None,
        exposure: Any = None,
        transform: TransformName | None = None,
        derived: Mapping[Any, Derivation] | None = None,
        threshold: float | None = None,
        decision: Sequence[str] | None = None,
        limits: Mapping[Any, Rule] | None = None,
        labels: Mapping[Any, str] | None = None,
        units: Mapping[Any, str] | None = None,
    ) -> None:
        arguments = Arguments(
            model=model,
            data=data,
            y=y,
            label=label,
            task=task,
            target_class=target_class,
            categorical=categorical,
            predict_function=predict_function,
            residual_function=residual_function,
            reference=reference,
            predictions=predictions,
            groups=groups,
            time=time,
            weights=weights,
            exposure=exposure,
            transform=transform,
            derived=derived,
            threshold=threshold,
            decision=decision,
            limits=limits,
            labels=labels,
            units=units,
        )
        self._context = make_context(arguments)

    def __repr__(self) -> str:
        size = f"{len(self._context.table):,} rows × {len(self._context.table.names):,} variables"
        return f"<Explainer {self.label!r}: {self._context.target.title}, {size}>"

    @property
    def context(self) -> Context:
        """What Paribus's own analyses build on. It may change between releases."""
        return self._context

    @property
    def model(self) -> Any:
        """The model, as it was given."""
        return self._context.predictor.adapter.model

    @property
    def label(self) -> str:
        """The model's name in results. `with_label` gives an explainer with another."""
        return self._context.label

    @property
    def reference(self) -> str | None:
        """Whether the model saw the reference rows. `with_reference` gives another answer."""
        return self._context.reference

    @property
    def target(self) -> Target:
        """The output that is explained. Its `title` says it in words."""
        return self._context.target

    @property
    def threshold(self) -> float | None:
        """The decision's threshold: the one that was given, or else the model's own, if it has one."""
        return self.target.threshold

    @property
    def set_aside(self) -> dict[int, str]:
        """The positions of the few reference rows that the model refuses, with its reasons."""
        return self._context.predictor.set_aside

    @property
    def task(self) -> Task:
        return self._context.target.task

    @property
    def target_class(self) -> Any:
        return self._context.target.target_class

    def row(self, position: int) -> pd.Series:
        """A reference row. Edit it freely: it stays that row, so it is never its own neighbour."""
        return reference_row(
            self._context.table, whole_number("The row", position, 0, len(self._context.table) - 1)
        )

    def new_case(self, values: Mapping[Any, Any] | None = None, /, **named: Any) -> pd.Series:
        """A case that is not among the reference rows, with typical values wherever none is given.

        Parameters
        ----------
        values, named : the values that are known, as a mapping or as keywords.

        Returns
        -------
        pandas.Series
            A value for each variable. A typical one is the median, the commonest level, or missing if most
            rows have none. Typical values keep one-hot groups and totals right.

        Examples
        --------
        >>> flats = pd.DataFrame({"rooms": [1, 2, 3], "side": ["north", "south", "south"]})
        >>> Explainer(lambda rows: 100 * rows["rooms"], flats).new_case(rooms=5).to_dict()
        {'rooms': 5, 'side': 'south'}
        """
        return new_case(self._context, {**({} if values is None else values), **named})

    def predict(self, rows: Any) -> Floats:
        """The fitted values, or the probabilities of the target class."""
        return self._context.predict(self._context.observe(rows))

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
        rows = self._context.observe(obs).rows
        spec = GridSpec.checked(self._context.table, grid, grid_points, grid_range)
        grids = self._context.profiler.grids(self._context.table.pick(variables), spec, rows)
        return Profile.of(self.label, self._context.target, self._context.profiler, rows, grids)

    def importance(self, obs: Any) -> Importance:
        """Which variables move this prediction most."""
        sizes = ranked_oscillations(
            self._context.profiler, self._context.target, self._context.observe(obs).rows
        )
        return Importance(self.label, self._context.target, sizes)

    def contributions(
        self,
        obs: Any,
        against: Any = "all",
        *,
        k: int = DEFAULT_K,
        metric: Any = "auto",
        distance_variables: Any = None,
    ) -> Contributions:
        """Why the prediction is what it is: each variable's share of its distance from a baseline.

        The shares are interventional Shapley values, in the outcome's units.

        Parameters
        ----------
        obs : one or several observations.
        against : "all" for the reference rows, "neighbours" for the rows most like each observation,
            or one or several other observations. The baseline is their mean prediction.
        k, metric, distance_variables : choose the neighbours, as in `diagnose`.

        Returns
        -------
        Contributions
            With the baseline, they add up to the model's own prediction.

        Examples
        --------
        >>> import pandas as pd, paribus
        >>> flats = pd.DataFrame({"rooms": [1, 2, 3], "floor": [0, 5, 1]})
        >>> ex = paribus.Explainer(lambda rows: 100 * rows["rooms"] - 10 * rows["floor"], flats)
        >>> ex.contributions({"rooms": 3, "floor": 6}).summary
        'Mostly because of rooms (+100), despite floor (−40).'
        """
        rows = self._context.observe(obs)
        return explain(self._context, rows, against, whole_number("k", k, 1), metric, distance_variables)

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
        spec = GridSpec.checked(self._context.table, grid, grid_points, grid_range)
        return surface(self._context, self._context.observe_one(obs), variables, spec)

    def neighbours(
        self, obs: Any, k: int = DEFAULT_K, metric: Any = "gower", variables: Any = None
    ) -> Neighbours:
        """The k reference rows most like the observation, or all of them if there are fewer."""
        context, distance = self._context, self._context.metric(metric, variables)
        rows, distances = context.search.nearest(context.observe_one(obs), whole_number("k", k, 1), distance)
        return Neighbours(self.label, self.target, rows[0], distances[0], context.table, distance)

    def diagnose(
        self,
        obs: Any,
        k: int = DEFAULT_K,
        variables: Any = None,
        grid: Any = "uniform",
        metric: Any = "auto",
        distance_variables: Any = None,
        *,
        grid_points: int = 101,
        grid_range: tuple[float, float] = _WHOLE_RANGE,
    ) -> Diagnosis:
        """Whether the prediction can be trusted. `variables` picks the profiles that are drawn."""
        distance = self._context.metric(metric, distance_variables)
        neighbourhoods = Neighbourhoods(
            self._context, self._context.observe_one(obs), whole_number("k", k, 1), distance
        )
        names = None if variables is None else self._context.table.pick(variables)
        spec = GridSpec.checked(self._context.table, grid, grid_points, grid_range)
        return Diagnosis(self.label, self._context.target, neighbourhoods, names, spec)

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
        own = self._context.observe_one(obs)
        spec = GridSpec.checked(self._context.table, grid, grid_points, grid_range)
        grids = self._context.profiler.grids(self._context.table.pick(variables), spec, own.rows)
        return plausibility(
            self._context, own, {name: grid.including(own.rows[name]) for name, grid in grids.items()}
        )

    def flips(
        self,
        obs: Any,
        threshold: float | None = None,
        variables: Any = None,
        limits: Mapping[Any, Rule] | None = None,
    ) -> Flips:
        """For each variable alone, the smallest plausible change that takes the prediction across.

        Parameters
        ----------
        obs : one observation.
        threshold : by default the explainer's, or else 0.5 for a probability.
        variables : the names of those to try; all by default.
        limits : {name: rule}, in place of the explainer's rules for those variables.

        Returns
        -------
        Flips
            It shows all that the decision turns on. A change that nobody can make, such as getting
            younger, has `actionable` False. For advice, use `recourse`.

        Examples
        --------
        >>> import pandas as pd, paribus
        >>> ex = paribus.Explainer(lambda rows: abs(rows["x"] - 50), pd.DataFrame({"x": range(100)}))
        >>> ex.flips({"x": 52}, 10, limits={"x": "down"}).changes[0].value
        40
        """
        context = self._context
        names, stated = context.table.pick(variables), stated_limits(context, limits)
        return find_flips(context, context.observe_one(obs), threshold, names, stated)

    def recourse(
        self,
        obs: Any,
        threshold: float | None = None,
        limits: Mapping[Any, Rule] | None = None,
        max_changes: int = 3,
    ) -> Recourse:
        """The smallest sets of changes that a person could make to take the prediction across.

        Parameters
        ----------
        obs : one observation.
        threshold : by default the explainer's, or else 0.5 for a probability.
        limits : {name: rule}, in place of the explainer's rules for those variables. Without a rule,
            an age only goes up, and a variable named for sex, race, religion, nationality or birth is fixed.
        max_changes : how many variables may change together, from 1 to 6. A one-hot group counts once,
            and a total that follows its parts not at all.

        Returns
        -------
        Recourse
            Its `options` come smallest first, each with `changes`, `prediction`, `size` and `verdict`.

        Examples
        --------
        >>> import pandas as pd, paribus
        >>> people = pd.DataFrame({"age": range(20, 80), "debt": [7 * i % 60 for i in range(60)]})
        >>> ex = paribus.Explainer(lambda rows: 2 * rows["age"] + rows["debt"], people, threshold=120)
        >>> ex.recourse({"age": 45, "debt": 40}).options[0].text
        'debt: 40 → 29'
        """
        context = self._context
        stated = stated_limits(context, limits)
        return find_recourse(context, context.observe_one(obs), threshold, stated, max_changes)

    def performance(self, threshold: float | None = None) -> Performance:
        """How well the model predicts the reference rows, beside a constant prediction.

        It takes the verdict's honest residuals, and each range allows for groups and weights.

        Parameters
        ----------
        threshold : for the confusion table and the error rates; by default the explainer's, if it has one.

        Returns
        -------
        Performance : AUC, log loss and Brier score, or RMSE, MAE and R². Counts also get the Poisson
            deviance, and a model of a quantile its pinball loss.

        Examples
        --------
        >>> import pandas as pd, paribus
        >>> flats, price = pd.DataFrame({"rooms": [1, 2, 3, 4]}), [90, 210, 330, 390]
        >>> ex = paribus.Explainer(lambda r: 100 * r["rooms"], flats, price, reference="held-out")
        >>> ex.performance()["mae"].value
        15.0
        """
        return measure_performance(self._context, threshold)

    def actual_vs_predicted(
        self, by: Hashable | None = None, threshold: float | None = None
    ) -> ActualVsPredicted:
        """Mean outcomes beside mean predictions, in groups of the reference rows.

        Parameters
        ----------
        by : any column of the data, whether the model reads it or not. Numbers are put in bands, dates in
            periods, and levels with under 20 rows in one pool. By default, bands of the prediction. A `time`
            that is no column of the data goes by the name "time".
        threshold : for each group's share above it and its error rates; by default the explainer's.

        Returns
        -------
        ActualVsPredicted

        Examples
        --------
        >>> import pandas as pd, paribus
        >>> flats, price = pd.DataFrame({"rooms": [1, 2] * 20}), [90, 210, 110, 230] * 10
        >>> ex = paribus.Explainer(lambda r: 100 * r["rooms"], flats, price, reference="held-out")
        >>> ex.actual_vs_predicted("rooms").frame()[["group", "actual", "predicted"]].values.tolist()
        [[1.0, 100.0, 100.0], [2.0, 220.0, 200.0]]
        """
        return actual_vs_predicted(self._context, by, threshold)

    def mean_contributions(self) -> MeanContributions:
        """Which variables matter most over all rows: the mean size of their contributions.

        Returns
        -------
        MeanContributions
            In the outcome's units, from up to 300 rows that stand for the reference rows.

        Examples
        --------
        >>> import pandas as pd, paribus
        >>> flats = pd.DataFrame({"rooms": [1, 3], "floor": [0, 4]})
        >>> ex = paribus.Explainer(lambda rows: 100 * rows["rooms"] - 10 * rows["floor"], flats)
        >>> ex.mean_contributions().sizes
        {'rooms': 100.0, 'floor': 20.0}
        """
        self._context.predictor.require_unchanged()
        return mean_contributions(self._context)

    def average_profile(
        self,
        variables: Any = None,
        grid: Any = "uniform",
        *,
        grid_points: int = 101,
        grid_range: tuple[float, float] = _WHOLE_RANGE,
        method: str = "auto",
    ) -> AverageProfile:
        """How the prediction moves as each variable does, on average over the reference rows.

        Parameters
        ----------
        variables, grid, grid_points, grid_range : as in `profile`.
        method : "partial" for partial dependence, the mean of all rows' profiles. "local" for accumulated
            local effects, which move each row only near its own value. "auto" takes "local" for a variable
            that is strongly tied to another. Levels always get "partial".

        Returns
        -------
        AverageProfile
            From up to 500 rows that stand for the reference rows.

        Examples
        --------
        >>> import pandas as pd, paribus
        >>> flats = pd.DataFrame({"rooms": [1, 3], "floor": [0, 4]})
        >>> ex = paribus.Explainer(lambda rows: 100 * rows["rooms"] - 10 * rows["floor"], flats)
        >>> ex.average_profile("rooms", method="partial").frame()["prediction"].tolist()
        [80.0, 180.0, 280.0]
        """
        spec = GridSpec.checked(self._context.table, grid, grid_points, grid_range)
        return average_profile(self._context, self._context.table.pick(variables), spec, method)

    def scan(self) -> Scan:
        """Regions of the reference rows where the model is biased, or its error is large for the prediction.

        It also searches the data's columns that the model doesn't read, but not ids, free text or copies of
        the outcome.

        Returns
        -------
        Scan

        Examples
        --------
        >>> import numpy as np, pandas as pd, paribus
        >>> flats = pd.DataFrame({"rooms": [1, 2, 3] * 100})
        >>> y = 100 * flats["rooms"] + 30 * (flats["rooms"] == 3) + np.random.default_rng(0).normal(size=300)
        >>> ex = paribus.Explainer(lambda r: 100 * r["rooms"], flats, y, reference="held-out")
        >>> ex.scan().spots[0].rule
        'rooms = 3'
        """
        return find_spots(self._context)

    def score(
        self,
        table: Any,
        k: int = DEFAULT_K,
        metric: Any = "auto",
        distance_variables: Any = None,
        *,
        reasons: int = 0,
    ) -> pd.DataFrame:
        """Every row's prediction, interval and four checks, as `diagnose` gives them.

        `reasons` adds so many of its largest contributions: reason_1, contribution_1, reason_2 and so on.
        """
        distance = self._context.metric(metric, distance_variables)
        k, reasons = whole_number("k", k, 1), whole_number("reasons", reasons, 0)
        return score_table(self._context, table, k, distance, reasons)

    def for_class(self, target_class: Any) -> Self:
        """This explainer, about another class. The two share what they have computed."""
        return self._sibling(target=self._context.target.for_class(target_class))

    def with_reference(self, reference: str | None) -> Self:
        """This explainer, with another answer to whether the model saw the reference rows."""
        return self._sibling(reference=self._context.residual_source.checked(reference))

    def with_independent_rows(self) -> Self:
        """This explainer, with the reference rows taken as independent, as `groups=False` does."""
        source = self._context.residual_source
        independent = replace(source.sampling, grouping=None, detects_groups=False)
        return self._sibling(residual_source=source.with_sampling(independent))

    def keeping(self, totals: Hashable | Iterable[Hashable]) -> Self:
        """This explainer, with those columns derived from the exact relations that the rows show."""
        sibling = copy(self)
        sibling._context = self._context.keeping(as_names(totals))
        return sibling

    def with_label(self, label: str) -> Self:
        """This explainer, under another name."""
        return self._sibling(label=label)

    def _sibling(self, **changes: Any) -> Self:
        sibling = copy(self)
        sibling._context = replace(self._context, **changes)
        return sibling


def compare(
    explainers: Iterable[Explainer],
    obs: Any = None,
    k: int = DEFAULT_K,
    metric: Any = "auto",
    distance_variables: Any = None,
) -> Comparison:
    """Which model has the smaller errors, on all reference rows or around one observation.

    Parameters
    ----------
    explainers : two or more, with honest residuals and the same rows, outcomes and weights.
    obs : an observation, to compare on the first model's `k` neighbours of it, as `diagnose` finds them with
        `metric` and `distance_variables`. Where events are rare, it takes up to 640 neighbours.

    Returns
    -------
    Comparison : on all rows, with the `regions` where each model is better. If an observation's neighbours
        can't tell the models apart, `overall` has the result on all rows.

    Examples
    --------
    >>> import numpy as np, pandas as pd, paribus
    >>> flats = pd.DataFrame({"area": range(20, 120)})
    >>> y = 3 * flats["area"] + np.random.default_rng(0).normal(size=100)
    >>> old = paribus.Explainer(lambda r: 4 * r["area"], flats, y, label="old", reference="held-out")
    >>> new = paribus.Explainer(lambda r: 3 * r["area"], flats, y, label="new", reference="held-out")
    >>> paribus.compare([old, new]).best
    'new'
    """
    contexts = contexts_of(explainers)
    if obs is None:
        return compare_overall(contexts)
    require_comparable(contexts)
    first = contexts[0]
    distance = first.metric(metric, distance_variables)
    return compare_near(
        contexts, Neighbourhoods(first, first.observe_one(obs), whole_number("k", k, 1), distance)
    )


def contexts_of(explainers: Iterable[Explainer]) -> list[Context]:
    """Refuses anything but one or more explainers."""
    given = list(explainers) if isinstance(explainers, Iterable) else [explainers]
    if not given or not all(isinstance(one, Explainer) for one in given):
        kinds = listing(type(one).__name__ for one in given) or "nothing"
        raise ParibusError(f"Expected one or more paribus.Explainer objects, but got {kinds}.")
    return [one.context for one in given]
