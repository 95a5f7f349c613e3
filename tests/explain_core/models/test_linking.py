import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import cross_val_predict

from paribus import Explainer, ParibusError

RNG = np.random.default_rng(0)
PARTS = pd.DataFrame(RNG.integers(20, 120, (600, 3)), columns=["1st floor", "attic", "age"])
HOUSES = PARTS.assign(total=PARTS["1st floor"] + PARTS["attic"])
PRICE = np.exp(11 + HOUSES["total"] / 200 - HOUSES["age"] / 300 + RNG.normal(0, 0.2, 600)).rename("price")
TOTAL = {"total": "`1st floor` + attic"}
FOREST = RandomForestRegressor(10, max_depth=6, random_state=0).fit(HOUSES, PRICE)
LOG_FOREST = RandomForestRegressor(10, max_depth=6, random_state=0).fit(HOUSES, np.log(PRICE))


def filled(rows):
    return rows.assign(total=rows["1st floor"] + rows["attic"])[HOUSES.columns]


def curves_by_hand(explainer, predict):
    frame = explainer.profile(explainer.row(4), grid_points=7).frame()
    rows = [PARTS.iloc[4].to_dict() | {one.variable: one.value} for one in frame.itertuples()]
    return frame["prediction"], predict(filled(pd.DataFrame(rows)))


@pytest.mark.parametrize("rule", [TOTAL["total"], lambda rows: rows.filter(regex="floor|attic").sum(axis=1)])
@pytest.mark.parametrize("data", [HOUSES, PARTS])
def test_a_total_follows_its_parts_in_edits_and_profiles(rule, data):
    explainer = Explainer(FOREST, data, derived={"total": rule})
    row = explainer.row(4)
    row["attic"] += 50
    assert explainer.predict(row) == pytest.approx(FOREST.predict(filled(pd.DataFrame([row]))))
    np.testing.assert_allclose(*curves_by_hand(explainer, FOREST.predict))


def test_a_stale_total_is_computed_afresh_and_cannot_be_edited_alone():
    explainer = Explainer(FOREST, HOUSES, derived=TOTAL)
    stale = HOUSES[:5].assign(attic=20)
    np.testing.assert_allclose(explainer.predict(stale), FOREST.predict(filled(stale)))
    row = explainer.row(0)
    row["total"] = 5
    for ask in (lambda: explainer.predict(row), lambda: explainer.profile(explainer.row(0), "total")):
        with pytest.raises(ParibusError, match="'total' is derived"):
            ask()


def test_parts_that_the_model_never_reads_become_its_variables():
    model = LinearRegression().fit(HOUSES[["total"]], PRICE)
    derived = {"total": "twice / 2", "twice": "2 * (`1st floor` + attic)"}
    explainer = Explainer(model, HOUSES, PRICE, derived=derived, reference="training")
    assert list(explainer.row(0).index) == ["1st floor", "attic"]
    assert list(explainer.context.unread) == ["age"]
    plain = Explainer(model, HOUSES, PRICE, reference="training")
    assert np.std(explainer.context.residuals.differences) == pytest.approx(
        np.std(plain.context.residuals.differences), rel=0.02
    )


def test_a_rounded_ratio_and_a_band_are_given_to_the_model_as_the_table_has_them():
    def band(rows):
        return pd.cut(rows["age"], [0, 50, 200], labels=["new", "old"])

    data = PARTS.assign(share=(PARTS["attic"] / 7).round(1), band=band(PARTS))
    derived = {"share": "attic / 7", "band": band}
    explainer = Explainer(lambda rows: rows["share"] + 100 * rows["band"].cat.codes, data, derived=derived)
    assert explainer.predict({"1st floor": 1, "attic": 22, "age": 60})[0] == 103.1


def test_small_integers_do_not_wrap_around():
    explainer = Explainer(lambda rows: rows["total"], PARTS.astype("int8"), derived=TOTAL)
    np.testing.assert_array_equal(explainer.predict(PARTS.astype("int8")), HOUSES["total"])


@pytest.mark.parametrize(
    ("derived", "cause"),
    [
        ({"total": "attic + age"}, "does not hold in 59. rows. In row 0"),
        ({"total": "attic + cellar"}, "cellar"),
        ({"total": "1st floor + attic"}, "backticks"),
        ({"total": "x", "x": "total"}, "can't be computed"),
        ("total = a + b", "must be a dict"),
    ],
)
def test_a_wrong_formula_is_refused(derived, cause):
    with pytest.raises(ParibusError, match=cause):
        Explainer(FOREST, HOUSES, derived=derived)


def test_a_relation_that_was_found_can_be_kept():
    plain = Explainer(LOG_FOREST, HOUSES, PRICE, transform="log", reference="held-out")
    kept = plain.keeping("total")
    np.testing.assert_allclose(*curves_by_hand(kept, lambda rows: np.exp(LOG_FOREST.predict(rows))))
    assert kept.diagnose(plain.row(3)).prediction == plain.diagnose(plain.row(3)).prediction
    with pytest.raises(ParibusError, match="No exact relation was found for 'age', but for 'total'"):
        plain.keeping("age")


@pytest.mark.parametrize(("name", "inverse"), [("log", np.exp), ("log1p", np.expm1)])
def test_a_transform_is_undone_in_profiles_and_after_pickling(name, inverse):
    explainer = pickle.loads(
        pickle.dumps(Explainer(LOG_FOREST, HOUSES, PRICE, transform=name, derived=TOTAL))
    )
    np.testing.assert_allclose(*curves_by_hand(explainer, lambda rows: inverse(LOG_FOREST.predict(rows))))


def test_refits_and_given_predictions_are_in_the_outcomes_units():
    model = LinearRegression().fit(PARTS, np.log(PRICE))
    logs = cross_val_predict(model, PARTS, np.log(PRICE))
    for given in (logs, np.exp(logs)):
        residuals = Explainer(model, PARTS, PRICE, transform="log", predictions=given).context.residuals
        np.testing.assert_allclose(residuals.predicted, np.exp(logs))
    refitted = Explainer(model, PARTS, PRICE, transform="log", reference="training").context.residuals
    assert refitted.source == "out-of-fold"
    assert np.abs(np.log(refitted.predicted) - logs).mean() < 0.02  # the folds differ


@pytest.mark.parametrize(
    ("model", "y", "transform", "cause"),
    [
        (LOG_FOREST, np.log(PRICE), "log", "in its own units"),
        (FOREST, PRICE, "log", "leave the transform out"),
        (LOG_FOREST, PRICE.mask(PRICE.index < 2, 0), "log", "above 0, but is not in 2 rows"),
        (LOG_FOREST, PRICE, "sqrt", "'log', 'log1p'"),
        (LogisticRegression().fit(HOUSES, PRICE.index % 2), PRICE.index % 2, "log", "model of an amount"),
    ],
)
def test_a_transform_that_the_model_contradicts_is_refused(model, y, transform, cause):
    with pytest.raises(ParibusError, match=cause):
        Explainer(model, HOUSES, y, transform=transform)
