"""Two ordinary scikit-learn pipelines, whose steps act column by column so that the tree walk applies."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_bool_dtype, is_numeric_dtype
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder, StandardScaler

from paribus.explain_core.data.duplicates import duplicate_groups
from paribus.explain_core.data.row_values import as_amounts, row_values
from paribus.explain_core.data.sampling import Sampling
from paribus.explain_core.explainer import Explainer
from paribus.explain_core.models.target import Task
from paribus.explain_core.models.transform import transform_named
from paribus.explain_core.utils.arrays import Floats, Objects, Positions
from paribus.explain_core.utils.progress import track

_MAX_ROWS, _MAX_CELLS, _MIN_ROWS = 20_000, 400_000, 1_000
_MAX_LEVELS = 50
_TREES, _TREES_AT_ONCE, _ROWS_PER_TREE = 100, 25, 5_000
#: scikit-learn reads dates and durations as counts of their unit, and NaT as this count.
_NO_TIME = float(np.iinfo(np.int64).min)


def fit_baselines(
    rows: pd.DataFrame,
    y: pd.Series,
    task: Task,
    target_class: Any = None,
    *,
    challenger: bool = True,
    unread: pd.DataFrame | None = None,
    **settings: Any,
) -> list[Explainer]:
    """Explainers whose residuals all come from fits that never saw the row.

    The `unread` columns go to the explainers but not to the models. `settings` are the explainers' own.
    """
    data = rows if unread is None else pd.concat([rows, unread], axis=1)
    explain: Callable[..., Explainer] = partial(
        Explainer, data=data, y=y, target_class=target_class, **settings
    )
    fitted_y, weights = _weighted(data, y, settings)
    if transform := transform_named(settings.get("transform")):
        transform.require_in_domain(y.to_numpy(float, na_value=np.nan))
        fitted_y = transform.forward(fitted_y)
    # A tree that saw a copy of a row has seen that row, so the forest gets each one once.
    original = duplicate_groups(rows, fitted_y)
    is_first = original == np.arange(len(rows))
    once = fitted_y if is_first.all() else fitted_y.astype(object).where(is_first)
    trees = forest(rows, once, task, weights, out_of_bag=True)

    def refittable(model: Pipeline, label: str) -> Explainer:
        """It is refitted when its residuals are first asked for, and on no more rows than it was fitted."""
        explainer = explain(model, label=label, reference="training")
        explainer.context.predictor.adapter.refit_rows = fitting_rows(rows, fitted_y, task)
        return explainer

    champion = refittable(trees, "Random forest")
    if _are_independent(champion.context.residual_source.refit_sampling):
        # A row's out-of-bag prediction comes from the trees that were grown without it, so it needs no refit.
        own = champion.context.predictor.at_reference
        unseen, fitted = own.copy(), fitting_rows(rows, once, task)
        out_of_bag = getattr(
            trees[-1], "oob_prediction_" if task == "regression" else "oob_decision_function_"
        )
        out_of_bag = transform.in_outcome_units(out_of_bag) if transform else out_of_bag
        unseen[fitted] = out_of_bag.reshape(len(out_of_bag), -1)
        champion = explain(trees, label="Random forest", predictions=unseen[original])
        vars(champion.context.predictor)["at_reference"] = own  # a pass over a huge table is worth saving
    if not challenger:
        return [champion]
    label = "Linear regression" if task == "regression" else "Logistic regression"
    return [champion, refittable(linear(rows, fitted_y, task, weights), label)]


def _weighted(
    data: pd.DataFrame, y: pd.Series, settings: Mapping[str, Any]
) -> tuple[pd.Series, Floats | None]:
    """The outcomes per unit of exposure, and how much each counts."""
    known = y.notna().to_numpy()
    amounts = {
        what: as_amounts(row_values(settings[what], data, what), known, what)
        for what in ("weights", "exposure")
        if settings.get(what) is not None
    }
    if not amounts:
        return y, None
    weights = np.prod(list(amounts.values()), axis=0)
    y = y.where(weights > 0)
    return y / amounts["exposure"] if "exposure" in amounts else y, weights


def _are_independent(sampling: Sampling) -> bool:
    """Otherwise the trees that left a row out have still seen its group, or later rows."""
    grouping = sampling.grouping
    few_repeats = grouping is None or (grouping.was_found and grouping.count > 0.8 * len(grouping.codes))
    return few_repeats and sampling.time is None


def fitting_rows(rows: pd.DataFrame, y: pd.Series, task: Task) -> Positions:
    """The rows with an outcome. Of a huge table, a seeded sample of them that holds every class."""
    known = np.flatnonzero(y.notna())
    most = np.clip(_MAX_CELLS // rows.shape[1], _MIN_ROWS, _MAX_ROWS)
    if len(known) <= most:
        return known
    shuffled = np.random.default_rng(0).permutation(known)
    classes = shuffled[~y.iloc[shuffled].duplicated()] if task == "classification" else shuffled[:0]
    return np.union1d(shuffled[:most], classes)


def forest(
    rows: pd.DataFrame, y: pd.Series, task: Task, weights: Floats | None = None, *, out_of_bag: bool = False
) -> Pipeline:
    """A fitted random forest."""
    rows, outcomes, weights = _sample(rows, y, task, weights)
    levels = OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1, max_categories=_MAX_LEVELS)
    steps = _by_kind(rows, "passthrough", levels)
    features = steps.fit_transform(rows)
    width = features.shape[1]
    if task == "regression":
        trees = RandomForestRegressor(min_samples_leaf=3, max_features=min(width, max(3, width // 3), 30))
    else:
        trees = RandomForestClassifier(min_samples_leaf=5, max_features=min(width, max(3, int(width**0.5))))
    trees.set_params(random_state=0, max_samples=min(len(rows), _ROWS_PER_TREE), warm_start=True, n_jobs=-1)
    for size in track(range(_TREES_AT_ONCE, _TREES + 1, _TREES_AT_ONCE), "Fitting a random forest"):
        trees.set_params(n_estimators=size, oob_score=out_of_bag and size == _TREES).fit(
            features, outcomes, weights
        )
    # Threads cost more than they save on the few rows of a profile.
    trees.set_params(warm_start=False, n_jobs=None, oob_score=False)
    return make_pipeline(steps, trees)


def linear(rows: pd.DataFrame, y: pd.Series, task: Task, weights: Floats | None = None) -> Pipeline:
    """A fitted ridge or logistic regression."""
    rows, outcomes, weights = _sample(rows, y, task, weights)
    levels = OneHotEncoder(handle_unknown="infrequent_if_exist", max_categories=_MAX_LEVELS)
    # The usual penalty assumes a mean weight of 1.
    penalty = 1.0 if weights is None else float(weights.mean())
    last = Ridge(penalty) if task == "regression" else LogisticRegression(C=1 / penalty, max_iter=2000)
    pipeline = Pipeline([("columns", _by_kind(rows, _filled(np.nan), levels)), ("model", last)])
    return pipeline.fit(rows, outcomes, **{} if weights is None else {"model__sample_weight": weights})


def _sample(
    rows: pd.DataFrame, y: pd.Series, task: Task, weights: Floats | None
) -> tuple[pd.DataFrame, Objects, Floats | None]:
    chosen = fitting_rows(rows, y, task)
    weights = None if weights is None else weights[chosen]
    # Through a list, since scikit-learn refuses booleans that missing values turned into objects.
    return rows.iloc[chosen], np.array(y.iloc[chosen].tolist()), weights


def _by_kind(rows: pd.DataFrame, numbers: Any, levels: Any) -> ColumnTransformer:
    places: dict[str, list[int]] = {}
    # By name, so that the order of a file's columns does not change the forest.
    for place, (_, dtype) in sorted(enumerate(rows.dtypes.items()), key=lambda column: str(column[1][0])):
        if dtype.kind in "mM":
            kind = f"time {place}"  # one by one, since each has its own unit and zone
        else:
            kind = "numbers" if is_numeric_dtype(dtype) and not is_bool_dtype(dtype) else "levels"
        places.setdefault(kind, []).append(place)
    steps = {"numbers": numbers, "levels": levels}
    return ColumnTransformer(
        [(kind, steps.get(kind, _filled(_NO_TIME)), own) for kind, own in places.items()]
    )


def _filled(missing: float) -> Pipeline:
    """Numbers on one scale, with the median for missing values and a column that marks those."""
    imputer = SimpleImputer(
        missing_values=missing, strategy="median", add_indicator=True, keep_empty_features=True
    )
    return make_pipeline(imputer, StandardScaler())
