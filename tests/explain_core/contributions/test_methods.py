"""Each method gives the Shapley values of the definition, and they add up."""

import lightgbm as lgb
import numpy as np
import pandas as pd
import pytest
import xgboost as xgb
from scipy.special import expit, logit
from sklearn import ensemble, linear_model, tree
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, SplineTransformer, StandardScaler

from paribus import Explainer
from paribus.explain_core.contributions.methods import calls_the_model

LGB = {"n_estimators": 10, "n_jobs": 1, "verbose": -1, "min_child_samples": 5, "min_data_per_group": 5}
XGB = {"n_estimators": 10, "n_jobs": 1, "enable_categorical": True}


def encoded(model, numbers="passthrough"):
    steps = make_column_transformer(
        (OneHotEncoder(), ["town"]), (numbers, ["debt", "income"]), remainder="passthrough"
    )
    return make_pipeline(steps, model)


REGRESSORS = {
    "deep tree": encoded(tree.DecisionTreeRegressor(random_state=0)),
    "one leaf": encoded(tree.DecisionTreeRegressor(min_samples_split=999)),
    "forest": encoded(ensemble.RandomForestRegressor(5, random_state=0), StandardScaler()),
    "histogram": ensemble.HistGradientBoostingRegressor(max_iter=10),
    "lightgbm": lgb.LGBMRegressor(**LGB),
    "xgboost": xgb.XGBRegressor(**XGB),
    "splines": encoded(linear_model.Ridge(), SplineTransformer()),
    "poisson": encoded(linear_model.PoissonRegressor(), StandardScaler()),
    "neighbours": encoded(KNeighborsRegressor()),
}


@pytest.mark.parametrize(("seed", "size"), [(0, 1), (1, 64), (2, 70)])
@pytest.mark.parametrize("name", REGRESSORS)
def test_values_are_those_of_the_definition(name, seed, size, loans, by_definition):
    table, risk = loans(seed, gaps=name in ("forest", "histogram", "lightgbm", "xgboost"))
    model = clone(REGRESSORS[name]).fit(table, np.exp(risk / 3))
    explainer, rows, others = Explainer(model, table), table[-3:], table[:size]
    found = explainer.contributions(rows, against=others)
    expected = [by_definition(model.predict, rows[at : at + 1], others) for at in range(3)]
    np.testing.assert_allclose(found.values, expected, atol=1e-5 if name == "xgboost" else 1e-10)
    assert found.method == "exact"
    assert calls_the_model(explainer.context) == (name == "neighbours")


@pytest.mark.parametrize("name", ["forest", "splines", "poisson", "neighbours"])
def test_weights_count_in_the_background(name, loans, by_definition):
    table, risk = loans()
    model = clone(REGRESSORS[name]).fit(table, np.exp(risk / 3))
    weights = np.random.default_rng(0).integers(0, 5, 80)
    found = Explainer(model, table[:80], risk[:80].abs(), weights=weights).contributions(table[-1:])
    expected = by_definition(model.predict, table[-1:], table[:80], weights)
    np.testing.assert_allclose(found.values[0], expected, atol=1e-10)
    assert found.baselines[0] == pytest.approx(np.average(model.predict(table[:80]), weights=weights))


@pytest.mark.parametrize("model", [ensemble.RandomForestClassifier(5), linear_model.LogisticRegression()])
@pytest.mark.parametrize("classes", [2, 3])
def test_each_class_gets_its_own_values(model, classes, loans, by_definition):
    table, risk = loans()
    model = encoded(clone(model).set_params(random_state=0)).fit(table, pd.qcut(risk, classes, labels=False))
    for label in range(classes):
        found = Explainer(model, table[:30], target_class=label).contributions(table[-1:])
        expected = by_definition(
            lambda rows, at=label: model.predict_proba(rows)[:, at], table[-1:], table[:30]
        )
        np.testing.assert_allclose(found.values[0], expected, atol=1e-10)


