"""Two ordinary scikit-learn pipelines, whose steps act column by column so that the tree walk applies."""

from typing import Any, Self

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
from paribus.explain_core.explainer import Explainer
from paribus.explain_core.models.target import Task
from paribus.explain_core.utils.arrays import Positions
from paribus.explain_core.utils.progress import track

_MAX_ROWS, _MAX_CELLS, _MIN_ROWS = 20_000, 400_000, 1_000
_MAX_LEVELS = 50
_TREES, _TREES_AT_ONCE, _ROWS_PER_TREE = 100, 25, 5_000
#: scikit-learn reads dates and durations as counts of their unit, and NaT as this count.
_NO_TIME = float(np.iinfo(np.int64).min)


def fit_baselines(
    rows: pd.DataFrame, y: pd.Series, task: Task, target_class: Any = None, *, challenger: bool = True
) -> list[Explainer]:
    """Explainers whose residuals all come from fits that never saw the row."""
    # A tree that saw a copy of a row has seen that row, so the forest gets each one once.
    original = duplicate_groups(rows, y)
    once = y if (is_first := original == np.arange(len(rows))).all() else y.astype(object).where(is_first)
    trees, fitted = forest(rows, once, task, out_of_bag=True), fitting_rows(rows, once, task)
    own = Explainer(trees, rows).context.predictor.at_reference
    # A row's out-of-bag prediction comes from the trees that were grown without it, so it needs no refit.
    unseen = own.copy()
    out_of_bag = getattr(trees[-1], "oob_prediction_" if task == "regression" else "oob_decision_function_")
    unseen[fitted] = out_of_bag.reshape(len(out_of_bag), -1)
    unseen = unseen[original]
    champion = Explainer(trees, rows, y, label="Random forest", target_class=target_class, predictions=unseen)
    vars(champion.context.predictor)["at_reference"] = own  # a pass over a huge table is worth saving
    if not challenger:
        return [champion]
    # This one is refitted only when its residuals are first asked for.
    label = "Linear regression" if task == "regression" else "Logistic regression"
    lines = linear(rows, y, task)
    return [champion, Explainer(lines, rows, y, label=label, target_class=target_class, reference="training")]


def fitting_rows(rows: pd.DataFrame, y: pd.Series, task: Task) -> Positions:
    """The rows with an outcome. Of a huge table, a seeded sample of them that holds every class."""
    known = np.flatnonzero(y.notna())
    most = np.clip(_MAX_CELLS // rows.shape[1], _MIN_ROWS, _MAX_ROWS)
    if len(known) <= most:
        return known
    shuffled = np.random.default_rng(0).permutation(known)
    classes = shuffled[~y.iloc[shuffled].duplicated()] if task == "classification" else shuffled[:0]
    return np.union1d(shuffled[:most], classes)


def forest(rows: pd.DataFrame, y: pd.Series, task: Task, *, out_of_bag: bool = False) -> Pipeline:
    """A fitted random forest."""
    rows, outcomes = _sample(rows, y, task)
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
        trees.set_params(n_estimators=size, oob_score=out_of_bag and size == _TREES).fit(features, outcomes)
    # Threads cost more than they save on the few rows of a profile.
    return make_pipeline(steps, trees.set_params(warm_start=False, n_jobs=None))


def linear(rows: pd.DataFrame, y: pd.Series, task: Task) -> Pipeline:
    """A fitted ridge or logistic regression."""
    levels = OneHotEncoder(handle_unknown="infrequent_if_exist", max_categories=_MAX_LEVELS)
    last = Ridge() if task == "regression" else LogisticRegression(max_iter=2000)
    return _SampledPipeline([("columns", _by_kind(rows, _filled(np.nan), levels)), ("model", last)]).fit(
        rows, y
    )


class _SampledPipeline(Pipeline):  # type: ignore[misc]
    """Keeps the refits on a huge table as quick as the first fit."""

    def fit(self, rows: pd.DataFrame, y: pd.Series) -> Self:
        super().fit(*_sample(rows, y, "regression" if isinstance(self[-1], Ridge) else "classification"))
        return self


def _sample(rows: pd.DataFrame, y: pd.Series, task: Task) -> tuple[pd.DataFrame, Any]:
    chosen = fitting_rows(rows, y, task)
    # Through a list, since scikit-learn refuses booleans that missing values have turned into objects.
    return rows.iloc[chosen], np.array(y.iloc[chosen].tolist())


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
