import catboost
import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost
from sklearn.compose import make_column_transformer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from paribus import Explainer, ModelError, ParibusError
from paribus.explain_core.models.adapters import adapt

XGB = {"n_estimators": 8, "max_depth": 3, "enable_categorical": True, "n_jobs": 1}
LGBM = {"n_estimators": 8, "verbose": -1, "n_jobs": 1, "min_data_per_group": 5}
CAT = {"iterations": 8, "depth": 3, "verbose": 0, "allow_writing_files": False, "thread_count": 1}


def matrix(rows, y=None):
    return xgboost.DMatrix(rows, y, enable_categorical=True)


def train_lightgbm(rows, y, **settings):
    return lightgbm.train(
        {"verbose": -1, "num_threads": 1, "min_data_per_group": 5} | settings, lightgbm.Dataset(rows, y), 8
    )


def piped(last):
    scale = make_column_transformer((StandardScaler(), ["floor area"]), remainder="passthrough")
    return make_pipeline(scale.set_output(transform="pandas"), last)


REGRESSORS = {
    "xgboost": lambda rows, y: xgboost.XGBRegressor(**XGB).fit(rows, y),
    "xgboost booster": lambda rows, y: xgboost.train({"max_depth": 3}, matrix(rows, y), 8),
    "xgboost pipeline": lambda rows, y: piped(xgboost.XGBRegressor(**XGB)).fit(rows, y),
    "lightgbm": lambda rows, y: lightgbm.LGBMRegressor(**LGBM).fit(rows, y),
    "lightgbm booster": train_lightgbm,
    "lightgbm pipeline": lambda rows, y: piped(lightgbm.LGBMRegressor(**LGBM)).fit(rows, y),
    "lightgbm search": lambda rows, y: GridSearchCV(lightgbm.LGBMRegressor(**LGBM), {}, cv=2).fit(rows, y),
    "catboost": lambda rows, y: catboost.CatBoostRegressor(**CAT).fit(rows, y, ["district", "zone"]),
}
TABLES = {
    "as fitted": lambda typed, flats: typed,
    "plain": lambda typed, flats: flats,
    "other orders": lambda typed, flats: flats.astype({"district": "category", "zone": "category"}).iloc[
        :, ::-1
    ],
}


def own_predict(model):
    return (lambda rows: model.predict(matrix(rows))) if isinstance(model, xgboost.Booster) else model.predict


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize("kind", REGRESSORS)
def test_native_categories(kind, table, typed, flats, price, agrees):
    model, given = REGRESSORS[kind](typed, price), TABLES[table](typed, flats)
    explainer = Explainer(model, given, price)
    agrees(explainer, own_predict(model), typed, given, rtol=1e-5)
    assert explainer.context.table.names == list(flats.columns)
    assert "district" in adapt(model).text_columns


@pytest.mark.parametrize("kind", REGRESSORS)
def test_leaves_decide_the_prediction(kind, typed, flats, price):
    explainer = Explainer(REGRESSORS[kind](typed, price), flats)
    leaves = explainer.context.predictor.leaves(explainer.context.table.data)
    groups = pd.Series(explainer.context.reference_predictions).groupby([str(row) for row in leaves.tolist()])
    assert leaves.shape == (len(flats), 8)
    assert 4 < groups.ngroups < len(flats) / 2
    assert (groups.max() == groups.min()).all()


@pytest.mark.parametrize("kind", [kind for kind in REGRESSORS if kind != "xgboost booster"])
def test_a_refit_is_the_same_kind_of_model(kind, typed, flats, price, capfd):
    model = REGRESSORS[kind](typed, price)
    adapter = Explainer(model, flats, price).context.predictor.adapter
    rows = adapter.align(flats)
    np.testing.assert_allclose(adapter.refit(rows, price).call(rows), model.predict(typed), rtol=1e-6)
    assert capfd.readouterr().out == ""


@pytest.mark.parametrize("kind", ["xgboost", "xgboost booster", "lightgbm", "xgboost pipeline"])
def test_an_unseen_level_counts_as_missing(kind, typed, flats, price):
    model = REGRESSORS[kind](typed, price)
    flats.loc[0, "district"], typed.loc[0, "district"] = "Ursus", np.nan
    explainer = Explainer(model, flats)
    np.testing.assert_allclose(explainer.context.reference_predictions, own_predict(model)(typed))
    row = explainer.row(0)
    assert row["district"] == "Ursus"
    row["district"] = "Bielany"
    np.testing.assert_allclose(explainer.predict(row), own_predict(model)(typed)[:1])