def test_under_a_link_each_background_rows_values_are_rescaled(loans, by_definition):
    table, risk = loans(gaps=True)
    model, row = lgb.LGBMClassifier(**LGB).fit(table, risk > 0), table[-1:]

    def margin(rows):
        return logit(model.predict_proba(rows)[:, 1])

    pairs = [(by_definition(margin, row, table[at : at + 1]), margin(table[at : at + 1])) for at in range(8)]
    expected = np.mean(
        [values * (expit(margin(row)) - expit(base)) / values.sum() for values, base in pairs], 0
    )
    explainer = Explainer(model, table[:8])
    assert explainer.contributions(row).method == "rescaled"
    np.testing.assert_allclose(explainer.contributions(row).values[0], expected, atol=1e-10)
    np.testing.assert_allclose(explainer.for_class(False).contributions(row).values[0], -expected, atol=1e-10)


@pytest.mark.parametrize("model", [lgb.LGBMClassifier(**LGB), xgb.XGBClassifier(**XGB)])
def test_softmax_values_tend_to_the_exact_ones(model, loans, by_definition):
    """Rescaling is exact where the link is straight, as it nearly is over small margins."""
    table, risk = loans()
    model = clone(model).set_params(learning_rate=0.002).fit(table, pd.qcut(risk, 3, labels=False))
    for label in range(3):
        found = Explainer(model, table[:40], target_class=label).contributions(table[39:40])
        exact = by_definition(
            lambda rows, at=label: model.predict_proba(rows)[:, at], table[39:40], table[:40]
        )
        assert found.method == "rescaled"
        np.testing.assert_allclose(found.values[0], exact, atol=0.01 * np.abs(exact).max())
        assert found.values.sum() == pytest.approx(exact.sum(), abs=1e-7)


@pytest.mark.parametrize(
    "model", [ensemble.RandomForestRegressor(5), lgb.LGBMRegressor(**LGB), lgb.LGBMClassifier(**LGB)]
)
def test_values_agree_with_shap(model):
    shap = pytest.importorskip("shap")
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.integers(0, 30, (500, 20)).astype(float)).add_prefix("x")
    y = table.x0 * table.x1 * (table.x2 > 9) + 9 * table.x3 + random.normal(0, 30, 500)
    is_classifier = hasattr(model, "predict_proba")
    model = clone(model).set_params(random_state=0).fit(table, y > y.median() if is_classifier else y)
    output = "probability" if is_classifier else "raw"
    theirs = shap.TreeExplainer(
        model, table[:100], feature_perturbation="interventional", model_output=output
    )
    found = Explainer(model, table[:100]).contributions(table[-10:])
    np.testing.assert_allclose(found.values, theirs.shap_values(table[-10:]), atol=1e-5 * found.values.max())


@pytest.mark.parametrize(("transform", "inverse"), [("log", np.exp), ("log1p", np.expm1)])
@pytest.mark.parametrize("name", ["lightgbm", "splines"])
def test_a_model_of_the_logarithm_is_explained_in_the_outcomes_units(
    name, transform, inverse, loans, by_definition
):
    table, risk = loans()
    model = clone(REGRESSORS[name]).fit(table, 10 + risk / 50)
    explainer = Explainer(model, table[:30], transform=transform)
    exact = by_definition(lambda rows: inverse(model.predict(rows)), table[-1:], table[:30])
    found = explainer.contributions(table[-1:])
    assert not calls_the_model(explainer.context)
    np.testing.assert_allclose(
        found.values[0], exact, atol=(0.02 if name == "lightgbm" else 1e-9) * np.abs(exact).max()
    )


