import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf

from paribus import Explainer, ModelError, ParibusError
from paribus.explain_core.models.adapters import adapt

TERMS = 'np.log(Q("floor area")) + district + C(zone, Treatment(reference=20))'


def test_a_formula_names_the_variables(flats, price, agrees):
    table = flats.assign(price=price, log=1.0, C=2.0, reference=3.0).rename(columns={"C": "c"})
    model = smf.ols(f"price ~ {TERMS}", table).fit()
    explainer = Explainer(model, table, price)
    agrees(explainer, model.predict, table)
    assert explainer.context.table.names == ["floor area", "district", "zone"]
    assert explainer.context.table.columns["zone"].is_category
    assert (explainer.label, explainer.task) == ("OLS", "regression")


def test_categories_in_another_order_and_a_repeated_index(typed, flats, price):
    model = smf.ols("price ~ district + zone", typed.assign(price=price)).fit()
    given = flats.astype({"district": "category"}).set_axis([0, 1] * 150)
    np.testing.assert_allclose(Explainer(model, given).predict(given), model.predict(typed))


@pytest.mark.parametrize(
    "build", [smf.logit, smf.probit, lambda *given: smf.glm(*given, family=sm.families.Binomial())]
)
def test_binary_models_are_classifiers(build, flats, dear, agrees):
    model = build('dear ~ Q("floor area") + rooms', flats.assign(dear=dear)).fit(disp=0)
    explainer = Explainer(model, flats)
    agrees(explainer, model.predict, flats)
    assert explainer.context.target.is_probability


@pytest.mark.parametrize(("labels", "first"), [(["no", "yes"], "no"), ([False, True], False)])
def test_a_binomial_model_of_words_predicts_the_first(labels, first, flats, dear):
    y = dear.map(dict(enumerate(labels)))
    model = smf.glm('y ~ Q("floor area")', flats.assign(y=y), family=sm.families.Binomial()).fit()
    explainer = Explainer(model, flats, y)
    assert explainer.target_class == labels[1]
    assert np.corrcoef(explainer.predict(flats), dear)[0, 1] > 0.3
    np.testing.assert_allclose(explainer.for_class(first).predict(flats), model.predict(flats))


def test_multinomial(flats, band):
    model = smf.mnlogit('band ~ Q("floor area")', flats.assign(band=band * 10)).fit(disp=0)
    found = Explainer(model, flats, band * 10, target_class=10).predict(flats)
    np.testing.assert_allclose(found, model.predict(flats)[1])


@pytest.mark.parametrize("convert", [lambda rows: rows, np.asarray])
def test_without_a_formula_the_constant_is_added(convert, numbers, price):
    model = sm.OLS(price.to_numpy(), sm.add_constant(convert(numbers))).fit()
    expected = model.fittedvalues
    np.testing.assert_allclose(Explainer(model, numbers).predict(numbers), expected)
    model.remove_data()
    np.testing.assert_allclose(Explainer(model, numbers).predict(numbers), expected)


def test_rows_that_fitting_dropped_are_named(flats, price):
    flats["floor area"] = flats["floor area"].mask(flats.index < 20).iloc[::-1].to_numpy()
    model = smf.ols(f"price ~ {TERMS}", flats.assign(price=price)).fit()
    with pytest.raises(ParibusError, match=r"20 rows have one in 'floor area'.*dropna"):
        Explainer(model, flats, price)
    explainer = Explainer(model, flats.dropna())
    np.testing.assert_allclose(explainer.context.reference_predictions, model.fittedvalues)
    with pytest.raises(ModelError, match="NaN for 20 of 300 rows"):
        explainer.predict(flats)


def test_a_transformed_outcome_must_be_given_transformed(flats, price):
    price = price + 100
    model = smf.ols("np.log(price) ~ district", flats.assign(price=price)).fit()
    with pytest.raises(ParibusError, match=r"predicts np.log\(price\)"):
        Explainer(model, flats, price)
    np.testing.assert_allclose(Explainer(model, flats, np.log(price)).context.residuals.values, model.resid)


def test_an_exposure_is_never_silently_left_out(flats):
    model = smf.poisson("zone ~ district", flats, exposure=flats["rooms"]).fit(disp=0)
    with pytest.raises(ModelError, match="exposure"):
        Explainer(model, flats)
    explainer = Explainer(
        model, flats, predict_function=lambda m, rows: m.predict(rows, exposure=rows["rooms"])
    )
    np.testing.assert_allclose(explainer.predict(flats), model.predict())


def test_unfitted(flats):
    with pytest.raises(ModelError, match="not been fitted"):
        Explainer(smf.ols("zone ~ rooms", flats), flats)


@pytest.mark.parametrize("missing", ["none", "drop"])
def test_multinomial_classes_follow_the_order_of_the_categories(missing, numbers, band):
    risk = pd.Series(pd.Categorical.from_codes(band, ["low", "medium", "high"]))
    model = sm.MNLogit(risk, sm.add_constant(numbers), missing=missing).fit(disp=0)
    found = Explainer(model, numbers, risk, target_class="high").predict(numbers)
    np.testing.assert_allclose(found, model.predict()[:, 2])


@pytest.mark.filterwarnings("ignore")  # few iterations
@pytest.mark.parametrize("convert", [lambda rows: rows, np.asarray])
@pytest.mark.parametrize("own_columns", [False, True])
def test_zero_inflated(own_columns, convert, numbers, band):
    design = sm.add_constant(numbers / 50)
    inflation = convert(design[["const", "rooms"]]) if own_columns else None
    model = sm.ZeroInflatedPoisson(band.to_numpy(), convert(design), inflation).fit(disp=0, maxiter=5)
    np.testing.assert_allclose(Explainer(model, numbers / 50).predict(numbers / 50), model.predict())


@pytest.mark.filterwarnings("ignore")  # a singular design
def test_a_column_of_zeros_is_not_the_constant(numbers, price):
    table = np.c_[np.zeros(len(numbers)), numbers]
    design = np.c_[table, np.ones(len(table))]
    model = sm.OLS(price.to_numpy(), design).fit()
    for given in (table, design):
        np.testing.assert_allclose(Explainer(model, given).predict(given), model.fittedvalues)


@pytest.mark.parametrize(
    ("build", "formula"),
    [
        (smf.ols, "price ~ district + rooms"),
        (smf.probit, "dear ~ district + rooms"),
        (lambda *given: smf.glm(*given, family=sm.families.Binomial()), "word ~ district"),
    ],
)
def test_a_refit_is_the_same_model_on_other_rows(build, formula, flats, price, dear):
    table = flats.assign(price=price, dear=dear, word=dear.map({0: "no", 1: "yes"}))
    y, other = table[formula.split()[0]], table[:200]
    adapter = Explainer(build(formula, table).fit(disp=0), flats).context.predictor.adapter
    rows = flats[adapter.columns]
    found = adapter.refit(rows[:200], y[:200]).call(rows).reshape(len(rows), -1)[:, 0]
    np.testing.assert_allclose(found, build(formula, other).fit(disp=0).predict(table), rtol=1e-4)


def test_a_penalised_fit_is_not_refitted_without_its_penalty(numbers, price):
    assert not adapt(sm.OLS(price, numbers).fit_regularized(alpha=1.0)).can_refit