@pytest.mark.parametrize("kind", ["xgboost", "lightgbm", "catboost"])
def test_levels_beyond_ascii(kind, typed, price):
    names = {"Wola": "Żoliborz", "Praga": "Śródmieście"}
    typed["district"] = typed["district"].cat.rename_categories(names)
    model = REGRESSORS[kind](typed, price)
    np.testing.assert_allclose(Explainer(model, typed).context.reference_predictions, model.predict(typed))


def test_xgboost_levels_beyond_ascii_from_plain_text(flats, price):
    flats["district"] = flats["district"].replace({"Wola": "Żoliborz", "Praga": "Śródmieście"})
    in_order = flats.astype({"district": "category"})
    model = REGRESSORS["xgboost"](in_order, price)
    np.testing.assert_allclose(Explainer(model, flats).predict(flats), model.predict(in_order))
    backwards = pd.CategoricalDtype(in_order["district"].cat.categories[::-1])
    with pytest.raises(ParibusError, match="Give the column the category dtype"):
        Explainer(REGRESSORS["xgboost"](flats.astype({"district": backwards}), price), flats)


def test_lightgbm_with_an_ordered_category_and_declared_codes(typed, flats, price, agrees):
    table = typed.assign(district=typed["district"].cat.as_ordered(), zone=flats["zone"])
    model = lightgbm.LGBMRegressor(**LGBM).fit(table, price, categorical_feature=["zone"])
    explainer = Explainer(model, flats, price)
    agrees(explainer, model.predict, table, flats)
    adapter, rows = explainer.context.predictor.adapter, explainer.context.table.data
    np.testing.assert_allclose(adapter.refit(rows, price).call(rows), model.predict(table))


def test_lightgbm_respells_names(typed, price):
    adapter = adapt(train_lightgbm(typed.rename(columns={"district": "city district"}), price))
    assert adapter.reads("city district")
    assert not adapter.reads("id")
    assert "city_district" not in adapter.text_columns  # the file has no such column


def test_lightgbm_says_when_its_categories_are_not_in_the_data(typed, flats, price):
    with pytest.raises(ParibusError, match="Wola"):
        Explainer(train_lightgbm(typed, price), flats.assign(district=flats["district"].str.upper()))


@pytest.mark.parametrize("kind", ["xgboost", "xgboost booster", "lightgbm", "lightgbm booster"])
def test_integer_names_and_bare_arrays(kind, numbers, price, agrees):
    table = numbers.set_axis([7, 8, 9], axis="columns")
    model = REGRESSORS[kind](table, price)
    agrees(Explainer(model, table[[9, 8, 7]]), own_predict(model), table, rtol=1e-5)
    model = REGRESSORS[kind](numbers.to_numpy(), price)
    agrees(Explainer(model, numbers), lambda rows: own_predict(model)(rows.to_numpy()), numbers, rtol=1e-5)
    with pytest.raises(ParibusError, match="3 columns without names"):
        Explainer(model, numbers.assign(extra=1))


def test_catboost_fitted_on_an_array(numbers, price):
    model = catboost.CatBoostRegressor(**CAT).fit(numbers.to_numpy(), price)
    for table in (numbers, numbers.to_numpy()):
        np.testing.assert_allclose(Explainer(model, table).predict(table), model.predict(numbers.to_numpy()))
    assert Explainer(model, numbers.to_numpy()).context.table.names == [0, 1, 2]


def stopped_early(library, rows, y):
    noise = np.random.default_rng(0).normal(size=len(y)) * 30 + y
    fit, held = (rows[:200], noise[:200]), [(rows[200:], noise[200:])]
    if library == "xgboost":
        model = xgboost.XGBRegressor(early_stopping_rounds=3, n_jobs=1).fit(
            *fit, eval_set=held, verbose=False
        )
        return model, fit
    if library == "lightgbm":
        model = lightgbm.LGBMRegressor(early_stopping_round=3, verbose=-1, n_jobs=1)
        named = "eval_X" in lightgbm.LGBMRegressor.fit.__code__.co_varnames
        return model.fit(
            *fit, **({"eval_X": held[0][0], "eval_y": held[0][1]} if named else {"eval_set": held})
        ), fit
    settings = CAT | {
        "iterations": 200,
        "learning_rate": 0.3,
        "early_stopping_rounds": 3,
        "use_best_model": True,
    }
    return catboost.CatBoostRegressor(**settings).fit(*fit, eval_set=held), fit


@pytest.mark.parametrize("library", ["xgboost", "lightgbm", "catboost"])
def test_early_stopping(library, numbers, price, agrees):
    model, (rows, y) = stopped_early(library, numbers, price)
    explainer = Explainer(model, numbers)
    agrees(explainer, model.predict, numbers, rtol=1e-5)
    refitted = explainer.context.predictor.adapter.refit(rows, y).call(numbers)
    np.testing.assert_allclose(refitted, model.predict(numbers), rtol=0.1 if library == "catboost" else 1e-6)


