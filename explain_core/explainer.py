"""The explainer: a model, its reference rows, and the questions that can be asked of them."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from copy import copy
from dataclasses import replace
from typing import Any, Literal, Self, cast

import pandas as pd

from paribus.explain_core.arguments import Arguments, make_context
from paribus.explain_core.context import Context
from paribus.explain_core.contributions import Contributions, MeanContributions, explain, mean_contributions
from paribus.explain_core.data.argument_types import (
    Distance,
    GridChoice,
    Observation,
    Reference,
    Rows,
    RowValues,
    Table,
    Variables,
)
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
    """A fitted model with its reference rows. Each method answers one question about it.

    Its attributes are read-only. A result is computed when it is first needed, and then kept.

    Parameters
    ----------
    model : estimator or callable
        A fitted estimator or pipeline, or a function of a DataFrame.
    data : Table
        The reference rows. They may have columns that the model doesn't read.
    y : RowValues, optional
        Their outcomes. Without them, all that needs no residuals still works.
    label : str, optional
        The model's name in results.
    task : {"regression", "classification"}, optional
        What a function predicts. By default, one with two different outcomes is a classifier.
    target_class : label, optional
        The class whose probability is explained. The last one by default.
    categorical : list of names, optional
        Numeric columns to treat as levels.
    predict_function : callable, optional
        `predict_function(model, rows)`, in place of the model's own method. For a classifier, a single output
        is the probability of `target_class`.
    residual_function : callable, optional
        `residual_function(y, prediction)` of two float arrays, in place of their difference in plots, tables
        and the two-sample tests. The checks and the range keep the difference, since they speak in the
        outcome's units.
    reference : {"held-out", "training"}, optional
        "held-out" if the model never saw these rows. "training" if it saw any, so that copies of it are
        refitted. Whatever judges the model's errors needs this or `predictions`.
    predictions : RowValues or Table, optional
        Out-of-fold predictions for the reference rows, in place of refitting.
    groups : name, RowValues or False, optional
        Which person, site or policy each row belongs to. By default Paribus looks for such groups. False says
        that the rows are independent.
    time : name or RowValues, optional
        When each row arose.
    weights : name or RowValues, optional
        How much each row counts, as scikit-learn's `sample_weight`.
    exposure : name or RowValues, optional
        The time or size over which each outcome built up. Results are then per unit of it.
    transform : {"log", "log1p"}, optional
        The model predicts this function of `y`. Results are in the units of `y`.
    derived : dict, optional
        Columns that follow from others, as in `{"total": "a + b"}`. A function of the rows may stand for the
        expression.
    threshold : float, optional
        Where the decision changes. By default the model's own, if it has one.
    decision : pair of str, optional
        The words for below and above the threshold, as in `("Approved", "Declined")`.
    limits : dict, optional
        How variables may change in `flips` and `recourse`, as `{name: rule}`. A rule is "fixed", "free",
        "up", "down", a pair of bounds such as `(500, None)`, or a list of the allowed levels.
    labels, units : dict, optional
        `{name: text}`: what to call a column or the outcome, and what it is measured in.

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
        model: object,
        data: Table,
        y: RowValues | None = None,
        *,
        label: str | None = None,
        task: Task | None = None,
        target_class: Hashable | None = None,
        categorical: Iterable[Hashable] | None = None,
        predict_function: PredictFunction | None = None,
        residual_function: ResidualFunction | None = None,
        reference: Reference | None = None,
        predictions: RowValues | Table | None = None,
        groups: Hashable | RowValues | None = None,
        time: Hashable | RowValues | None = None,
        weights: Hashable | RowValues | None = None,
        exposure: Hashable | RowValues | None = None,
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
    def model(self) -> object:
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
        """Whether the model predicts an amount ("regression") or a class ("classification")."""
        return self._context.target.task

    @property
    def target_class(self) -> Hashable | None:
        """The class whose probability is explained, or None for an amount."""
        return cast(Hashable, self._context.target.target_class)

    def row(self, position: int) -> pd.Series:
        """A reference row, to explain or to edit.

        Parameters
        ----------
        position : int
            Its position, counted from 0.

        Returns
        -------
        pandas.Series
            A copy. It stays that row through edits, so it is never its own neighbour.

        Examples
        --------
        >>> import pandas as pd, paribus
        >>> flats = pd.DataFrame({"rooms": [1, 2, 3], "floor": [0, 5, 1]})
        >>> ex = paribus.Explainer(lambda rows: 100 * rows["rooms"] - 10 * rows["floor"], flats)
        >>> ex.row(1).to_dict()
        {'rooms': 2, 'floor': 5}
        """
        return reference_row(
            self._context.table, whole_number("The row", position, 0, len(self._context.table) - 1)
        )

    def new_case(self, values: Mapping[Any, object] | None = None, /, **named: object) -> pd.Series:
        """A case that is not among the reference rows, with typical values wherever none is given.

        Parameters
        ----------
        values : dict, optional
            The values that are known.
        **named
            The same, as keywords.

        Returns
        -------
        pandas.Series
            A value for each variable. A typical one is the median, the commonest level, or missing if most
            rows have none. Typical values keep one-hot groups and totals right.

        Examples
        --------
        >>> import pandas as pd, paribus
        >>> flats = pd.DataFrame({"rooms": [1, 2, 3], "side": ["north", "south", "south"]})
        >>> paribus.Explainer(lambda rows: 100 * rows["rooms"], flats).new_case(rooms=5).to_dict()
        {'rooms': 5, 'side': 'south'}
        """
        return new_case(self._context, {**({} if values is None else values), **named})

    def predict(self, rows: Rows) -> Floats:
        """The model's own predictions.

        Parameters
        ----------
        rows : Rows
            One case, or several as a list or a table.

        Returns
        -------
        numpy.ndarray
            For each row, the predicted amount or the probability of the target class.

        Examples
        --------
        >>> import pandas as pd, paribus
        >>> flats = pd.DataFrame({"rooms": [1, 2, 3], "floor": [0, 5, 1]})
        >>> ex = paribus.Explainer(lambda rows: 100 * rows["rooms"] - 10 * rows["floor"], flats)
        >>> ex.predict([ex.row(0), {"rooms": 3, "floor": 2}]).tolist()
        [100.0, 280.0]
        """
        return self._context.predict(self._context.observe(rows))

    def profile(
        self,
        obs: Rows,
        variables: Variables | None = None,
        grid_points: int = 101,
        grid: GridChoice = "uniform",
        *,
        grid_range: tuple[float, float] = _WHOLE_RANGE,
    ) -> Profile:
        """How the prediction moves as each variable does, while the others stay still.

        Parameters
        ----------
        obs : Rows
            One case, or several as a list or a table.
        variables : name or list of names, optional
            The variables to move. All by default.
        grid_points : int, default 101
            How many values a numeric variable takes, up to 10,001.
        grid : {"uniform", "quantile"} or dict, default "uniform"
            Even steps, quantiles, or `{name: values}` to set some variables' values yourself.
        grid_range : tuple of float, default (0, 1)
            The two quantiles between which numeric grids stay.

        Returns
        -------
        Profile
            A curve for each case and variable. One call gives at most 50 million points.

        Examples
        --------
        >>> import pandas as pd, paribus
        >>> flats = pd.DataFrame({"rooms": [1, 2, 3], "floor": [0, 5, 1]})
        >>> ex = paribus.Explainer(lambda rows: 100 * rows["rooms"] - 10 * rows["floor"], flats)
        >>> ex.profile(ex.row(0), "rooms").frame()["prediction"].tolist()
        [100.0, 200.0, 300.0]
        """
        rows = self._context.observe(obs).rows
        spec = GridSpec.checked(self._context.table, grid, grid_points, grid_range)
        grids = self._context.profiler.grids(self._context.table.pick(variables), spec, rows)
        return Profile.of(self.label, self._context.target, self._context.profiler, rows, grids)

    def importance(self, obs: Rows) -> Importance:
        """Which variables would move this prediction most. For why it is what it is, see `contributions`.

        Parameters
        ----------
        obs : Rows
            One case, or several as a list or a table.

        Returns
        -------
        Importance
            Each variable's oscillation: the mean distance of its profile from the prediction.

        Examples
        --------
        >>> import pandas as pd, paribus
        >>> flats = pd.DataFrame({"rooms": [1, 2, 3], "floor": [0, 5, 1]})
        >>> ex = paribus.Explainer(lambda rows: 100 * rows["rooms"] - 10 * rows["floor"], flats)
        >>> ex.importance(ex.row(0)).frame().round().values.tolist()
        [['rooms', 100.0], ['floor', 20.0]]
        """
        sizes = ranked_oscillations(
            self._context.profiler, self._context.target, self._context.observe(obs).rows
        )
        return Importance(self.label, self._context.target, sizes)

    def contributions(
        self,
        obs: Rows,
        against: Literal["all", "neighbours"] | Rows = "all",
        *,
        k: int = DEFAULT_K,
        metric: Distance = "auto",
        distance_variables: Variables | None = None,
    ) -> Contributions:
        """Why the prediction is what it is: each variable's share of its distance from a baseline.

        The shares are interventional Shapley values, in the outcome's units.

        Parameters
        ----------
        obs : Rows
            One case, or several as a list or a table.
        against : {"all", "neighbours"} or Rows, default "all"
            What to compare with: the reference rows, the rows most like each case, or other cases. The
            baseline is their mean prediction.
        k : int, default 50
            The number of neighbours.
        metric : str or callable, default "auto"
            The distance, as in `Explainer.neighbours`.
        distance_variables : name or list of names, optional
            The variables that the distance uses. All by default.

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
        obs: Observation,
        variables: Sequence[Hashable],
        grid_points: int = 51,
        grid: GridChoice = "uniform",
        *,
        grid_range: tuple[float, float] = _WHOLE_RANGE,
    ) -> Surface:
        """How the prediction moves as two variables do.

        Parameters
        ----------
        obs : Observation
            One case: a reference row from `row`, a dict, a Series, or a table of one row.
        variables : pair of names
            The two variables to move.
        grid_points : int, default 51
            How many values a numeric variable takes, up to 10,001.
        grid : {"uniform", "quantile"} or dict, default "uniform"
            Even steps, quantiles, or `{name: values}` to set some variables' values yourself.
        grid_range : tuple of float, default (0, 1)
            The two quantiles between which numeric grids stay.

        Returns
        -------
        Surface
            A prediction for each pair of values.

        Examples
        --------
        >>> import pandas as pd, paribus
        >>> flats = pd.DataFrame({"rooms": [1, 2, 3], "floor": [0, 5, 1]})
        >>> ex = paribus.Explainer(lambda rows: 100 * rows["rooms"] - 10 * rows["floor"], flats)
        >>> ex.profile_2d(ex.row(0), ("rooms", "floor")).predictions.shape
        (3, 6)
        """
        spec = GridSpec.checked(self._context.table, grid, grid_points, grid_range)
        return surface(self._context, self._context.observe_one(obs), variables, spec)

    def neighbours(
        self,
        obs: Observation,
        k: int = DEFAULT_K,
        metric: Distance = "gower",
        variables: Variables | None = None,
    ) -> Neighbours:
        """The reference rows that are most like a case.

        Parameters
        ----------
        obs : Observation
            One case: a reference row from `row`, a dict, a Series, or a table of one row.
        k : int, default 50
            The number of neighbours.
        metric : {"auto", "gower", "weighted", "proximity"} or callable, default "gower"
            How the distance between rows is measured. "auto" is Gower distance up to 10 variables, and
            weighted beyond. A function `metric(obs, rows)` gets two DataFrames and returns a distance for
            each row.
        variables : name or list of names, optional
            The variables that the distance uses. All by default.

        Returns
        -------
        Neighbours
            The nearest first. If there are fewer than `k` rows, all of them.

        Examples
        --------
        >>> import pandas as pd, paribus
        >>> flats = pd.DataFrame({"rooms": [1, 2, 3], "floor": [0, 5, 1]})
        >>> ex = paribus.Explainer(lambda rows: 100 * rows["rooms"] - 10 * rows["floor"], flats)
        >>> ex.neighbours({"rooms": 3, "floor": 0}, k=2).rows.tolist()
        [2, 0]
        """
        context, distance = self._context, self._context.metric(metric, variables)
        rows, distances = context.search.nearest(context.observe_one(obs), whole_number("k", k, 1), distance)
        return Neighbours(self.label, self.target, rows[0], distances[0], context.table, distance)

    def diagnose(
        self,
        obs: Observation,
        k: int = DEFAULT_K,
        variables: Variables | None = None,
        grid: GridChoice = "uniform",
        metric: Distance = "auto",
        distance_variables: Variables | None = None,
        *,
        grid_points: int = 101,
        grid_range: tuple[float, float] = _WHOLE_RANGE,
    ) -> Diagnosis:
        """Whether a prediction can be trusted: its 90% range, four checks and their evidence.

        Parameters
        ----------
        obs : Observation
            One case: a reference row from `row`, a dict, a Series, or a table of one row.
        k : int, default 50
            The number of neighbours.
        variables : name or list of names, optional
            The variables whose profiles are drawn. All by default.
        grid : {"uniform", "quantile"} or dict, default "uniform"
            Even steps, quantiles, or `{name: values}` to set some variables' values yourself.
        metric : str or callable, default "auto"
            The distance, as in `Explainer.neighbours`.
        distance_variables : name or list of names, optional
            The variables that the distance uses. All by default.
        grid_points : int, default 101
            How many values a numeric variable takes, up to 10,001.
        grid_range : tuple of float, default (0, 1)
            The two quantiles between which numeric grids stay.

        Returns
        -------
        Diagnosis
            Each of its parts is computed when it is first read.

        Examples
        --------
        >>> import numpy as np, pandas as pd, paribus
        >>> flats = pd.DataFrame({"area": range(20, 220)})
        >>> price = 3 * flats["area"] + np.tile([5, -5], 100)
        >>> ex = paribus.Explainer(lambda rows: 3 * rows["area"], flats, price, reference="held-out")
        >>> ex.diagnose({"area": 80}).verdict.summary
        'The model is reliable for cases like this.'
        >>> ex.diagnose({"area": 900}).verdict.checks["support"].status
        'warn'
        """
        distance = self._context.metric(metric, distance_variables)
        neighbourhoods = Neighbourhoods(
            self._context, self._context.observe_one(obs), whole_number("k", k, 1), distance
        )
        names = None if variables is None else self._context.table.pick(variables)
        spec = GridSpec.checked(self._context.table, grid, grid_points, grid_range)
        return Diagnosis(self.label, self._context.target, neighbourhoods, names, spec)

    def plausible(
        self,
        obs: Observation,
        variables: Variables | None = None,
        grid_points: int = 101,
        grid: GridChoice = "uniform",
        *,
        grid_range: tuple[float, float] = _WHOLE_RANGE,
    ) -> Plausibility:
        """Which values of each profile are rarely seen together with the row's other values.

        Parameters
        ----------
        obs : Observation
            One case: a reference row from `row`, a dict, a Series, or a table of one row.
        variables : name or list of names, optional
            The variables to move. All by default.
        grid_points : int, default 101
            How many values a numeric variable takes, up to 10,001.
        grid : {"uniform", "quantile"} or dict, default "uniform"
            Even steps, quantiles, or `{name: values}` to set some variables' values yourself.
        grid_range : tuple of float, default (0, 1)
            The two quantiles between which numeric grids stay.

        Returns
        -------
        Plausibility
            For each value of each grid, whether it is plausible, and if not, which variable rules it out.

        Examples
        --------
        >>> import pandas as pd, paribus
        >>> flats = pd.DataFrame({"area": list(range(20, 140)) * 5}).eval("rooms = area // 30 + 1")
        >>> ex = paribus.Explainer(lambda rows: 9 * rows["area"], flats)
        >>> found = ex.plausible({"area": 45, "rooms": 2}, "rooms", grid={"rooms": [2, 5]})
        >>> found.frame()["plausible"].tolist()
        [True, False]
        """
        own = self._context.observe_one(obs)
        spec = GridSpec.checked(self._context.table, grid, grid_points, grid_range)
        grids = self._context.profiler.grids(self._context.table.pick(variables), spec, own.rows)
        return plausibility(
            self._context, own, {name: grid.including(own.rows[name]) for name, grid in grids.items()}
        )

    def flips(
        self,
        obs: Observation,
        threshold: float | None = None,
        variables: Variables | None = None,
        limits: Mapping[Any, Rule] | None = None,
    ) -> Flips:
        """For each variable alone, the smallest plausible change that takes the prediction across.

        Parameters
        ----------
        obs : Observation
            One case: a reference row from `row`, a dict, a Series, or a table of one row.
        threshold : float, optional
            The value to cross. By default the explainer's, or else 0.5 for a probability.
        variables : name or list of names, optional
            The variables to move. All by default.
        limits : dict, optional
            `{name: rule}`, in place of the explainer's rules for those variables.

        Returns
        -------
        Flips
            All that the decision turns on. A change that nobody can make, such as getting younger, has
            `actionable` False. For advice, use `recourse`.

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
        obs: Observation,
        threshold: float | None = None,
        limits: Mapping[Any, Rule] | None = None,
        max_changes: int = 3,
    ) -> Recourse:
        """The smallest sets of changes that a person could make to take the prediction across.

        Parameters
        ----------
        obs : Observation
            One case: a reference row from `row`, a dict, a Series, or a table of one row.
        threshold : float, optional
            The value to cross. By default the explainer's, or else 0.5 for a probability.
        limits : dict, optional
            `{name: rule}`, in place of the explainer's rules for those variables. Without a rule, an age only
            goes up, and a variable named for sex, race, religion, nationality or birth is fixed.
        max_changes : int, default 3
            How many variables may change together, from 1 to 6. A one-hot group counts once, and a total that
            follows its parts not at all.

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
        threshold : float, optional
            For the confusion table and the error rates. By default the explainer's, if it has one.

        Returns
        -------
        Performance
            AUC, log loss and Brier score, or RMSE, MAE and R². Counts also get the Poisson deviance, and a
            model of a quantile its pinball loss.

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
        by : name, optional
            Any column of the data, whether the model reads it or not. Numbers are put in bands, dates in
            periods, and levels with under 20 rows in one pool. By default, bands of the prediction. A `time`
            that is no column of the data goes by the name "time".
        threshold : float, optional
            For each group's share above it and its error rates. By default the explainer's.

        Returns
        -------
        ActualVsPredicted
            Each group's means, with a 95% range for their difference.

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
        variables: Variables | None = None,
        grid: GridChoice = "uniform",
        *,
        grid_points: int = 101,
        grid_range: tuple[float, float] = _WHOLE_RANGE,
        method: Literal["auto", "partial", "local"] = "auto",
    ) -> AverageProfile:
        """How the prediction moves as each variable does, on average over the reference rows.

        Parameters
        ----------
        variables : name or list of names, optional
            The variables to move. All by default.
        grid : {"uniform", "quantile"} or dict, default "uniform"
            Even steps, quantiles, or `{name: values}` to set some variables' values yourself.
        grid_points : int, default 101
            How many values a numeric variable takes, up to 10,001.
        grid_range : tuple of float, default (0, 1)
            The two quantiles between which numeric grids stay.
        method : {"auto", "partial", "local"}, default "auto"
            "partial" is partial dependence, the mean of all rows' profiles. "local" is accumulated local
            effects, which move each row only near its own value. "auto" takes "local" for a variable that is
            strongly tied to another. Levels always get "partial".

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
            Its `spots` are the regions that were confirmed on other rows than they were found on.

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
        table: Table,
        k: int = DEFAULT_K,
        metric: Distance = "auto",
        distance_variables: Variables | None = None,
        *,
        reasons: int = 0,
    ) -> pd.DataFrame:
        """Every row's prediction, range and four checks, as `diagnose` gives them.

        Parameters
        ----------
        table : Table
            The rows to score.
        k : int, default 50
            The number of neighbours.
        metric : str or callable, default "auto"
            The distance, as in `Explainer.neighbours`.
        distance_variables : name or list of names, optional
            The variables that the distance uses. All by default.
        reasons : int, default 0
            How many of each row's largest contributions to add, as reason_1, contribution_1 and so on.

        Returns
        -------
        pandas.DataFrame
            With the table's index: prediction, low, high, the four statuses, the figures behind them, and the
            `problem` of a row that could not be scored.

        Examples
        --------
        >>> import numpy as np, pandas as pd, paribus
        >>> flats = pd.DataFrame({"area": range(20, 220)})
        >>> price = 3 * flats["area"] + np.tile([5, -5], 100)
        >>> ex = paribus.Explainer(lambda rows: 3 * rows["area"], flats, price, reference="held-out")
        >>> ex.score({"area": [80, 900]})[["prediction", "support"]].values.tolist()
        [[240.0, 'ok'], [2700.0, 'warn']]
        """
        distance = self._context.metric(metric, distance_variables)
        k, reasons = whole_number("k", k, 1), whole_number("reasons", reasons, 0)
        return score_table(self._context, table, k, distance, reasons)

    def for_class(self, target_class: Hashable) -> Self:
        """This explainer, about another class.

        Parameters
        ----------
        target_class : label
            The class whose probability to explain.

        Returns
        -------
        Explainer
            A new one. The two share the model's predictions and refits.

        Examples
        --------
        >>> import pandas as pd, paribus
        >>> loans = pd.DataFrame({"risk": [0.25, 0.75]})
        >>> ex = paribus.Explainer(lambda rows: rows["risk"], loans, [0, 1])
        >>> ex.for_class(0).predict(loans).tolist()
        [0.75, 0.25]
        """
        return self._sibling(target=self._context.target.for_class(target_class))

    def with_reference(self, reference: Reference | None) -> Self:
        """This explainer, with another answer to whether the model saw the reference rows.

        Parameters
        ----------
        reference : {"held-out", "training"} or None
            The new answer.

        Returns
        -------
        Explainer
            A new one. This one stays as it is.

        Examples
        --------
        >>> import pandas as pd, paribus
        >>> flats = pd.DataFrame({"rooms": [1, 2, 3], "floor": [0, 5, 1]})
        >>> ex = paribus.Explainer(lambda rows: 100 * rows["rooms"] - 10 * rows["floor"], flats)
        >>> ex.reference, ex.with_reference("held-out").reference
        (None, 'held-out')
        """
        return self._sibling(reference=self._context.residual_source.checked(reference))

    def with_independent_rows(self) -> Self:
        """This explainer, with the reference rows taken as independent, as `groups=False` does.

        Returns
        -------
        Explainer
            A new one. This one stays as it is.

        Examples
        --------
        >>> import numpy as np, pandas as pd, paribus
        >>> visits = pd.DataFrame({"dose": range(90), "clinic": list("ABC") * 30})
        >>> y = visits["dose"] + np.tile([1, -1], 45)
        >>> ex = paribus.Explainer(lambda r: r["dose"], visits, y, reference="held-out", groups="clinic")
        >>> ex.diagnose({"dose": 45}).verdict.checks["bias"].status  # three clinics are too few
        'unknown'
        >>> ex.with_independent_rows().diagnose({"dose": 45}).verdict.checks["bias"].status
        'ok'
        """
        source = self._context.residual_source
        independent = replace(source.sampling, grouping=None, detects_groups=False)
        return self._sibling(residual_source=source.with_sampling(independent))

    def keeping(self, totals: Variables) -> Self:
        """This explainer, with those columns derived from the exact relations that the rows show.

        Parameters
        ----------
        totals : name or list of names
            Columns that are exact linear functions of others in all reference rows.

        Returns
        -------
        Explainer
            A new one, in which those columns follow their parts, as with `derived`.

        Examples
        --------
        >>> import numpy as np, pandas as pd, paribus
        >>> parts = np.random.default_rng(0).integers(10, 90, (100, 2))
        >>> houses = pd.DataFrame(parts, columns=["up", "down"]).eval("total = up + down")
        >>> ex = paribus.Explainer(lambda rows: 2 * rows["total"], houses).keeping("total")
        >>> ex.predict({"up": 20, "down": 30}).tolist()
        [100.0]
        """
        sibling = copy(self)
        sibling._context = self._context.keeping(as_names(totals))
        return sibling

    def with_label(self, label: str) -> Self:
        """This explainer, under another name.

        Parameters
        ----------
        label : str
            The model's name in results.

        Returns
        -------
        Explainer
            A new one. This one stays as it is.

        Examples
        --------
        >>> import pandas as pd, paribus
        >>> flats = pd.DataFrame({"rooms": [1, 2, 3], "floor": [0, 5, 1]})
        >>> ex = paribus.Explainer(lambda rows: 100 * rows["rooms"] - 10 * rows["floor"], flats)
        >>> ex.with_label("last year's").label
        "last year's"
        """
        return self._sibling(label=label)

    def _sibling(self, **changes: Any) -> Self:
        sibling = copy(self)
        sibling._context = replace(self._context, **changes)
        return sibling


def compare(
    explainers: Iterable[Explainer],
    obs: Observation | None = None,
    k: int = DEFAULT_K,
    metric: Distance = "auto",
    distance_variables: Variables | None = None,
) -> Comparison:
    """Which model has the smaller errors, on all reference rows or around one observation.

    Parameters
    ----------
    explainers : list of Explainer
        Two or more, with honest residuals and the same rows, outcomes and weights.
    obs : Observation, optional
        A case, to compare on the first model's neighbours of it. By default, all rows are used.
    k : int, default 50
        The number of neighbours. Where events are rare, up to 640 are taken.
    metric : str or callable, default "auto"
        The distance, as in `Explainer.neighbours`.
    distance_variables : name or list of names, optional
        The variables that the distance uses. All by default.

    Returns
    -------
    Comparison
        On all rows, it has the `regions` where each model is better. If a case's neighbours can't tell the
        models apart, `overall` has the result on all rows.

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
