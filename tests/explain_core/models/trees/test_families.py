"""The walk serves each family of tree models, and gives the model's own answers."""

import lightgbm as lgb
import numpy as np
import pandas as pd
import pytest
import xgboost as xgb
from sklearn import ensemble as sk
from sklearn import tree
from sklearn.base import clone

FEW = {"n_estimators": 8, "random_state": 0}
HIST = {"max_iter": 8, "random_state": 0, "min_samples_leaf": 5}
XGB = {**FEW, "n_jobs": 1, "enable_categorical": True}
LGB = {**FEW, "n_jobs": 1, "verbose": -1, "min_child_samples": 5, "min_data_per_group": 5, "cat_smooth": 1}
BAGGED = {"subsample": 0.7, "subsample_freq": 1}

CASES = {
    "tree": (tree.DecisionTreeRegressor(random_state=0), "gaps", "regression"),
    "tree classes": (tree.DecisionTreeClassifier(random_state=0), "gaps", "multiclass"),
    "tree of one leaf": (tree.DecisionTreeRegressor(min_samples_split=999), "numbers", "regression"),
    "extra tree": (tree.ExtraTreeClassifier(random_state=0), "numbers", "binary"),
    "forest": (sk.RandomForestRegressor(**FEW), "gaps", "regression"),
    "forest weighted": (sk.RandomForestClassifier(**FEW, class_weight={0: 1, 1: 5}), "gaps", "binary"),
    "forest monotone": (
        sk.RandomForestRegressor(**FEW, monotonic_cst=[1, 0, 0, 0, 0]),
        "numbers",
        "positive",
    ),
    "extra trees": (sk.ExtraTreesClassifier(**FEW, min_samples_leaf=3), "gaps", "multiclass"),
    "boosting": (sk.GradientBoostingRegressor(**FEW, loss="huber"), "numbers", "regression"),
    "boosting binary": (sk.GradientBoostingClassifier(**FEW, init="zero"), "numbers", "binary"),
    "boosting adaboost": (sk.GradientBoostingClassifier(**FEW, loss="exponential"), "numbers", "binary"),
    "boosting classes": (sk.GradientBoostingClassifier(**FEW), "numbers", "multiclass"),
    "boosting stopped": (
        sk.GradientBoostingRegressor(n_estimators=500, n_iter_no_change=1, tol=0.1, random_state=0),
        "numbers",
        "regression",
    ),
    "hist": (sk.HistGradientBoostingRegressor(**HIST), "gaps", "regression"),
    "hist poisson": (sk.HistGradientBoostingRegressor(**HIST, loss="poisson"), "categories", "positive"),
    "hist gamma": (sk.HistGradientBoostingRegressor(**HIST, loss="gamma"), "numbers", "positive"),
    "hist stopped": (sk.HistGradientBoostingClassifier(**HIST, early_stopping=True), "categories", "binary"),
    "hist classes": (sk.HistGradientBoostingClassifier(**HIST), "categories", "multiclass"),
    "hist text": (
        sk.HistGradientBoostingRegressor(**HIST, categorical_features=["town", "count", "flag", "code"]),
        "text",
        "regression",
    ),
    "xgb": (xgb.XGBRegressor(**XGB), "categories", "regression"),
    "xgb binary": (xgb.XGBClassifier(**XGB, base_score=0.2), "gaps", "binary"),
    "xgb classes": (xgb.XGBClassifier(**XGB, max_cat_to_onehot=99), "categories", "multiclass"),
    "xgb softmax": (xgb.XGBClassifier(**XGB, objective="multi:softmax"), "gaps", "multiclass"),
    "xgb vectors": (xgb.XGBClassifier(**XGB, multi_strategy="multi_output_tree"), "gaps", "multiclass"),
    "xgb tweedie": (xgb.XGBRegressor(**XGB, objective="reg:tweedie"), "gaps", "positive"),
    "xgb dart": (xgb.XGBRegressor(**XGB, booster="dart", rate_drop=0.4), "categories", "regression"),
    "xgb pruned": (xgb.XGBRegressor(**FEW, tree_method="exact", gamma=5), "gaps", "regression"),
    "xgb marker": (xgb.XGBRegressor(**XGB, missing=0.1), "numbers", "regression"),
    "xgb zero marker": (xgb.XGBRegressor(**XGB, missing=0), "categories", "regression"),
    "xgb forest": (xgb.XGBRFClassifier(**XGB), "gaps", "multiclass"),
    "lgb": (lgb.LGBMRegressor(**LGB), "categories", "regression"),
    "lgb binary": (lgb.LGBMClassifier(**LGB, sigmoid=0.5), "gaps", "binary"),
    "lgb classes": (lgb.LGBMClassifier(**LGB), "categories", "multiclass"),
    "lgb one against all": (lgb.LGBMClassifier(**LGB, objective="multiclassova"), "gaps", "multiclass"),
    "lgb poisson": (lgb.LGBMRegressor(**LGB, objective="poisson"), "gaps", "positive"),
    "lgb root": (lgb.LGBMRegressor(**LGB, reg_sqrt=True), "gaps", "regression"),
    "lgb dart": (lgb.LGBMRegressor(**LGB, boosting_type="dart"), "gaps", "regression"),
    "lgb forest": (lgb.LGBMClassifier(**LGB, **BAGGED, boosting_type="rf"), "gaps", "multiclass"),
    "lgb zero missing": (lgb.LGBMRegressor(**LGB, zero_as_missing=True), "categories", "regression"),
    "lgb no missing": (lgb.LGBMRegressor(**LGB, use_missing=False), "categories", "regression"),
}