def test_a_native_xgboost_booster_uses_all_its_trees(numbers, price, agrees):
    booster = stopped_early("xgboost", numbers, price)[0].get_booster()
    agrees(Explainer(booster, numbers), own_predict(booster), numbers, rtol=1e-5)
    with pytest.raises(ParibusError, match="predictions="):
        Explainer(booster, numbers, price, reference="training")


@pytest.mark.parametrize("objective", ["multi:softprob", "multi:softmax"])
def test_native_multiclass_xgboost(objective, typed, band, agrees):
    model, reference = (
        xgboost.train({"objective": name, "num_class": 3}, matrix(typed, band), 4)
        for name in (objective, "multi:softprob")
    )
    explainer = Explainer(model, typed, band, target_class=1)
    agrees(explainer, lambda rows: reference.predict(matrix(rows))[:, 1], typed, rtol=1e-5)


@pytest.mark.parametrize("objective", ["multiclass", "multiclassova"])
def test_native_multiclass_lightgbm(objective, typed, band, agrees):
    model = train_lightgbm(typed, band, objective=objective, num_class=3)
    explainer = Explainer(model, typed, band, target_class=0, reference="training")
    agrees(explainer, lambda rows: model.predict(rows)[:, 0], typed)
    assert np.corrcoef(explainer.context.residuals.predicted, band == 0)[0, 1] > 0.7


@pytest.mark.parametrize(
    ("objective", "output"),
    [("binary:logistic", "probability"), ("binary:logitraw", "score"), ("count:poisson", "value")],
)
def test_the_objective_says_what_a_booster_gives(objective, output, typed, dear):
    model = xgboost.train({"objective": objective}, matrix(typed, dear), 4)
    explainer = Explainer(model, typed, dear)
    assert explainer.context.target.output == output
    np.testing.assert_allclose(explainer.predict(typed), model.predict(matrix(typed)))


def test_a_logistic_booster_fitted_on_shares_is_a_regression(typed, price):
    shares = price.rank(pct=True)
    assert (
        Explainer(train_lightgbm(typed, shares, objective="cross_entropy"), typed, shares).task
        == "regression"
    )


def test_xgboost_is_refitted_without_a_class_that_occurs_once(typed, band):
    labels = (band + (band > 0)).mask(band.index == 0, 1)
    model = xgboost.XGBClassifier(**XGB).fit(typed, labels)
    explainer = Explainer(model, typed, labels, reference="training")
    assert explainer.for_class(1).context.residuals.predicted[0] == 0
    assert np.corrcoef(explainer.context.residuals.predicted, labels == 3)[0, 1] > 0.7


@pytest.mark.parametrize("build", [catboost.CatBoostClassifier, lambda **kw: catboost.CatBoost(kw)])
def test_catboost_classifiers(build, flats, band, agrees):
    labels = band.map({0: "low", 1: "mid", 2: "top"})
    model = build(**CAT, loss_function="MultiClass", cat_features=["district"]).fit(flats, labels)
    explainer = Explainer(model, flats, labels, target_class="mid", reference="training")
    agrees(explainer, lambda rows: model.predict(rows, prediction_type="Probability")[:, 1], flats)
    assert np.corrcoef(explainer.for_class("top").context.residuals.predicted, labels == "top")[0, 1] > 0.5


def test_catboost_in_a_pipeline_is_refitted(flats, price):
    model = piped(catboost.CatBoostRegressor(**CAT, cat_features=[1])).fit(flats, price)
    adapter = Explainer(model, flats).context.predictor.adapter
    np.testing.assert_allclose(adapter.refit(flats, price).call(flats), model.predict(flats))


@pytest.mark.parametrize("fitted_as_text", [True, False])
def test_catboost_shows_whether_it_knows_the_leading_zeros(fitted_as_text, flats, price):
    padded = flats.assign(zone=flats["zone"].map("{:03}".format))
    fitted_on = padded if fitted_as_text else flats
    model = REGRESSORS["catboost"](fitted_on, price)
    np.testing.assert_allclose(Explainer(model, padded).predict(padded), model.predict(fitted_on))


@pytest.mark.parametrize(
    "build", [xgboost.XGBClassifier, lightgbm.LGBMRegressor, catboost.CatBoostClassifier]
)
def test_unfitted(build, numbers):
    with pytest.raises(ModelError, match="not fitted"):
        Explainer(build(), numbers)
