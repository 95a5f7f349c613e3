"""Any grid, what is declined, and life in a server."""

import os
import pickle
import subprocess
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import lightgbm as lgb
import numpy as np
import pandas as pd
import pytest
import xgboost as xgb
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import ensemble as sk
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler

from paribus.explain_core.models.trees import families, tree_walk

QUIET = {"n_estimators": 10, "n_jobs": 1, "verbose": -1}


@pytest.fixture(scope="module")
def fitted(subject, table):
    """By name, a subject and its walk."""
    data, y = table("categories")
    data["town"] = data.town.cat.add_categories("unused")
    columns = make_column_transformer(
        (FunctionTransformer(np.cos), ["x"]),
        (OneHotEncoder(sparse_output=False), ["town"]),
        remainder="passthrough",
    )
    models = {
        "forest": make_pipeline(columns, sk.RandomForestRegressor(5, random_state=0)),
        "hist": sk.HistGradientBoostingRegressor(max_iter=10),
        "xgb": xgb.XGBRegressor(n_estimators=10, n_jobs=1, enable_categorical=True),
        "lgb": lgb.LGBMRegressor(**QUIET, min_data_per_group=5),
    }
    subjects = {name: subject(model.fit(data, y), data) for name, model in models.items()}
    return {name: (each, each.walk()) for name, each in subjects.items()}


VALUES = st.lists(st.floats(-4, 4) | st.integers(-9, 9).map(lambda n: n / 10) | st.just(np.nan), min_size=1)


@settings(derandomize=True, deadline=None, max_examples=80, database=None)
@given(
    name=st.sampled_from(["forest", "hist", "xgb", "lgb"]),
    rows=st.lists(st.integers(0, 399), min_size=1, max_size=8),
    numbers=st.dictionaries(st.sampled_from(["x", "tenths", "count"]), VALUES),
    towns=st.lists(st.integers(0, 399), min_size=1, max_size=50),
)
def test_grids_in_any_order_with_gaps_anywhere(fitted, name, rows, numbers, towns):
    each, walk = fitted[name]
    grids = {name: pd.Series(values) for name, values in numbers.items()} | {"town": each.data.town[towns]}
    each.assert_agrees(walk, each.data.iloc[rows], grids)


@pytest.mark.parametrize("name", ["forest", "xgb"])
def test_a_long_grid_and_none(fitted, name):
    each, walk = fitted[name]
    each.assert_agrees(walk, each.data[:2], {"x": pd.Series(np.linspace(-9, 9, 10_000))})
    each.assert_agrees(walk, grids={})


def test_a_curve_passes_exactly_through_its_row(fitted):
    for each, walk in fitted.values():
        rows = each.data[:30]
        own, curves = walk.profiles(rows, dict(rows.items()), 0)
        for curve in curves.values():
            np.testing.assert_array_equal(np.diag(curve), own)


def test_a_new_category_is_a_gap_only_where_the_model_says_so(fitted):
    towns = fitted["lgb"][0].data.town
    grids = {"town": pd.Series(pd.Categorical(["t3", "zoo"], categories=["zoo", *towns.cat.categories]))}
    for name in ("hist", "lgb"):
        fitted[name][0].assert_agrees(grids=grids)
    for name in ("forest", "xgb"):
        each, walk = fitted[name]
        with pytest.raises(ValueError, match="categor"):
            each.batched(each.data[:2], "town", grids["town"])
        assert walk.profiles(each.data[:2], grids, 0) is None


@pytest.mark.parametrize("values", [[np.inf], ["a"], pd.to_datetime(["2020-01-01"])], ids=str)
def test_values_that_a_model_may_refuse_are_declined(fitted, values):
    for each, walk in fitted.values():
        assert walk.profiles(each.data[:1], {"tenths": pd.Series(values)}, 0) is None
        assert walk.profiles(each.data[:1].assign(tenths=values), {}, 0) is None


def test_other_columns_and_outputs_are_declined(fitted):
    each, walk = fitted["lgb"]
    assert walk.profiles(each.data.iloc[:1, ::-1], {}, 0) is None
    assert walk.profiles(each.data[:1], {}, 1) is None


@pytest.mark.parametrize("value", [np.nan, 1e39])
def test_what_gradient_boosting_refuses_is_declined(value, subject, table):
    data, y = table()
    each = subject(sk.GradientBoostingRegressor(n_estimators=3).fit(data, y), data)
    assert each.walk().profiles(data[:1], {"x": pd.Series([0, value])}, 0) is None
    assert each.walk().profiles(data[:1].assign(x=value), {}, 0) is None


