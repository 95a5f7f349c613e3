import pickle

import numpy as np
import pytest
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from paribus import Explainer, ModelError, ParibusError, load_model

# It only writes the tests' files, and its releases lag behind scikit-learn's.
skl2onnx = pytest.importorskip(
    "skl2onnx", reason="skl2onnx can't load with this scikit-learn", exc_type=ImportError
)
to_onnx, types = skl2onnx.to_onnx, skl2onnx.common.data_types


@pytest.fixture
def exported(tmp_path):
    def export(model, types, **options):
        path = tmp_path / "model.onnx"
        path.write_bytes(to_onnx(model, initial_types=types, options=options or None).SerializeToString())
        return load_model(path)

    return export


@pytest.mark.parametrize("batch", [None, 1])
def test_a_regressor_with_one_input(batch, exported, numbers, price, agrees):
    model = Ridge().fit(numbers, price)
    session = exported(model, [("X", types.FloatTensorType([batch, 3]))])
    agrees(Explainer(session, numbers, price), model.predict, numbers, rtol=1e-4)
    with pytest.raises(ParibusError, match="3 columns without names, but the data has 4"):
        Explainer(session, numbers.assign(extra=0))


@pytest.mark.parametrize("zipmap", [True, False])
def test_a_classifier_with_or_without_zipmap(zipmap, exported, numbers, band, agrees):
    labels = band.map({0: "low", 1: "mid", 2: "high"})
    model = LogisticRegression(max_iter=1000).fit(numbers, labels)
    session = exported(model, [("X", types.FloatTensorType([None, 3]))], zipmap=zipmap)
    explainer = Explainer(pickle.loads(pickle.dumps(session)), numbers, labels, target_class="low")
    agrees(explainer, lambda rows: model.predict_proba(rows)[:, 1], numbers, rtol=1e-4)


def test_one_input_for_each_column(exported, flats, dear, agrees):
    table = flats.rename(columns={"floor area": "floor_area"}).drop(columns="rooms")
    encode = make_column_transformer(
        (OneHotEncoder(), ["district"]), (OneHotEncoder(), ["zone"]), (StandardScaler(), ["floor_area"])
    )
    model = make_pipeline(encode, LogisticRegression()).fit(table, dear)
    kinds = {
        "floor_area": types.FloatTensorType,
        "district": types.StringTensorType,
        "zone": types.Int64TensorType,
    }
    session = exported(model, [(name, kind([None, 1])) for name, kind in kinds.items()])
    explainer = Explainer(session, flats.iloc[:, ::-1], dear, categorical=["zone"])
    assert explainer.context.table.names == ["floor area", "district", "zone"]
    agrees(
        explainer,
        lambda rows: model.predict_proba(rows.rename(columns={"floor area": "floor_area"}))[:, 1],
        flats,
        rtol=1e-4,
    )
    with pytest.raises(ModelError, match="whole numbers in 'zone'"):
        explainer.predict(flats.assign(zone=10.5))


@pytest.mark.parametrize("spelling", ["", np.nan])
def test_a_missing_value_is_spelt_as_the_model_expects(spelling, exported, flats, price):
    table = flats[["district", "floor area"]].set_axis(["district", "area"], axis=1)
    table["district"] = table["district"].astype(object).mask(table.index % 5 == 0)
    fitted_on = table.fillna({"district": spelling})
    fill = [SimpleImputer(missing_values="", strategy="most_frequent")] if spelling == "" else []
    levels = make_pipeline(*fill, OneHotEncoder(handle_unknown="ignore"))
    encode = make_column_transformer((levels, ["district"]), (StandardScaler(), ["area"]))
    model = make_pipeline(encode, Ridge()).fit(fitted_on, price)
    inputs = [("district", types.StringTensorType([None, 1])), ("area", types.FloatTensorType([None, 1]))]
    found = Explainer(exported(model, inputs), table.dropna()).predict(table)
    np.testing.assert_allclose(found, model.predict(fitted_on), rtol=1e-4)
