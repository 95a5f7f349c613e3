import numpy as np
import pandas as pd
import polars as pl
import pytest
import sklearn
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler

import paribus
from paribus.explain_core.models import change
from paribus.explain_core.utils.progress import listening

CHECKS = ["bias", "error", "stability", "support"]


def encoded(last, rows, y):
    steps = make_column_transformer((OneHotEncoder(), ["zone"]), remainder=StandardScaler())
    return make_pipeline(steps, last).fit(rows, y)


class Counted:
    def __init__(self, predict):
        self.predict, self.calls = predict, 0

    def __call__(self, rows):
        self.calls += 1
        return self.predict(rows)


@pytest.fixture
def scored(explain, monkeypatch):
    """Scores rows with a model that counts as slow, and counts the calls that it took."""
    monkeypatch.setattr(change, "_QUICK_SECONDS", 0)
    monkeypatch.setattr(change, "_MAX_SHARE_OF_TIME", 1e-9)

    def score(predict, rows):
        counted = Counted(predict)
        explainer = explain(counted.__call__)
        explainer.score(explainer.row(0))
        counted.calls = 0
        return explainer.score(rows), counted.calls

    return score


@pytest.mark.parametrize("task", ["regression", "classification"])
@pytest.mark.parametrize("metric", ["gower", "weighted"])
def test_rows_equal_their_diagnoses(make_rows, small_batches, task, metric):
    data = make_rows(300, seed=0)
    y = data["size"] + np.random.default_rng(0).normal(0, 20, 300)
    y, last = (y, Ridge()) if task == "regression" else (y > 70, LogisticRegression())
    ex = paribus.Explainer(encoded(last, data, y), data, y, reference="held-out")
    rows = pd.concat([make_rows(100), data.iloc[::-3]])
    scores = ex.score(rows, k=30, metric=metric)
    assert scores.index.equals(rows.index)
    assert scores.columns[:7].tolist() == ["prediction", "low", "high", *CHECKS]
    assert scores["problem"].isna().all()
    for at in range(0, 200, 17):
        one, row = ex.diagnose(rows.iloc[[at]], k=30, metric=metric), scores.iloc[at]
        assert row[["prediction", "low", "high"]].tolist() == pytest.approx([one.prediction, *one.interval])
        for name, check in one.verdict.checks.items():
            assert row[name] == check.status
            assert [row[f"{name}_{figure}"] for figure in check.figures] == pytest.approx(
                list(check.figures.values()), nan_ok=True
            )


def test_only_labelled_rows_are_reference_rows(explain):
    ex = explain()
    rows = ex.context.table.data.head(3)
    assert (ex.score(rows, k=1)["support_distance"] > 0).all()
    assert (ex.score([ex.row(0), ex.row(1)], k=1)["support_distance"] > 0).all()
    assert (ex.score(rows.set_axis([7, 8, 9]), k=1)["support_distance"] == 0).all()
    assert (ex.score(pl.from_pandas(rows), k=1)["support_distance"] == 0).all()


def test_no_rows_and_no_sound_rows_have_the_usual_columns(explain, make_rows):
    ex, rows = explain(), make_rows(3)
    usual, empty, bad = ex.score(rows), ex.score(rows.head(0)), ex.score(rows.assign(size="big"))
    assert usual.dtypes.equals(empty.dtypes)
    assert usual.dtypes.equals(bad.dtypes)
    assert len(empty) == 0
    assert bad["problem"].tolist() == ["Column 'size' holds numbers, but got 'big'."] * 3


def test_what_is_no_rows_fault_is_one_error(explain, make_rows):
    with pytest.raises(paribus.ParibusError, match="needs 'rooms', which is not in the table"):
        explain().score(make_rows(5).drop(columns="rooms"))
    with pytest.raises(paribus.ParibusError, match=r"Scoring needs to know.*reference="):
        explain().with_reference(None).score(make_rows(5))


