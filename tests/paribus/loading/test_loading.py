import pickle
import sys

import catboost
import joblib
import lightgbm
import numpy as np
import pytest
import sklearn
import skops.io
import statsmodels.formula.api as smf
import xgboost
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestRegressor
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder

from paribus import Explainer, ModelError, ParibusError, load_model

SAVERS = {
    "model.joblib": joblib.dump,
    "model.joblib.gz": joblib.dump,
    "model.PKL": lambda model, path: path.write_bytes(pickle.dumps(model)),
    "model.sav": lambda model, path: path.write_bytes(pickle.dumps(model)),
    "model.skops": skops.io.dump,
}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    yield tmp_path
    sys.modules.pop("pricing", None)


@pytest.mark.parametrize("name", SAVERS)
@pytest.mark.parametrize("last", [RandomForestRegressor(2), HistGradientBoostingRegressor(max_iter=2)])
def test_scikit_learn_files(name, last, folder, flats, price):
    encode = make_column_transformer((OneHotEncoder(), ["district"]), remainder="passthrough")
    model = make_pipeline(encode, last).fit(flats, price)
    SAVERS[name](model, folder / name)
    np.testing.assert_array_equal(Explainer(load_model(name), flats).predict(flats), model.predict(flats))


@pytest.mark.parametrize("name", ["model.json", "model.ubj"])
def test_xgboost_files_give_what_was_saved(name, folder, typed, flats, dear):
    model = xgboost.XGBClassifier(early_stopping_rounds=2, enable_categorical=True, n_jobs=1)
    model.fit(typed, dear, eval_set=[(typed, 1 - dear)], verbose=False).save_model(name)
    np.testing.assert_allclose(
        Explainer(load_model(name), flats).predict(flats), model.predict_proba(typed)[:, 1]
    )
    with pytest.raises(ParibusError, match="can't be refitted"):
        Explainer(load_model(name), flats, dear, reference="training")
    model.get_booster().save_model(name)
    expected = model.get_booster().inplace_predict(typed)
    np.testing.assert_allclose(Explainer(load_model(name), flats).predict(flats), expected)


@pytest.mark.parametrize(("name", "newline"), [("model.txt", "\n"), ("model.lgb", "\r\n")])
def test_lightgbm_files(name, newline, folder, typed, flats, dear):
    model = lightgbm.LGBMClassifier(n_estimators=5, verbose=-1, n_jobs=1, min_data_per_group=5).fit(
        typed, dear
    )
    (folder / name).write_text(model.booster_.model_to_string(), newline=newline)
    explainer = Explainer(load_model(name), flats, dear, reference="training")
    np.testing.assert_allclose(explainer.predict(flats), model.predict_proba(typed)[:, 1])
    expected = Explainer(model, flats, dear, reference="training").context.residuals.predicted
    np.testing.assert_allclose(explainer.context.residuals.predicted, expected)


@pytest.mark.parametrize("loss", ["Logloss", "CrossEntropy", "RMSE", "Poisson"])
@pytest.mark.parametrize("form", ["cbm", "json"])
def test_catboost_files(loss, form, folder, numbers, dear):
    build = catboost.CatBoostRegressor if loss in ("RMSE", "Poisson") else catboost.CatBoostClassifier
    model = build(4, loss_function=loss, verbose=0, allow_writing_files=False, thread_count=1).fit(
        numbers, dear
    )
    model.save_model(f"model.{form}", form)
    expected = model.predict(numbers) if loss in ("RMSE", "Poisson") else model.predict_proba(numbers)[:, 1]
    np.testing.assert_allclose(Explainer(load_model(f"model.{form}"), numbers).predict(numbers), expected)


def test_a_statsmodels_pickle(folder, flats):
    model = smf.ols("rooms ~ district + np.log(zone)", flats).fit()
    model.save("model.pickle")
    np.testing.assert_allclose(
        Explainer(load_model("model.pickle"), flats).predict(flats), model.fittedvalues
    )


