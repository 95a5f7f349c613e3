from datetime import date
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression

from paribus import ParibusError
from paribus.baselines import models
from paribus.explain_core.models.adapters import estimator
from paribus.opening import review_table

ROWS = 120


def _cycle(*values, dtype=None):
    return pd.Series([values[place % len(values)] for place in range(ROWS)], dtype=dtype)


AWKWARD = {
    "gaps": _cycle(1.5, None, 3.0, np.inf, 1e300),
    "nullable": _cycle(1, None, 3, dtype="Int64"),
    "flag": _cycle(True, False),
    "flag with gaps": _cycle(True, None, False, dtype=object),
    "nullable flag": _cycle(True, None, False, dtype="boolean"),
    "text": _cycle("a", None, "b", dtype="string"),
    "objects": _cycle("a", None, "b", dtype=object),
    "mixed": _cycle("a", 1, None, 2.5, dtype=object),
    "category": _cycle("low", "high", None, dtype="category"),
    "numbered category": _cycle(1, 2, None, dtype="category"),
    "decimals": _cycle(Decimal("1.5"), Decimal(2), None),
    "one value": pd.Series([7.0] + [None] * (ROWS - 1)),
}
TIMES = {
    "moment": _cycle("2024-01-01", None, "2023-05-06", dtype="datetime64[s]"),
    "zoned": _cycle("2024-01-01", None, "2023-05-06", dtype="datetime64[ns, Europe/Warsaw]"),
    "day": _cycle(date(2024, 1, 1), None, date(2023, 5, 6)),
    "duration": _cycle("1 day", None, "3 days", dtype="timedelta64[ns]"),
}


@pytest.mark.parametrize(
    "y",
    [_cycle(1.5, 2.5, 4, 8, 9, 3, None), _cycle(True, False, None, True, dtype=object)],
    ids=["number", "class"],
)
def test_baselines_take_any_column(y):
    review = review_table(pd.DataFrame(AWKWARD | TIMES | {"y": y}).set_axis([0, 1] * (ROWS // 2)), "Y")
    assert f"'y' is missing in {y.isna().sum()} rows" in review.remarks[-1]
    for explainer in review.explainers:
        assert explainer.context.table.names == [*AWKWARD, *TIMES]
        assert explainer.context.residuals.source == "out-of-fold"
        assert np.isfinite(explainer.context.residuals.values).tolist() == y.notna().tolist()
        row = explainer.row(1)
        row["text"] = "unseen"
        assert np.isfinite(explainer.profile(row, grid_points=3).frame()["prediction"]).all()


def test_the_tree_walk_applies_to_the_forest():
    review = review_table(pd.DataFrame(AWKWARD | TIMES | {"y": _cycle("a", "b", "b")}), "y", challenger=False)
    assert review.explainers[0].context.predictor.walk is not None


def test_dates_are_learnt_from():
    days = pd.DataFrame({"day": pd.date_range("2020-01-01", periods=ROWS), "y": np.arange(ROWS) + 0.5})
    days.loc[100:104, "day"] = pd.NaT
    for explainer in review_table(days, "y").explainers:
        assert explainer.predict({"day": "2020-01-31"})[0] == pytest.approx(30.5, abs=3)
        assert explainer.predict({"day": None})[0] == pytest.approx(102.5, abs=15)


def test_residuals_do_not_flatter():
    """Nothing predicts noise, though a forest seems to on its own rows."""
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 5)), columns=list("abcdy"))
    review = review_table(noise, "y")
    assert (noise["y"] - review.explainers[0].context.reference_predictions).std() < 0.8 * noise["y"].std()
    assert all(one.context.residuals.values.std() > noise["y"].std() for one in review.explainers)


def test_a_huge_table_is_fitted_on_a_sample_with_every_class(monkeypatch):
    monkeypatch.setattr(models, "_MAX_ROWS", 1000)
    x = np.random.default_rng(0).normal(size=30_000)
    table = pd.DataFrame({"x": x, "code": [f"c{place % 10_000}" for place in range(len(x))]})
    table["y"] = np.where(np.arange(len(x)) < 2, "rare", np.where(x > 0, "up", "down"))
    review = review_table(table, "y")
    assert "on a sample of 1,001 rows" in review.notes[0]
    for explainer in review.explainers:
        assert explainer.context.target.classes == ("down", "rare", "up")
        assert np.abs(explainer.context.residuals.values).mean() < 0.1


