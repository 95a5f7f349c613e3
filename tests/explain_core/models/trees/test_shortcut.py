"""The shortcut gives the features that the whole pipeline gives, whatever it was asked before."""

import pickle
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import xgboost as xgb
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import ensemble as sk
from sklearn import preprocessing as pre
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline

from paribus.explain_core.models.trees import memory
from paribus.explain_core.models.trees.shortcut import Shortcut

NUMBERS, LEVELS = ["x", "single", "count"], ["town", "code", "flag", "tenths", "note"]


def columns(encoder, **options):
    numbers = make_pipeline(SimpleImputer(add_indicator=True), pre.StandardScaler())
    return make_column_transformer((encoder, LEVELS), (numbers, NUMBERS), **options)


def forest():
    return sk.RandomForestRegressor(5, random_state=0)


PIPELINES = {
    "sparse": make_pipeline(
        columns(pre.OneHotEncoder(handle_unknown="ignore"), sparse_threshold=1),
        xgb.XGBRegressor(n_estimators=8, n_jobs=1),
    ),
    "frames": make_pipeline(
        columns(pre.OneHotEncoder(handle_unknown="ignore", sparse_output=False)), pre.MinMaxScaler(), forest()
    ).set_output(transform="pandas"),
    "codes": make_pipeline(
        columns(pre.OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=np.nan)),
        sk.HistGradientBoostingRegressor(max_iter=8, categorical_features=[0, 1]),
    ),
    "in two branches": make_pipeline(
        make_column_transformer((pre.TargetEncoder(), ["town", "count"]), (SimpleImputer(), NUMBERS)),
        forest(),
    ),
    "no branches": make_pipeline(pre.OneHotEncoder(handle_unknown="ignore"), forest()),
}


@pytest.fixture(scope="module")
def fitted(subject, table):
    data, y = table("text")
    data["note"] = pd.Series(np.array(["a", None, np.nan], object)[np.digitize(y, [0, 2])], dtype=object)
    subjects = {name: subject(model.fit(data, y), data) for name, model in PIPELINES.items()}
    return {name: (each, each.walk()) for name, each in subjects.items()}


def assert_same(found, expected):
    np.testing.assert_array_equal(
        *(np.column_stack([own, *rest.values()]) for own, rest in (found, expected))
    )


POSITIONS = st.lists(st.integers(0, 399), min_size=1, max_size=12)


@settings(derandomize=True, deadline=None, max_examples=40, database=None)
@given(
    name=st.sampled_from(list(PIPELINES)),
    rows=POSITIONS,
    points=st.dictionaries(st.sampled_from(NUMBERS + LEVELS), POSITIONS),
    new_town=st.text("tz1", min_size=1, max_size=2),
)
def test_values_met_once_need_no_pipeline_again(fitted, name, rows, points, new_town):
    each, walk = fitted[name]
    rows, grids = each.data.iloc[rows].copy(), {name: each.data[name][at] for name, at in points.items()}
    rows.iloc[0, rows.columns.get_loc("town")] = new_town
    expected = replace(walk, shortcut=None).sweep(rows, grids, 0)
    assert_same(walk.sweep(rows, grids, 0), expected)
    assert_same(replace(walk, transform=pytest.fail).sweep(rows, grids, 0), expected)


def test_rare_levels_are_learnt_ahead(subject, table):
    data, y = table("text")
    data["town"] = [f"t{number}" for number in range(len(data))]
    steps = make_column_transformer((pre.OrdinalEncoder(), ["town"]), (SimpleImputer(), NUMBERS))
    each = subject(make_pipeline(steps, forest()).fit(data, y), data)
    each.assert_agrees(replace(each.walk(), transform=pytest.fail), data[::9])


def test_another_dtype_goes_through_the_whole_pipeline(fitted):
    each, walk = fitted["frames"]
    each.assert_agrees(walk, grids={"count": pd.Series([0.6, 1.6, np.nan])})
    each.assert_agrees(walk, each.data[:9].assign(count=1.6), {"x": each.data.x[:5]})


def test_a_small_memory_is_shared_by_threads_and_pickled(fitted, monkeypatch):
    each, walk = fitted["codes"]
    walk = pickle.loads(pickle.dumps(replace(walk, transform=replace(walk.transform, prepare=pd.DataFrame))))
    monkeypatch.setattr(memory, "_MAX_CELLS", 8 * len(LEVELS) * (memory._CELLS_PER_LEVEL + 1))

    def curves(start, walk=walk):
        towns = pd.Series([f"t{number}" for number in range(start, start + 3)], dtype=each.data.town.dtype)
        return walk.sweep(each.data[start : start + 2], {"town": towns}, 0)

    starts = [*range(30, 46), 60] * 2
    with ThreadPoolExecutor(4) as threads:
        for start, found in zip(starts, threads.map(curves, starts), strict=True):
            assert_same(found, curves(start, replace(walk, shortcut=None)))
    curves(99)
    assert len(walk.shortcut.memory._known[0]) <= 8


def test_the_check_covers_the_shortcut(fitted, monkeypatch):
    each, right = fitted["frames"][0], Shortcut.features

    def wrong_from(first_line):
        def features(self, rows, *others):
            if (found := right(self, rows, *others)) is not None:
                found[first_line(rows) :] += 0.3
            return found

        monkeypatch.setattr(Shortcut, "features", features)

    wrong_from(lambda rows: 0)
    assert each.walk().shortcut is None
    wrong_from(len)
    assert each.falls_back()
