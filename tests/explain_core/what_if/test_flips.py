import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier

import paribus


def test_changes_are_round_close_and_smallest_first(shops):
    def model(rows):
        return 10 * rows["a"] - 4 * rows["b"] + 3 * (rows["shop"] == "x")

    flips = paribus.Explainer(model, shops(500)).flips({"a": 0.2, "b": 0.9, "c": 0.5, "shop": "v"}, 0.6345)
    assert [(one.variable, one.value) for one in flips.changes] == [("a", 0.425), ("b", 0.34), ("shop", "x")]
    assert flips.frame()["size"].tolist() == pytest.approx([0.225, 0.56, 1], abs=0.01)
    assert "not causes" in repr(flips)


def test_the_closer_side_wins_and_whole_numbers_stay_whole():
    table = pd.DataFrame({"age": np.arange(0.0, 400.0)})
    explainer = paribus.Explainer(lambda rows: np.abs(rows["age"] - 200), table)
    assert [explainer.flips({"age": age}, 20.5).changes[0].value for age in (199, 201)] == [179, 221]


def test_implausible_changes_are_left_out(rng):
    area = rng.integers(20, 150, 1000)
    table = pd.DataFrame({"area": area, "rooms": area // 25 + rng.integers(0, 2, 1000)})
    explainer = paribus.Explainer(lambda rows: rows["rooms"] * 1.0, table)
    assert [one.value for one in explainer.flips({"area": 30, "rooms": 1}, 2).changes] == [2]
    assert explainer.flips({"area": 30, "rooms": 1}, 5).changes == ()


def test_each_change_crosses_by_the_models_own_predict(shops, rng):
    table = shops(400).drop(columns="shop")
    y = table["a"] + table["b"] + rng.normal(0, 0.2, 400) > 1
    model = RandomForestClassifier(10, random_state=0).fit(table, y)
    explainer, checked = paribus.Explainer(model, table, y), 0
    for position in range(15):
        flips = explainer.flips(explainer.row(position), 0.5)
        for change in flips.changes:
            chance = model.predict_proba(table.iloc[[position]].assign(**{change.variable: change.value}))[
                0, 1
            ]
            assert chance == change.prediction
            assert (chance >= 0.5) != (flips.prediction >= 0.5)
            checked += 1
    assert checked >= 15


@pytest.mark.parametrize("threshold", [0.1, 0.95])
def test_the_nearest_row_is_the_nearest_on_the_other_side(shops, threshold):
    table = shops(2000)
    explainer = paribus.Explainer(lambda rows: rows["a"], table)
    row = {"a": 0.05, "b": 0.5, "c": 0.5, "shop": "v"}
    ranked = explainer.neighbours(row, k=2000).rows
    flips = explainer.flips(row, threshold)
    assert flips.nearest_row == ranked[table["a"].to_numpy()[ranked] >= threshold][0]
    assert flips.nearest_prediction == table["a"][flips.nearest_row]


def test_nothing_crosses_a_threshold_out_of_reach(shops):
    explainer = paribus.Explainer(lambda rows: rows["a"], shops(50))
    flips = explainer.flips(explainer.row(0), 5)
    assert (flips.changes, flips.nearest_row, len(flips.frame())) == ((), None, 0)
    assert "No plausible change" in flips.plot().layout.annotations[0].text


def test_dates_durations_and_gaps(awkward):
    def model(rows):
        late, slow = rows["opened"] >= "2021-03-17", rows["wait"] >= pd.Timedelta(hours=300)
        return 1.0 * (late | slow | (rows["income"] > 0) | rows["kids"].isna())

    table = awkward.drop(columns="zoned")
    row = {**table.iloc[0], "opened": "2021-03-01", "wait": "290h", "income": None, "kids": 1}
    flips = paribus.Explainer(model, table).flips(row, 0.5)
    values = {change.variable: change.value for change in flips.changes}
    assert values.keys() == {"opened", "wait", "income"}
    assert (values["opened"], values["wait"]) == (pd.Timestamp("2021-03-17"), pd.Timedelta(hours=300))
    assert values["income"] == pytest.approx(table["income"].median(), rel=0.25)


@pytest.mark.parametrize("threshold", ["0.5", np.nan, True, 50])
def test_a_bad_threshold_is_refused(shops, threshold):
    explainer = paribus.Explainer(lambda rows: rows["a"], shops(20), task="classification")
    with pytest.raises(paribus.ParibusError, match="threshold"):
        explainer.flips(explainer.row(0), threshold)