@pytest.mark.parametrize("name", ["lightgbm", "splines"])
def test_a_derived_column_gives_its_share_to_its_parts(name, loans, by_definition):
    def filled(rows):
        return rows.assign(net=rows["income"] - rows["debt"])

    table, risk = loans()
    model = clone(REGRESSORS[name]).fit(filled(table), risk + filled(table)["net"])
    found = Explainer(model, filled(table[:30]), derived={"net": "income - debt"}).contributions(table[-1:])
    exact = by_definition(lambda rows: model.predict(filled(rows)), table[-1:], table[:30])
    np.testing.assert_allclose(found.values[0], exact, atol=1e-10)


def test_an_odd_row_does_not_change_how_the_others_are_explained(loans):
    table, risk = loans()
    explainer = Explainer(lgb.LGBMClassifier(**LGB).fit(table, risk > 0), table[:20])
    together = explainer.contributions(table[-3:].assign(income=[1, np.inf, 2]))
    np.testing.assert_allclose(
        together.values[0], explainer.contributions(table[-3:-2].assign(income=1.0)).values[0]
    )


def numbers(rows, columns, seed=0):
    return pd.DataFrame(np.random.default_rng(seed).normal(size=(rows, columns)))


def test_sampled_values_lie_within_their_errors(by_definition):
    def model(rows):
        return np.tanh(rows.to_numpy() @ np.linspace(0.2, 1, 11))

    table = numbers(48, 11)
    found = Explainer(model, table[:40]).contributions(table[40:])
    exact = np.array([by_definition(model, table[at : at + 1], table[:40]) for at in range(40, 48)])
    assert found.method == "sampled" and "error" in found.frame()
    assert 0.7 < ((found.values - exact) / found.errors).std() < 1.4
    np.testing.assert_allclose(found.values.sum(axis=1) + found.baselines, model(table[40:]), atol=1e-12)
    alone = Explainer(model, table[:40]).contributions(table[47:])
    np.testing.assert_allclose(alone.values[0], found.values[-1], atol=1e-12)


def test_sampling_is_exact_for_pairwise_interactions():
    table = numbers(51, 30)
    found = Explainer(lambda rows: rows[0] * rows[1] + rows.sum(axis=1), table[:50]).contributions(table[50:])
    np.testing.assert_allclose(found.values[0, 2:], (table.iloc[50] - table[:50].mean())[2:], atol=1e-12)
    assert found.errors.max() < 1e-12


def test_a_linear_model_is_compared_with_all_rows_and_never_called_on_mixes(monkeypatch):
    table = numbers(300, 500)
    model = linear_model.Ridge().fit(table, table[0] + table[1])
    explainer, asked = Explainer(model, table), []
    matrix = explainer.context.predictor.matrix
    monkeypatch.setattr(
        explainer.context.predictor, "matrix", lambda rows: asked.append(len(rows)) or matrix(rows)
    )
    found = explainer.contributions(table[:3])
    np.testing.assert_allclose(found.values, model.coef_ * (table[:3] - table.mean()), atol=1e-12)
    assert sum(asked) < 500


def test_a_very_wide_function_is_sampled_within_a_budget():
    table, asked = numbers(200, 1000), []

    def model(rows):
        asked.append(rows.size)
        return 5 * rows[7] + rows[8]

    found = Explainer(model, table).contributions(dict.fromkeys(table, 3.0))
    assert sum(asked) < 50_000_000
    assert [reason.variable for reason in found.reasons()] == [7, 8]
    assert (np.abs(found.values[0, 7:9] - [15, 3]) < 3 * found.errors[0, 7:9]).all()
    assert found.values.sum() + found.baselines[0] == pytest.approx(18)


def test_a_row_that_the_trees_cannot_read_goes_to_the_model(loans, by_definition):
    table, risk = loans()
    model = lgb.LGBMRegressor(**LGB).fit(table, risk)
    row = table[-1:].assign(income=np.inf)
    found = Explainer(model, table[:20]).contributions(row)
    np.testing.assert_allclose(found.values[0], by_definition(model.predict, row, table[:20]), atol=1e-10)