def test_a_class_with_one_row(flats):
    flats.loc[0, "Sold"] = "Maybe"
    for explainer in review_table(flats, "sold", target_class="maybe").explainers:
        assert explainer.context.residuals.values[0] == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize(
    ("y", "options", "task"),
    [
        (_cycle(0, 1), {}, "classification"),
        (_cycle(0.5, 1.5), {}, "classification"),
        (_cycle(0, 1, 2, None), {}, "classification"),
        (_cycle(0, 1, 2), {"task": "regression"}, "regression"),
        (_cycle(*range(7)), {}, "regression"),
        (_cycle(*range(7)), {"target_class": "3"}, "classification"),
        (_cycle("1", "2", "3+"), {}, "classification"),
    ],
)
def test_the_task_is_chosen_and_told(y, options, task):
    review = review_table(
        pd.DataFrame({"x": _cycle(1, 2, 3, 4, 5), "y": y}), "y", challenger=False, **options
    )
    assert review.explainers[0].task == task
    assert ("as a number" if task == "regression" else "classes") in review.notes[1]


@pytest.mark.parametrize(
    ("y", "message"),
    [
        (_cycle(1), "always 1"),
        (_cycle(np.nan), "needs 10 rows"),
        (TIMES["moment"], "dates"),
        (_cycle(*map(str, range(20)), "tbc"), "holds 'tbc'"),
        (_cycle(*(f"name {place}" for place in range(ROWS))), "too many classes"),
    ],
)
def test_outcomes_that_cannot_be_predicted(y, message):
    with pytest.raises(ParibusError, match=message):
        review_table(pd.DataFrame({"x": _cycle(1, 2), "y": y}), "y")


def test_ids_and_constants_are_left_out_and_named():
    shuffled = np.random.default_rng(0).permutation(ROWS)
    ids = {"Order": shuffled + 1, "userId": shuffled * 7, "name": [f"n{place}" for place in shuffled]}
    useful = {"AMOUNT_PAID": shuffled * 7, "year": shuffled + 1900, "shop_id": shuffled % 4}
    useless = {"same": 1, "empty": None, "tags": [[1]] * ROWS}
    review = review_table(pd.DataFrame(ids | useful | useless | {"y": shuffled / 2}), "y", challenger=False)
    assert review.explainers[0].context.table.names == list(useful)
    assert review.notes[2:] == [
        "Left out, as they look like ids: 'Order', 'userId', 'name'.",
        "Left out, as they never vary: 'same', 'empty'.",
        "Left out, as they hold lists: 'tags'.",
    ]


def test_likely_slips_are_pointed_out(flats):
    flats["Price"] = flats["Price"].astype(str)
    flats.loc[3, ["Price", "side"]] = ["about 300", "North "]
    notes = review_table(flats, "sold", challenger=False).notes
    assert "'side' keeps apart levels that look alike, such as 'north', 'North '." in notes
    assert "'Price' is text, not numbers, because it holds 'about 300'." in notes


def test_the_order_of_columns_does_not_change_the_forest(flats):
    first, second = (review_table(table, "sold", challenger=False) for table in (flats, flats.iloc[:, ::-1]))
    assert (
        first.explainers[0].context.reference_predictions
        == second.explainers[0].context.reference_predictions
    ).all()


def test_the_challenger_is_refitted_only_when_asked(flats, monkeypatch):
    fits = []
    monkeypatch.setattr(models, "_sample", lambda *given, own=models._sample: fits.append(1) or own(*given))
    monkeypatch.setattr(estimator, "fit", lambda *given, own=estimator.fit: fits.append(1) or own(*given))
    review = review_table(flats, "price")
    assert review.explainers[0].context.residuals.source == "out-of-fold" and len(fits) == 2
    assert review.explainers[1].context.residuals.source == "out-of-fold" and len(fits) == 7


@pytest.mark.filterwarnings("ignore:X has feature names")
def test_only_a_model_that_reads_the_id_gets_it():
    table = pd.DataFrame({"Key": [5, 6, 9], "x": [1, 0, 4], "y": [6, 6, 13]})
    both = table[["Key", "x"]]
    given = {
        "named": LinearRegression().fit(both, table["y"]),
        "unnamed": LinearRegression().fit(both.to_numpy(), table["y"]),
        "function": lambda rows: rows["Key"] + rows["x"],
        "without": lambda rows: rows.sum(axis=1),
    }
    review = review_table(table, "y", models=given.items(), id_column="key", task="regression")
    assert (review.labels, review.name_of(2)) == (list(given), "Key 9")
    assert [one.predict(one.row(2))[0] for one in review.explainers] == pytest.approx([13, 13, 13, 4])


def test_a_models_columns_are_found_in_any_letter_case(flats):
    model = LinearRegression().fit(flats[["rooms"]], 2 * flats["rooms"])
    review = review_table(flats.rename(columns=str.upper), "price", models=[("double", model)])
    assert review.explainers[0].predict({"rooms": 4}) == pytest.approx([8])