@pytest.mark.parametrize("name", ["pricing:models.double", "pricing.py:models.double"])
def test_an_object_from_the_working_folder(name, folder):
    (folder / "pricing.py").write_text("class models:\n    double = lambda rows: 2 * rows\n")
    search_path = list(sys.path)
    assert load_model(name)(4) == 8
    assert sys.path == search_path


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("pricing:other", "has no 'other'. It has 'model'"),
        ("absent:model", "No module named 'absent'"),
        ("broken:model", "ZeroDivisionError"),
        (r"C:\models\model.pkl", "no model file"),
        ("C:model.pkl", "no model file"),
        ("model.pkl", "no model file"),
        (".", "no model file"),
    ],
)
def test_what_is_not_there(name, message, folder):
    (folder / "pricing.py").write_text("model = len\n")
    (folder / "broken.py").write_text("1 / 0\n")
    with pytest.raises(ModelError, match=message):
        load_model(name)


@pytest.mark.parametrize("suffix", ["pkl", "skops", "json", "ubj", "txt", "cbm", "onnx", "csv"])
@pytest.mark.parametrize("content", [b"", b"a,b\n1,2\n"])
def test_a_file_that_holds_no_model(suffix, content, folder):
    (folder / f"model.{suffix}").write_bytes(content)
    with pytest.raises(ModelError, match=f"model.{suffix}"):
        load_model(f"model.{suffix}")


@pytest.mark.parametrize("suffix", ["skops", "json", "txt", "cbm", "onnx"])
def test_a_pickle_is_not_loaded_under_the_name_of_a_safe_format(suffix, folder):
    (folder / f"model.{suffix}").write_bytes(pickle.dumps(Ridge()))
    with pytest.raises(ModelError):
        load_model(f"model.{suffix}")


def test_a_function_that_cannot_be_imported_is_named(folder):
    (folder / "pricing.py").write_text("def tidy(rows):\n    return rows\n")
    step = FunctionTransformer(load_model("pricing:tidy"))
    joblib.dump(step, "model.joblib")
    skops.io.dump(step, "model.skops")
    with pytest.raises(ModelError, match=r"could run code: 'pricing\.tidy'"):
        load_model("model.skops")
    del sys.modules["pricing"]
    assert load_model("model.joblib").func.__name__ == "tidy"
    del sys.modules["pricing"].tidy
    with pytest.raises(ModelError, match=r"can't be imported.*'tidy'"):
        load_model("model.joblib")
    del sys.modules["pricing"]
    (folder / "pricing.py").unlink()
    with pytest.raises(ModelError, match="needs the module 'pricing'"):
        load_model("model.joblib")


def saved_under(version, monkeypatch, model):
    with monkeypatch.context() as patch:
        patch.setattr(sklearn.base, "__version__", version)
        return pickle.dumps(model)


@pytest.mark.parametrize("class_name", [b"Ridge", b"Ridgy"], ids=["loads", "class renamed"])
def test_another_release_is_refused_with_both_versions(class_name, folder, monkeypatch):
    (folder / "model.pkl").write_bytes(
        saved_under("1.2.2", monkeypatch, Ridge()).replace(b"Ridge", class_name)
    )
    with pytest.raises(ModelError, match=f"scikit-learn 1.2.2, but {sklearn.__version__} is installed"):
        load_model("model.pkl")


def test_another_bug_fix_release_only_warns(folder, monkeypatch):
    version = sklearn.__version__.rpartition(".")[0] + ".99"
    (folder / "model.pkl").write_bytes(saved_under(version, monkeypatch, Ridge()))
    with pytest.warns(UserWarning, match=version):
        assert isinstance(load_model("model.pkl"), Ridge)


@pytest.mark.parametrize(
    ("name", "module", "hint"),
    [
        ("m.onnx", "onnxruntime", "paribus[onnx]"),
        ("m.skops", "skops.io", "paribus[skops]"),
        ("m.ubj", "xgboost", "xgboost"),
    ],
)
def test_an_absent_library_gets_an_install_hint(name, module, hint, folder, monkeypatch):
    (folder / name).write_bytes(b"{}")
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(ModelError) as raised:
        load_model(name)
    assert f'pip install "{hint}"' in str(raised.value)
