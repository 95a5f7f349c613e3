import catboost
import category_encoders
import glum
import lightgbm
import numpy as np
import pytest
from flaml import AutoML
from imblearn.over_sampling import RandomOverSampler
from imblearn.pipeline import make_pipeline as make_sampling_pipeline
from interpret.glassbox import ExplainableBoostingRegressor
from sklearn.compose import make_column_transformer
from sklearn.ensemble import VotingRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from paribus import Explainer, load_model
from paribus.explain_core.models.adapters import adapt

CATBOOST = {"iterations": 10, "verbose": 0, "thread_count": 1, "allow_writing_files": False}
LIGHTGBM = {"n_estimators": 8, "verbose": -1, "n_jobs": 1}
EBM = {"interactions": 0, "outer_bags": 1, "max_rounds": 20, "smoothing_rounds": 0, "n_jobs": 1}


def levels_of(explainer):
    return [name for name, column in explainer.context.table.columns.items() if column.is_category]


def test_a_catboost_subclass_is_asked_itself(numbers, dear, agrees):
    class Halved(catboost.CatBoostClassifier):
        def predict_proba(self, rows):
            half = super().predict_proba(rows)[:, 1] / 2
            return np.c_[1 - half, half]

    model = Halved(**CATBOOST).fit(numbers, dear)
    agrees(Explainer(model, numbers), lambda rows: model.predict_proba(rows)[:, 1], numbers)


def test_plain_catboost_gives_counts(numbers, band):
    model = catboost.CatBoost(CATBOOST | {"loss_function": "Poisson"}).fit(numbers, band)
    np.testing.assert_allclose(Explainer(model, numbers).predict(numbers), np.exp(model.predict(numbers)))


def test_a_lightgbm_booster_without_params_is_refitted_with_its_saved_settings(numbers, price):
    model = lightgbm.LGBMRegressor(**LIGHTGBM, objective="poisson", num_leaves=3, learning_rate=0.5)
    booster = lightgbm.Booster(model_str=model.fit(numbers, price).booster_.model_to_string())
    booster.params = {}  # as up to version 4.6
    adapter = Explainer(booster, numbers).context.predictor.adapter
    np.testing.assert_allclose(adapter.refit(numbers, price).call(numbers), model.predict(numbers))


def test_levels_are_matched_behind_a_sampler(flats, dear):
    fitted_on = flats.assign(district=" " + flats["district"])
    encode = make_column_transformer((OneHotEncoder(handle_unknown="ignore"), ["district", "zone"]))
    model = make_sampling_pipeline(RandomOverSampler(), encode, LogisticRegression()).fit(fitted_on, dear)
    explainer = Explainer(model, flats, dear, reference="training")
    np.testing.assert_allclose(explainer.predict(flats), model.predict_proba(fitted_on)[:, 1])
    assert "zone" in levels_of(explainer)
    assert np.corrcoef(explainer.context.residuals.predicted, dear)[0, 1] > 0.5


@pytest.mark.filterwarnings("ignore")  # category_encoders' own use of pandas
@pytest.mark.parametrize("kind", ["Target", "OneHot", "Ordinal", "CatBoost", "Count", "Binary"])
def test_codes_behind_category_encoders_are_levels(kind, flats, price, agrees):
    fitted_on = flats.assign(district=" " + flats["district"])
    encoder = getattr(category_encoders, f"{kind}Encoder")
    model = make_pipeline(encoder(cols=["district"]), encoder(cols=["zone"]), Ridge()).fit(fitted_on, price)
    explainer = Explainer(model, flats)
    assert levels_of(explainer) == ["district", "zone"]
    agrees(explainer, model.predict, fitted_on, flats)


def test_codes_in_an_ebm_are_levels(flats, price, agrees):
    kinds = ["continuous", "nominal", "nominal", "continuous"]
    model = ExplainableBoostingRegressor(feature_types=kinds, **EBM).fit(flats, price)
    explainer = Explainer(model, flats)
    assert levels_of(explainer) == ["district", "zone"]
    agrees(explainer, model.predict, flats)


def test_an_ebm_fitted_on_an_array(numbers, price, agrees):
    model = ExplainableBoostingRegressor(**EBM).fit(numbers.to_numpy(), price)
    agrees(Explainer(model, numbers), lambda rows: model.predict(rows.to_numpy()), numbers)


@pytest.mark.filterwarnings("ignore")  # FLAML's own use of other libraries
@pytest.mark.parametrize("task", ["regression", "classification"])
def test_flaml(task, flats, price, dear, agrees):
    model, y = AutoML(), price if task == "regression" else dear
    model.fit(flats, y, task=task, estimator_list=["lgbm"], max_iter=2, verbose=0, n_jobs=1)
    predict = model.predict if task == "regression" else lambda rows: model.predict_proba(rows)[:, 1]
    agrees(Explainer(model, flats, y, reference="held-out"), predict, flats)
    assert adapt(model).refit_searches
    assert not adapt(Ridge().fit(flats[["zone"]], price)).refit_searches


@pytest.mark.parametrize("formula", [None, "price ~ np.log(`floor area`) + district + C(zone) + rooms"])
def test_glum_with_categories(formula, typed, flats, price, agrees):
    typed = flats if formula else typed
    model = glum.GeneralizedLinearRegressor(family="gamma", drop_first=True, formula=formula)
    model.fit(typed.assign(price=price)) if formula else model.fit(typed, price)
    explainer = Explainer(model, flats, price, reference="held-out")
    assert levels_of(explainer) == ["district", "zone"]
    agrees(explainer, model.predict, typed, flats)
    rows = explainer.context.table.data
    refitted = explainer.context.predictor.adapter.refit(rows, price)
    np.testing.assert_allclose(refitted.call(rows), model.predict(typed), rtol=1e-4)


def test_an_ensemble_with_spaces_in_names(numbers, price, agrees):
    voters = [("the trees", lightgbm.LGBMRegressor(**LIGHTGBM)), ("a line", Ridge())]
    model = VotingRegressor(voters).fit(numbers, price)
    explainer = Explainer(model, numbers, price, reference="training")
    agrees(explainer, model.predict, numbers)
    assert np.corrcoef(explainer.context.residuals.predicted, price)[0, 1] > 0.5


@pytest.mark.filterwarnings("ignore")  # MLflow's advice on saving
def test_mlflow(numbers, dear, tmp_path, monkeypatch):
    monkeypatch.setenv("MLFLOW_DISABLE_TELEMETRY", "true")
    monkeypatch.chdir(tmp_path)
    import mlflow.pyfunc
    import mlflow.sklearn
    from mlflow.models import infer_signature

    model = LogisticRegression().fit(numbers, dear)
    mlflow.sklearn.save_model(model, "plain", pip_requirements=[])
    for loaded in (load_model("plain"), mlflow.pyfunc.load_model("plain")):
        found = Explainer(loaded, numbers, dear).predict(numbers)
        np.testing.assert_allclose(found, model.predict_proba(numbers)[:, 1])

    class Own(mlflow.pyfunc.PythonModel):
        def predict(self, context, model_input, params=None):
            return 2 * model_input["floor area"]

    signature = infer_signature(numbers[["floor area"]])
    mlflow.pyfunc.save_model("own", python_model=Own(), signature=signature, pip_requirements=[])
    explainer = Explainer(load_model("own"), numbers)
    assert explainer.context.table.names == ["floor area"]
    np.testing.assert_allclose(explainer.predict(numbers), 2 * numbers["floor area"])
