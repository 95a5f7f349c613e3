import catboost
import glum
import lightgbm
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import xgboost
from sklearn import config_context
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import AdaBoostRegressor, RandomForestRegressor, VotingRegressor
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from paribus import ModelError
from paribus.explain_core.models.adapters import adapt

RNG = np.random.default_rng(0)
X = pd.DataFrame(RNG.random((3000, 2)), columns=["a", "b"])
YEARS, WEIGHTS = RNG.uniform(0.1, 1, 3000), RNG.integers(1, 5, 3000) * 1.0
CLAIMS = pd.Series(RNG.poisson(0.1 * np.exp(X["a"]) * YEARS))
RATE, OFFSET = CLAIMS / YEARS, np.log(YEARS)
CATBOOST = {"iterations": 10, "verbose": 0, "thread_count": 1, "allow_writing_files": False}
LIGHTGBM = {"objective": "poisson", "verbose": -1, "n_jobs": 1, "num_leaves": 4}
XGBOOST = {"objective": "count:poisson", "n_jobs": 1, "max_depth": 2, "n_estimators": 40}


def bound(model, **options):
    adapter = adapt(model, **options)
    adapter.bind(X)
    return adapter


def scaled(model):
    return make_pipeline(StandardScaler(), model)


WEIGHTED = {
    "ridge": lambda w: Ridge().fit(X, RATE, w),
    "adaboost": lambda w: AdaBoostRegressor(n_estimators=2, random_state=0).fit(X, RATE, w),
    "pipeline": lambda w: scaled(Ridge()).fit(X, RATE, ridge__sample_weight=w),
    "search": lambda w: GridSearchCV(scaled(Ridge()), {}, cv=2).fit(X, RATE, ridge__sample_weight=w),
    "target": lambda w: TransformedTargetRegressor(scaled(Ridge())).fit(X, RATE, ridge__sample_weight=w),
    "xgboost": lambda w: xgboost.XGBRegressor(**XGBOOST).fit(X, RATE, sample_weight=w),
    "lightgbm": lambda w: lightgbm.LGBMRegressor(**LIGHTGBM).fit(X, RATE, w),
    "booster": lambda w: lightgbm.train(LIGHTGBM, lightgbm.Dataset(X, RATE, weight=w), 5),
    "catboost": lambda w: scaled(catboost.CatBoostRegressor(**CATBOOST)).fit(
        X, RATE, catboostregressor__sample_weight=w
    ),
    "glum": lambda w: glum.GeneralizedLinearRegressor(family="poisson").fit(X, RATE, w),
    "statsmodels": lambda w: sm.WLS(RATE, X, np.ones(len(X)) if w is None else w).fit(),
}


@pytest.mark.parametrize("routing", [False, True])
@pytest.mark.parametrize("kind", WEIGHTED)
def test_weights_and_exposure_reach_the_estimator(kind, routing):
    model, expected = WEIGHTED[kind](None), WEIGHTED[kind](WEIGHTS * YEARS).predict(X)
    with config_context(enable_metadata_routing=routing):
        found = bound(model).refit(X, RATE, WEIGHTS, YEARS).call(X)
    np.testing.assert_allclose(found, expected, rtol=1e-5)


@pytest.mark.parametrize("scaler_too", [False, True])
def test_weights_are_routed_through_an_ensemble_of_pipelines(scaler_too):
    with config_context(enable_metadata_routing=True):
        scaler = StandardScaler().set_fit_request(sample_weight=scaler_too)
        line = make_pipeline(scaler, Ridge(1000).set_fit_request(sample_weight=True))
        model = VotingRegressor([("line", line)]).fit(X, RATE, sample_weight=WEIGHTS)
    np.testing.assert_allclose(bound(model).refit(X, RATE, WEIGHTS).call(X), model.predict(X))


def test_options_of_fit_survive_metadata_routing():
    table = X.assign(b=(5 * X["b"]).astype(int))
    with config_context(enable_metadata_routing=True):
        trees = lightgbm.LGBMRegressor(**LIGHTGBM).set_fit_request(categorical_feature=True)
        model = make_pipeline(trees).fit(table, RATE, categorical_feature=[1])
        np.testing.assert_allclose(bound(model).refit(table, RATE).call(table), model.predict(table))


@pytest.mark.parametrize("wrap", [scaled, lambda model: VotingRegressor([("one", scaled(model))])])
def test_a_model_that_takes_no_weights_says_so(wrap):
    with pytest.raises(ModelError, match="KNeighborsRegressor takes no sample weights"):
        bound(wrap(KNeighborsRegressor()).fit(X, RATE)).refit(X, RATE, WEIGHTS)


