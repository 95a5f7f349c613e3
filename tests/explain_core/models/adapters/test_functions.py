import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import Ridge

from paribus import Explainer, ModelError


@pytest.mark.parametrize(
    "shape", [lambda v: v.to_numpy()[:, None], list, lambda v: v, pd.DataFrame, lambda v: v.astype("Float64")]
)
def test_containers(shape, flats):
    explainer = Explainer(lambda rows: shape(rows["floor area"]), flats)
    np.testing.assert_array_equal(explainer.predict(flats), flats["floor area"])


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda rows: [1.0, 2.0], "length 2"),
        (lambda rows: 3.5, "single value, 3.5"),
        (lambda rows: None, "single value, None"),
        (lambda rows: rows["rooms"] * np.nan, "NaN"),
        (lambda rows: pd.Series([pd.NA] * len(rows), dtype="Float64"), "NaN"),
        (lambda rows: rows["rooms"] * np.inf, "infinite"),
        (lambda rows: [{}] * len(rows), "must give numbers"),
        (lambda rows: rows["balcony"], "KeyError: 'balcony'"),
    ],
)
def test_bad_answers_are_named(function, message, flats):
    with pytest.raises(ModelError, match=message):
        Explainer(function, flats)


def test_the_explainer_outlives_an_error(flats):
    def model(rows):
        if (rows["rooms"] > 10).any():
            raise RuntimeError("too many rooms")
        return rows["rooms"]

    explainer = Explainer(model, flats)
    with pytest.raises(ModelError, match="RuntimeError: too many rooms"):
        explainer.profile(flats.iloc[0].to_dict() | {"rooms": 11})
    assert explainer.predict(explainer.row(0)) == flats["rooms"][0]


def test_a_function_that_changes_its_input(flats):
    def model(rows):
        rows.loc[:, "floor area"] *= 2
        rows["rooms"] += 1
        return rows.pop("floor area") + rows["rooms"]

    before = flats.copy()
    explainer = Explainer(model, flats)
    for found in (
        explainer.context.reference_predictions,
        explainer.predict(flats),
        explainer.predict(flats),
    ):
        np.testing.assert_allclose(found, 2 * before["floor area"] + before["rooms"] + 1)
    pd.testing.assert_frame_equal(flats, before)
    pd.testing.assert_frame_equal(explainer.context.table.data, before)


@pytest.mark.parametrize("index", [range(300), [0, 1] * 150, [f"r{i}" for i in range(300)]])
def test_a_function_that_sorts_its_rows(index, flats):
    table = flats.set_axis(index)
    explainer = Explainer(lambda rows: rows.sort_values("rooms")["floor area"], table)
    np.testing.assert_array_equal(explainer.predict(table), flats["floor area"])


def test_an_answer_with_a_default_index_is_in_the_order_asked(flats):
    table = flats.sample(frac=1, random_state=0)
    explainer = Explainer(lambda rows: pd.Series(rows["floor area"].to_numpy()), table)
    np.testing.assert_array_equal(explainer.predict(table), table["floor area"])


def test_a_frame_names_its_classes(flats):
    def model(rows):
        chance = rows["rooms"] / 10
        answer = pd.DataFrame({"sold": chance, "kept": 1 - chance})
        return answer if len(rows) < 100 else answer.iloc[:, ::-1]

    y = np.where(flats["rooms"] > 3, "sold", "kept")
    for outcomes in (y, None):
        explainer = Explainer(model, flats, outcomes, target_class="sold")
        np.testing.assert_allclose(explainer.predict(flats), flats["rooms"] / 10)


def test_headings_that_are_not_the_labels_are_matched_by_the_predictions(flats):
    def model(rows):
        return pd.DataFrame({"p_yes": rows["rooms"] / 10, "p_no": 1 - rows["rooms"] / 10})

    explainer = Explainer(model, flats, np.where(flats["rooms"] > 3, "yes", "no"), target_class="yes")
    np.testing.assert_allclose(explainer.predict(flats), flats["rooms"] / 10)


def test_a_predict_function_keeps_the_columns_classes_and_trees_of_its_estimator(flats, numbers, band):
    labels = band.map({0: "low", 1: "mid", 2: "top"})
    model = RandomForestClassifier(3, random_state=0).fit(numbers, labels)
    explainer = Explainer(model, flats, target_class="mid", predict_function=lambda m, r: m.predict_proba(r))
    assert explainer.context.table.names == list(numbers.columns)
    np.testing.assert_allclose(explainer.predict(flats), model.predict_proba(numbers)[:, 1])
    np.testing.assert_array_equal(
        explainer.context.predictor.leaves(explainer.context.table.data), model.apply(numbers)
    )
    assert not explainer.context.predictor.adapter.can_refit


@pytest.mark.parametrize("extra", [lambda rows: rows["rooms"], lambda rows: rows.get("rooms", 1)])
def test_a_predict_function_may_read_other_columns(extra, flats, price):
    model = Ridge().fit(flats[["zone"]], price)
    explainer = Explainer(model, flats, predict_function=lambda m, r: m.predict(r[["zone"]]) * extra(r))
    np.testing.assert_allclose(explainer.predict(flats), model.predict(flats[["zone"]]) * flats["rooms"])


def test_a_predict_function_may_make_the_columns(flats, price):
    model = Ridge().fit((flats[["rooms"]] ** 2).add_suffix("²"), price)
    explainer = Explainer(
        model, flats, predict_function=lambda m, r: m.predict((r[["rooms"]] ** 2).add_suffix("²"))
    )
    assert explainer.context.table.names == list(flats.columns)


def test_a_column_that_a_function_misses_is_shown_beside_those_it_got():
    with pytest.raises(ModelError, match=r"KeyError: 'size'.*' Size'"):
        Explainer(lambda rows: rows["size"], pd.DataFrame({" Size": [1, 2]}))
