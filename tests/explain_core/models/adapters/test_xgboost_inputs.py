import json

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
import xgboost
from sklearn.ensemble import RandomForestRegressor

from paribus import Explainer, ParibusError, load_model

XGB = {"n_estimators": 20, "max_depth": 3, "n_jobs": 1}


def without_levels(model):
    """The booster as releases before 3.1 saved it."""
    document = json.loads(model.get_booster().save_raw("json"))
    del document["learner"]["gradient_booster"]["model"]["cats"]
    return xgboost.Booster(model_file=bytearray(json.dumps(document).encode()))


@pytest.mark.parametrize("levels", [(10, 20, 50), (1, 2, 3)])
def test_whole_number_levels_never_go_in_as_codes(levels, numbers, price):
    numbers["zone"] = numbers["zone"].map(dict(zip((20, 10, 50), levels, strict=True)))
    typed = numbers.astype({"zone": "category"})
    model = xgboost.XGBRegressor(**XGB, enable_categorical=True).fit(typed, price)
    with pytest.raises(ParibusError, match="category dtype"):
        Explainer(without_levels(model), numbers)
    np.testing.assert_allclose(Explainer(without_levels(model), typed).predict(numbers), model.predict(typed))


def test_codes_that_were_declared_as_such_stay_codes(numbers, price):
    model = xgboost.XGBRegressor(**XGB, feature_types=["q", "c", "q"], enable_categorical=True)
    model.fit(numbers, price)
    np.testing.assert_allclose(Explainer(model, numbers).predict(numbers), model.predict(numbers))


@pytest.mark.parametrize("kind", [xgboost.XGBRegressor, xgboost.XGBClassifier])
@pytest.mark.parametrize("missing", [-999, np.nan])
def test_a_code_for_missing_values_that_the_file_lost(missing, kind, numbers, price, dear, tmp_path):
    coded = numbers.assign(**{"floor area": numbers["floor area"].mask(price > price.quantile(0.8), -999)})
    model = kind(**XGB, missing=missing).fit(coded, price if kind is xgboost.XGBRegressor else dear)
    model.save_model(tmp_path / "model.json")
    loaded = load_model(tmp_path / "model.json")
    expected = Explainer(model, coded).predict(coded)
    if missing == -999:
        with pytest.raises(ParibusError, match="fitted with -999 as a missing value"):
            Explainer(loaded, coded)
        coded = coded.replace(-999, np.nan)
    np.testing.assert_allclose(Explainer(loaded, coded).predict(coded), expected)


@pytest.fixture
def flags(rng):
    return scipy.sparse.csr_matrix((rng.random((300, 4)) < 0.3) * rng.integers(1, 3, (300, 4)) * 1.0)


@pytest.mark.parametrize("container", [scipy.sparse.csr_matrix, scipy.sparse.coo_array])
@pytest.mark.parametrize("model", [xgboost.XGBRegressor(**XGB), RandomForestRegressor(3)])
def test_sparse_rows_stay_sparse(model, container, flags):
    model.fit(flags, flags @ np.array([10, 5, 2, 1]))
    explainer = Explainer(model, container(flags))
    np.testing.assert_allclose(explainer.predict(flags[:20]), model.predict(flags[:20]), atol=1e-5)
    curve = explainer.profile(explainer.row(0), [0]).frame()
    rows = np.repeat(flags[0].toarray(), len(curve), axis=0)
    rows[:, 0] = curve["value"]
    np.testing.assert_allclose(curve["prediction"], model.predict(scipy.sparse.csr_matrix(rows)), atol=1e-4)
    assert explainer.context.predictor.walk is not None


def test_the_dense_copy_of_a_sparse_matrix_is_refused(flags):
    y, dense = flags @ np.array([10, 5, 2, 1]), flags.toarray()
    with pytest.raises(ParibusError, match="pass the sparse matrix"):
        Explainer(xgboost.XGBRegressor(**XGB).fit(flags, y), dense)
    model = xgboost.XGBRegressor(**XGB).fit(dense, y)
    np.testing.assert_allclose(Explainer(model, pd.DataFrame(dense)).predict(dense), model.predict(dense))


def test_stored_zeros_are_not_missing(flags):
    y = flags @ np.array([10, 5, 2, 1])
    full = scipy.sparse.csr_matrix(flags.toarray() + 1)
    full.data -= 1
    model = xgboost.XGBRegressor(**XGB).fit(full, y)
    np.testing.assert_allclose(Explainer(model, full).predict(full), model.predict(full))
    flags.data[0] = 0
    with pytest.raises(ParibusError, match="stores some zeros"):
        Explainer(model, flags)


def test_a_huge_sparse_matrix_is_refused_at_once(zero):
    with pytest.raises(ParibusError, match="at most 100,000,000 cells"):
        Explainer(zero, scipy.sparse.csr_matrix((100_000, 100_000)))