def with_offset(kind):
    """A model, and its own predictions at an offset of 0."""
    zero = np.zeros(len(X))
    if kind == "xgboost":
        model = xgboost.XGBRegressor(**XGBOOST).fit(X, CLAIMS, base_margin=OFFSET)
        return model, model.predict(X, base_margin=zero)
    if kind == "booster":
        model, expected = with_offset("xgboost")
        return xgboost.Booster(model_file=model.get_booster().save_raw()), expected
    if kind == "pipeline":
        model = scaled(xgboost.XGBRegressor(**XGBOOST)).fit(X, CLAIMS, xgbregressor__base_margin=OFFSET)
        return model, model.predict(X, base_margin=zero)
    if kind == "lightgbm":
        model = lightgbm.LGBMRegressor(**LIGHTGBM).fit(X, CLAIMS, init_score=OFFSET)
        return model, np.exp(model.predict(X, raw_score=True))
    if kind == "catboost":
        model = catboost.CatBoostRegressor(**CATBOOST, loss_function="Poisson", learning_rate=0.5)
        return model.fit(X, CLAIMS, baseline=OFFSET), model.predict(catboost.Pool(X, baseline=zero[:, None]))
    if kind == "glum":
        model = glum.GeneralizedLinearRegressor(family="poisson").fit(X, CLAIMS, offset=OFFSET)
        return model, model.predict(X, offset=zero)
    given = {"exposure": YEARS} if kind == "exposure" else {"offset": OFFSET}
    model = sm.GLM(CLAIMS, sm.add_constant(X), sm.families.Poisson(), **given).fit()
    return model, model.predict() / YEARS


NOTICED = ["xgboost", "booster", "pipeline", "lightgbm", "exposure", "offset"]


@pytest.mark.parametrize("kind", [*NOTICED, "catboost", "glum"])
def test_a_model_with_an_offset_predicts_per_unit(kind):
    model, expected = with_offset(kind)
    adapter = bound(model, per_unit=True)
    np.testing.assert_allclose(adapter.call(X), expected, rtol=1e-5)
    adapter.check_outcomes(RATE, YEARS)
    np.testing.assert_allclose(adapter.call(X), expected, rtol=1e-5)
    if adapter.can_refit:
        refitted = adapter.refit(X, RATE, exposure=YEARS).call(X)
        assert np.average(refitted, weights=YEARS) == pytest.approx(CLAIMS.sum() / YEARS.sum(), rel=0.15)


@pytest.mark.parametrize("kind", NOTICED)
def test_an_offset_without_an_exposure_is_refused(kind):
    with pytest.raises(ModelError, match="exposure="):
        bound(with_offset(kind)[0]).check_outcomes(CLAIMS)


@pytest.mark.parametrize("per_unit", [False, True])
@pytest.mark.parametrize("settings", [{}, {"subsample": 0.1}, {"base_score": 0.5}, {"base_score": 0.65}])
def test_xgboost_fitted_on_rates_is_left_as_it_is(settings, per_unit):
    model = xgboost.XGBRegressor(**XGBOOST, **settings).fit(X, RATE, sample_weight=YEARS)
    adapter = bound(model, per_unit=per_unit)
    adapter.check_outcomes(RATE, YEARS if per_unit else None)
    np.testing.assert_array_equal(adapter.call(X), model.predict(X))


def test_lightgbm_fitted_on_counts_is_left_as_it_is():
    assert not bound(lightgbm.LGBMRegressor(**LIGHTGBM).fit(X, CLAIMS)).omits_offset


def test_a_margin_is_found_where_the_rate_is_about_one():
    counts = pd.Series(np.random.default_rng(1).poisson(YEARS))
    model = xgboost.XGBRegressor(**XGBOOST).fit(X, counts, base_margin=OFFSET)
    adapter = bound(model, per_unit=True)
    adapter.check_outcomes(counts / YEARS, YEARS)
    np.testing.assert_allclose(adapter.call(X), model.predict(X, base_margin=np.zeros(len(X))), rtol=1e-5)


def test_a_forest_is_refitted_as_on_one_core_and_draws_no_more_rows_than_there_are():
    model = RandomForestRegressor(5, max_depth=3, max_samples=len(X), random_state=0).fit(X, RATE)
    twin = bound(model).refit(X[:900], RATE[:900]).model
    expected = RandomForestRegressor(5, max_depth=3, random_state=0).fit(X[:900], RATE[:900])
    np.testing.assert_array_equal(twin.predict(X), expected.predict(X))
    assert twin.n_jobs is None and model.max_samples == len(X)
