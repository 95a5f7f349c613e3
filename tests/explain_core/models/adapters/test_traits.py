import catboost
import lightgbm
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
import xgboost
from imblearn.pipeline import make_pipeline as make_sampling_pipeline
from imblearn.under_sampling import RandomUnderSampler
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.ensemble import (
    GradientBoostingRegressor,
    HistGradientBoostingRegressor,
    IsolationForest,
    VotingRegressor,
)
from sklearn.linear_model import LogisticRegression, QuantileRegressor, Ridge
from sklearn.model_selection import FixedThresholdClassifier, GridSearchCV, TunedThresholdClassifierCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

import paribus
from paribus.explain_core.models.adapters import adapt

RNG = np.random.default_rng(0)
X = pd.DataFrame(RNG.normal(size=(200, 2)), columns=["a", "b"])
Y = 3 * X["a"] + RNG.normal(size=200)
EVENT = (Y + RNG.logistic(size=200) > 1).astype(int)
CATBOOST = {"iterations": 3, "verbose": 0, "thread_count": 1, "allow_writing_files": False}
LIGHTGBM = {"n_estimators": 3, "verbose": -1, "n_jobs": 1}
XGBOOST = {"n_estimators": 3, "n_jobs": 1}


class Subclass(Ridge):
    pass


def scaled_by(function):
    return make_pipeline(make_column_transformer((FunctionTransformer(function), ["a"])), Ridge())


@pytest.mark.parametrize(
    ("model", "safe"),
    [
        (scaled_by(np.exp), True),
        (make_pipeline(StandardScaler(), lightgbm.LGBMRegressor(**LIGHTGBM)), True),
        (xgboost.XGBRegressor(**XGBOOST), True),
        (GridSearchCV(Ridge(), {"alpha": [1]}, scoring=lambda *_: 0, cv=2), True),
        (xgboost.XGBRegressor(booster="gblinear", **XGBOOST), False),
        (scaled_by(lambda rows: rows), False),
        (Subclass(), False),
        (VotingRegressor([("a", Ridge()), ("b", Subclass())]), False),
    ],
)
def test_only_known_libraries_are_thread_safe(model, safe):
    assert adapt(model.fit(X, Y)).thread_safe is safe
    assert not adapt(model.predict).thread_safe
    assert not adapt(model, lambda model, rows: model.predict(rows)).thread_safe


@pytest.mark.parametrize(
    ("model", "level"),
    [
        (make_pipeline(StandardScaler(), QuantileRegressor(quantile=0.8)), 0.8),
        (GradientBoostingRegressor(loss="quantile", alpha=0.8, n_estimators=3), 0.8),
        (GradientBoostingRegressor(n_estimators=3), None),
        (HistGradientBoostingRegressor(loss="quantile", quantile=0.8, max_iter=3), 0.8),
        (HistGradientBoostingRegressor(loss="absolute_error", max_iter=3), 0.5),
        (lightgbm.LGBMRegressor(objective="quantile", alpha=0.8, **LIGHTGBM), 0.8),
        (lightgbm.LGBMRegressor(**LIGHTGBM), None),
        (xgboost.XGBRegressor(objective="reg:quantileerror", quantile_alpha=0.8, **XGBOOST), 0.8),
        (catboost.CatBoostRegressor(loss_function="Quantile:alpha=0.8", **CATBOOST), 0.8),
        (VotingRegressor([("a", QuantileRegressor(quantile=0.8)), ("b", Ridge())]), None),
    ],
)
def test_quantile(model, level):
    assert adapt(model.fit(X, Y)).quantile == level


def test_quantile_of_statsmodels():
    assert adapt(smf.quantreg("y ~ a", X.assign(y=Y)).fit(0.8)).quantile == 0.8


@pytest.mark.parametrize(
    ("model", "how"),
    [
        (LogisticRegression(), None),
        (make_pipeline(StandardScaler(), LogisticRegression(class_weight="balanced")), "class weights"),
        (CalibratedClassifierCV(LogisticRegression(class_weight="balanced"), cv=2), None),
        (make_sampling_pipeline(RandomUnderSampler(), LogisticRegression()), "resampling"),
        (xgboost.XGBClassifier(scale_pos_weight=3, **XGBOOST), "class weights"),
        (xgboost.XGBClassifier(**XGBOOST), None),
        (lightgbm.LGBMClassifier(is_unbalance=True, **LIGHTGBM), "class weights"),
        (catboost.CatBoostClassifier(auto_class_weights="Balanced", **CATBOOST), "class weights"),
        (catboost.CatBoostClassifier(**CATBOOST), None),
    ],
)
def test_rebalancing(model, how):
    assert adapt(model.fit(X, EVENT)).rebalanced == how


@pytest.mark.parametrize(
    "model",
    [
        make_pipeline(StandardScaler(), FixedThresholdClassifier(LogisticRegression(), threshold=0.2)),
        FixedThresholdClassifier(LogisticRegression(), threshold=0.2, pos_label=0),
        TunedThresholdClassifierCV(LogisticRegression(), cv=2),
        catboost.CatBoostClassifier(**CATBOOST),
    ],
)
def test_the_threshold_gives_the_models_own_decisions(model):
    model.fit(X, EVENT)
    if hasattr(model, "set_probability_threshold"):
        model.set_probability_threshold(0.4)
    decided = model.predict_proba(X)[:, 1] >= adapt(model).threshold
    np.testing.assert_array_equal(decided, model.predict(X))


def test_an_outlier_detector_is_explained_by_its_score():
    model = make_pipeline(StandardScaler(), IsolationForest(n_estimators=5)).fit(X)
    assert (adapt(model).score_name, adapt(model).threshold) == ("inlier score", 0)
    np.testing.assert_allclose(paribus.Explainer(model, X).predict(X), model.decision_function(X))


def test_risk_and_ranking_scores_are_named():
    months = np.exp(Y / 3)
    cox = sm.PHReg(months, X).fit()
    names = {
        "hazard ratio": xgboost.XGBRegressor(objective="survival:cox", **XGBOOST).fit(X, months),
        "log hazard ratio": cox,
        "ranking score": lightgbm.LGBMRanker(**LIGHTGBM).fit(X, EVENT, group=[100, 100]),
    }
    assert [adapt(model).score_name for model in names.values()] == list(names)
    np.testing.assert_allclose(paribus.Explainer(cox, X).predict(X), X @ cox.params)


@pytest.mark.parametrize(
    "model",
    [
        xgboost.XGBClassifier(**XGBOOST),
        make_pipeline(StandardScaler(), OneVsRestClassifier(LogisticRegression())),
        catboost.CatBoostClassifier(loss_function="MultiLogloss", **CATBOOST),
    ],
)
def test_labels_are_not_read_as_classes(model):
    model.fit(X, (X > 0).astype(int).to_numpy())
    with pytest.raises(paribus.ModelError, match="several outcomes"):
        paribus.Explainer(model, X)