@pytest.mark.parametrize("case", CASES)
def test_walk_gives_the_models_answers(case, subject, table):
    model, kind, task = CASES[case]
    data, y = table(kind, task)
    subject(clone(model).fit(data, y), data).assert_agrees()


@pytest.mark.parametrize("case", ["forest", "boosting", "hist", "xgb binary", "lgb binary"])
def test_values_on_and_beside_every_threshold(case, subject, table):
    model, kind, task = CASES[case]
    data, y = table(kind, task)
    data = data.astype(float).set_axis([3, ("a", 1), None, "x", 2.5], axis="columns")
    fitted = subject(clone(model).fit(data.to_numpy(), y), data, arrays=True)
    walk = fitted.walk()
    splits = walk.ensemble.nodes.splits
    exact = splits["threshold"][(splits["feature"] == 0) & (np.abs(splits["threshold"]) < 99)]
    both = [exact, exact.astype(np.float32), np.array([0, 1e-35, -1e-35, -1e-36])]
    grid = np.unique(np.concatenate([*both, *(np.nextafter(at, way) for at in both for way in (-99, 99))]))
    fitted.assert_agrees(walk, grids={3: pd.Series(grid)})


@pytest.mark.parametrize("task", ["binary", "multiclass"])
def test_early_stopping_and_native_boosters(task, subject, table):
    data, y = table("categories", task)
    noise = np.random.default_rng(0).permutation(y)
    wrapper = xgb.XGBClassifier(**{**XGB, "n_estimators": 30}, early_stopping_rounds=4)
    wrapper.fit(data, y, eval_set=[(data, noise)], verbose=False)
    assert wrapper.best_iteration + 1 < wrapper.get_booster().num_boosted_rounds()
    train = lgb.Dataset(data, y)
    objective = {"objective": task, "num_class": 4 if task == "multiclass" else 1, "verbose": -1}
    booster = lgb.train(
        objective,
        train,
        valid_sets=[train.create_valid(data, noise)],
        callbacks=[lgb.early_stopping(4, verbose=False)],
        keep_training_booster=True,
    )
    assert booster.best_iteration < booster.current_iteration()
    for model in (wrapper, wrapper.get_booster(), booster):
        subject(model, data).assert_agrees()


@pytest.mark.parametrize("case", ["hist poisson", "xgb", "lgb"])
def test_categories_in_another_order_than_at_fit(case, subject, table):
    model, kind, task = CASES[case]
    data, y = table(kind, task)
    model = clone(model).fit(data, y)
    for name in ("town", "code"):
        data[name] = data[name].cat.reorder_categories(list(data[name].cat.categories)[::-1])
    subject(model, data).assert_agrees()


@pytest.mark.parametrize("case", ["hist poisson", "xgb", "lgb"])
def test_levels_that_are_not_ascii(case, subject, table):
    model, kind, task = CASES[case]
    data, y = table(kind, task)
    data["code"] = data.code.cat.rename_categories(["Zürich", "Łódź", "Bern", "Genève"])
    subject(clone(model).fit(data, y), data).assert_agrees()


@pytest.mark.parametrize("case", ["forest", "hist", "xgb binary", "lgb binary"])
def test_nullable_columns(case, subject, table):
    model, kind, task = CASES[case]
    data, y = table(kind, task)
    data = data.convert_dtypes()
    data.loc[::7, "count"] = pd.NA
    subject(clone(model).fit(data, y), data).assert_agrees()


def test_codes_declared_categorical(subject, table):
    data, y = table("numbers")
    grids = {"count": pd.Series([-3, -1, 0, 1, 2, 3, 5, 31, 32, 64, 1e6, np.nan])}
    models = [
        lgb.LGBMRegressor(**LGB).fit(data, y, categorical_feature=["count"]),
        xgb.XGBRegressor(**XGB, feature_types=["q", "q", "q", "c", "q"]).fit(data.to_numpy(float), y),
    ]
    for model in models:
        fitted = subject(model, data.astype(float), arrays=isinstance(model, xgb.XGBRegressor))
        assert fitted.walk().ensemble.nodes.splits["categorical"].any()
        fitted.assert_agrees(grids=grids)
        assert fitted.walk().profiles(fitted.data[:1], {"count": pd.Series([-0.5])}, 0) is None