def test_a_grid_that_would_change_a_steps_precision_is_declined(subject, table):
    data, y = table()
    data = data[["single", "count"]].astype({"count": np.int8})
    each = subject(make_pipeline(StandardScaler(), sk.RandomForestRegressor(3)).fit(data, y), data)
    each.assert_agrees()
    assert each.walk().profiles(data[:1], {"count": pd.Series([0.5])}, 0) is None


class Capped(sk.RandomForestRegressor):
    def predict(self, rows):
        return np.minimum(super().predict(rows), 1e6)


@pytest.mark.parametrize(
    "model",
    [
        Capped(3),
        LinearRegression(),
        sk.GradientBoostingRegressor(n_estimators=3, init=LinearRegression()),
        xgb.XGBRegressor(n_estimators=3, booster="gblinear"),
        lgb.LGBMRegressor(**QUIET, linear_tree=True),
    ],
    ids=lambda model: type(model).__name__,
)
def test_other_models_fall_back(model, subject, table):
    data, y = table()
    assert subject(model.fit(data, y), data).falls_back()


def test_several_targets_fall_back(subject, table):
    data, y = table()
    assert subject(sk.RandomForestRegressor(3).fit(data, np.column_stack([y, -y])), data).falls_back()


def test_lightgbm_on_large_whole_numbers_in_an_array_falls_back(subject):
    data = pd.DataFrame({"time": 2**30 + 1000 * np.arange(200)})
    model = lgb.train({"verbose": -1}, lgb.Dataset(data.to_numpy(), np.arange(200.0)), 3)
    assert subject(model, data, arrays=True).falls_back()
    subject(model, data).assert_agrees()


def test_the_check_sees_a_small_difference(fitted):
    each, _ = fitted["lgb"]

    def off_at_gaps(rows):
        return each.predict(rows) + 1e-8 * rows[["tenths"]].isna().to_numpy()

    assert tree_walk(each.model, each.data, off_at_gaps, each.prepare) is None


def test_the_check_sees_the_wrong_precision(fitted, monkeypatch):
    each, walk = fitted["hist"]
    wrong = walk.ensemble, replace(walk.input_format, single_precision=True)
    monkeypatch.setattr(families, "import_trees", lambda *_: wrong)
    assert each.falls_back()


def test_pickled_and_shared_by_threads(fitted):
    each, walk = fitted["forest"]
    walk = pickle.loads(pickle.dumps(replace(walk, transform=replace(walk.transform, prepare=pd.DataFrame))))
    each.assert_agrees(walk)
    grids = each.grids()

    def curve(start):
        return walk.profiles(each.data[start:], grids, 0)[1]["x"]

    with ThreadPoolExecutor(4) as threads:
        for start, found in enumerate(threads.map(curve, range(8))):
            np.testing.assert_array_equal(found, curve(start))


def run(code, **environment):
    subprocess.run([sys.executable, "-c", code], check=True, env=os.environ | environment)


def test_turning_a_model_down_imports_nothing_heavy():
    run(
        "import sys; from paribus.explain_core.models.trees import tree_walk\n"
        "assert tree_walk(len, None, None, None) is None\n"
        "assert not {'numba', 'treelite', 'xgboost', 'lightgbm', 'sklearn'} & set(sys.modules)"
    )


def test_the_kernel_compiles_with_nowhere_to_cache_it():
    run(
        "from numba.core import caching; caching.CacheImpl._locator_classes = []\n"
        "from paribus.explain_core.models.trees.kernel import walk\n"
        "assert len(walk.signatures) == 1 and walk.stats.cache_path is None"
    )


def test_a_failed_walk_is_logged(fitted, caplog):
    each, _ = fitted["hist"]
    assert tree_walk(each.model, each.data, lambda rows: each.predict(rows) + 1, each.prepare) is None
    assert "the walk and predict disagree" in caplog.text


def test_building_silences_only_its_own_thread(fitted):
    each, _ = fitted["hist"]
    before = list(warnings.filters)

    def predict(rows):
        warnings.warn("in the check", stacklevel=1)
        with ThreadPoolExecutor(1) as other:
            assert isinstance(other.submit(warnings.warn, "elsewhere").exception(), UserWarning)
        return each.predict(rows)

    assert tree_walk(each.model, each.data, predict, each.prepare) is not None
    assert warnings.filters == before


@pytest.mark.parametrize("rows", [1, 2, 64, 65, 200])
def test_rows_travel_in_groups_of_any_size(rows, subject, table, monkeypatch):
    from lightgbm import LGBMRegressor

    monkeypatch.setattr("paribus.explain_core.models.trees.ensemble.WALKS_PER_THREAD", 1)
    data, y = table("categories")
    model = LGBMRegressor(n_estimators=12, n_jobs=1, verbose=-1, min_child_samples=3, min_data_per_group=5)
    subject(model.fit(data, y), data).assert_agrees(rows=data[:rows])
