"""CatBoost's symmetric trees give its own answers, with the statistics of its levels."""

import pickle

import numpy as np
import pandas as pd
import pytest
from catboost import CatBoostClassifier, CatBoostRegressor

from paribus import Explainer

FEW = {"iterations": 25, "depth": 4, "verbose": 0, "allow_writing_files": False, "thread_count": 1}
LEVELS = {"cat_features": ["town", "code", "count"]}
STATISTICS = ["Buckets", "Counter", "BinarizedTargetMeanValue", "Borders:TargetBorderCount=3"]
CASES = {
    "numbers": ({}, "gaps", "regression"),
    "gaps are large": ({"nan_mode": "Max"}, "gaps", "binary"),
    "poisson": ({"loss_function": "Poisson"}, "numbers", "positive"),
    "classes": ({}, "gaps", "multiclass"),
    "one-hot": ({**LEVELS, "one_hot_max_size": 50}, "text", "regression"),
    "single statistics": (LEVELS, "text", "binary"),
    "combinations": ({**LEVELS, "iterations": 200, "one_hot_max_size": 4}, "text", "regression"),
    "combinations, classes": ({**LEVELS, "iterations": 200, "depth": 3}, "text", "multiclass"),
    "other statistics": ({**LEVELS, "simple_ctr": STATISTICS}, "text", "regression"),
}


def fitted(name, table):
    settings, kind, task = CASES[name]
    data, y = table(kind, task)
    data = data.fillna({"town": "none"}) if kind == "text" else data
    model = (CatBoostClassifier if task in ("binary", "multiclass") else CatBoostRegressor)(**FEW | settings)
    return model.fit(data[:300], y[:300]), data


@pytest.mark.parametrize("name", CASES)
def test_profiles_and_contributions_are_the_models_own(name, subject, table):
    model, data = fitted(name, table)
    case = subject(model, data)
    walk = pickle.loads(pickle.dumps(case.walk()))
    case.assert_agrees(walk, data[-12:], case.grids(50))
    assert walk.splits_by_column == ("combinations" not in name)

    found = Explainer(model, data).contributions(data[-2:], against=data[:20])
    called = Explainer(lambda rows: case.predict(rows)[:, -1], data[:20]).contributions(data[-2:])
    is_linked = walk.splits_by_column and CASES[name][2] != "regression"
    assert found.method == ("rescaled" if is_linked else "exact")
    np.testing.assert_allclose(
        found.values, called.values, atol=0.2 * np.abs(called.values).max() * is_linked + 1e-9
    )


def test_a_new_level_goes_to_the_models_own_predict(table):
    model, data = fitted("single statistics", table)
    explainer, row = Explainer(model, data[data.town != "t3"]), data[:1].assign(town="t3")
    assert explainer.context.predictor.walk is not None
    curve = explainer.profile(row, "tenths").frame()
    rows = pd.concat([row] * len(curve)).assign(tenths=curve["value"].to_numpy())
    np.testing.assert_allclose(curve["prediction"], model.predict_proba(rows)[:, 1])


def test_trees_that_are_not_symmetric_are_left_to_predict(subject, table):
    data, y = table()
    assert subject(CatBoostRegressor(**FEW, grow_policy="Depthwise").fit(data, y), data).falls_back()
