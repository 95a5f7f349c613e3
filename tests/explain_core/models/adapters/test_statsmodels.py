import numpy as np
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf

from paribus import Explainer, ModelError, ParibusError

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
    np.testing.assert_allclose(Explainer(model, numbers).predict(numbers), model.fittedvalues)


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