@pytest.mark.parametrize(
    ("column", "values", "reason"),
    [
        ("size", [f"{at} m²" for at in range(1000)], "Column 'size' holds numbers, but got '0 m²'."),
        ("lift", ["maybe"] * 1000, "Column 'lift' holds True or False, but got 'maybe'."),
        (
            "size",
            [np.nan] * 1000,
            "can't take a missing value in size. The model raised ValueError: Input X contains NaN",
        ),
        ("size", [np.inf] * 1000, "can't take size = inf"),
        ("rooms", [None] * 1000, "can't take a missing value in rooms"),
        ("zone", ["99"] * 1000, "does not know zone = '99'"),
        ("zone", [f"new {at}" for at in range(1000)], "does not know zone = 'new 0'"),
    ],
)
def test_half_of_the_rows_are_bad(scored, make_rows, column, values, reason):
    clean = make_rows(2000)
    predict = encoded(Ridge(), clean, clean["size"]).predict
    rows = clean.astype({column: object})
    rows.loc[::2, column] = values
    scores, calls = scored(predict, rows)
    assert calls < 20
    bad = scores.iloc[::2]
    assert reason in bad["problem"].iloc[0]
    assert bad["problem"].notna().all()
    assert bad["prediction"].isna().all()
    assert (bad[CHECKS] == "unknown").all(axis=None)
    pd.testing.assert_frame_equal(scores.iloc[1::2], scored(predict, clean.iloc[1::2])[0])


def test_rows_for_which_the_model_gives_nan(scored, make_rows):
    rows = make_rows(2000)
    scores, calls = scored(
        lambda rows: rows["size"].where(rows["size"] > 0), rows.assign(size=rows["size"] - 70)
    )
    assert calls < 10
    assert scores["problem"].notna().equals(rows["size"] <= 70)
    assert set(scores["problem"].dropna()) == {"The model gave NaN or an infinite value."}


def test_a_value_is_not_blamed_where_the_model_can_take_it(scored, make_rows):
    def predict(rows):
        if (rows["size"].isna() & rows["lift"]).any():
            raise KeyError("size")
        return rows["rooms"]

    rows = make_rows(60)
    rows.loc[:29, "size"] = np.nan
    scores, _ = scored(predict, rows)
    assert scores["problem"].notna().equals(rows["size"].isna() & rows["lift"])
    assert scores["problem"].dropna().str.startswith("The model raised KeyError: 'size'").all()


def test_levels_that_an_error_lists_as_valid_are_scored(scored, make_rows):
    known = ["07", "7", "12", "rare"]

    def predict(rows):
        if len(strange := rows["zone"][~rows["zone"].isin(known)]):
            raise ValueError(f"{strange.iloc[0]!r} is not one of {known}")
        return rows["size"]

    rows = make_rows(40).assign(zone=["odd", "rare", "7", "12"] * 10)
    assert scored(predict, rows)[0]["problem"].notna().equals(rows["zone"] == "odd")


def test_one_rows_gap_leaves_the_others_dtypes_alone(scored, make_rows):
    rows = make_rows(4).assign(rooms=[1, None, 2, 2.5])
    scores, _ = scored(lambda rows: rows["rooms"].map(lambda rooms: len(str(rooms))), rows)
    assert scores["prediction"].tolist() == [1, 3, 1, 3]


def test_scikit_learns_settings_reach_the_threads(explain, make_rows):
    rows = make_rows(50)
    with sklearn.config_context(transform_output="pandas"):
        by_name = FunctionTransformer(lambda scaled: scaled[["size"]])
        model = make_pipeline(StandardScaler(), by_name, Ridge()).fit(rows, rows["size"])
        assert explain(model).score(rows)["prediction"].to_numpy() == pytest.approx(model.predict(rows))


def test_progress_is_reported(explain, make_rows, small_batches):
    heard = []
    with listening(lambda *step: heard.append(step)):
        explain().score(make_rows(150))
    assert heard == [("Scoring", done, 3) for done in range(3)]
