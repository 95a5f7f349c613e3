"""Residuals that can't speak for the model never give a verdict."""

import io

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.calibration import CalibratedClassifierCV
from sklearn.dummy import DummyRegressor
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import paribus
from paribus.explain_core.data.duplicates import duplicate_groups
from paribus.explain_core.models.adapters import EstimatorAdapter
from paribus.opening import review_table

RNG = np.random.default_rng(0)
X = pd.DataFrame(RNG.random((600, 2)), columns=["a", "b"])
Y = 20 + 8 * X["a"] + RNG.normal(size=600)
EVENT = pd.Series(np.where(RNG.random(600) < 0.5 * X["a"], "churn", "stay"))


@pytest.mark.parametrize(
    ("model", "y", "said"),
    [
        (Ridge().fit(X, np.log(Y)), Y, "on average"),
        (LogisticRegression().fit(X, EVENT, sample_weight=1 + 3 * (EVENT == "churn")), EVENT, "on average"),
        (KNeighborsRegressor(5).fit(X[:5], Y[:5] - Y[:5].mean() + Y.mean()), Y, "typically err"),
    ],
    ids=["another scale", "weights", "few rows"],
)
def test_refits_that_are_unlike_the_model_give_no_verdict(model, y, said):
    explainer = paribus.Explainer(model, X, y, reference="training")
    diagnosis = explainer.diagnose(explainer.row(0))
    assert diagnosis.interval is None
    assert diagnosis.verdict.checks["bias"].status == "unknown"
    assert said in diagnosis.verdict.checks["bias"].message
    assert diagnosis.stability.plot().data
    with pytest.raises(paribus.ParibusError, match="predictions="):
        explainer.scan()


def test_the_models_own_predictions_are_not_out_of_fold():
    model = RandomForestRegressor(10, random_state=0).fit(X, Y)
    own = paribus.Explainer(model, X, Y, predictions=model.predict(X))
    assert "not out-of-fold" in own.diagnose(own.row(0)).why_no_interval

    given, y = cross_val_predict(model, X, Y), Y.mask(Y.index == 5)
    given[5] = np.nan
    honest = paribus.Explainer(model, X, y, predictions=given)
    expected = y - given
    given[:] = 0
    assert honest.diagnose(honest.row(0)).interval
    np.testing.assert_allclose(honest.context.residuals.values, expected)


def test_labels_are_not_taken_for_probabilities():
    model = LogisticRegression().fit(X, EVENT)
    with pytest.raises(paribus.ParibusError, match="predict_proba"):
        paribus.Explainer(model, X, EVENT, predictions=(EVENT == "stay").to_numpy(float))


def test_copies_of_a_row_are_held_out_together():
    rows, y = pd.concat([X] * 3, ignore_index=True), pd.concat([Y] * 3, ignore_index=True)
    refitted = paribus.Explainer(KNeighborsRegressor(1).fit(rows, y), rows, y, reference="training")
    baseline = review_table(rows.assign(y=y), "y", challenger=False).explainers[0]
    assert refitted.context.residuals.values.std() == pytest.approx(np.sqrt(2), rel=0.1)
    assert baseline.context.residuals.values.std() > 1


def test_rows_that_repeat_by_chance_are_no_copies():
    coarse = (X * 10).round()
    np.testing.assert_array_equal(duplicate_groups(coarse, EVENT), np.arange(600))


def test_refits_with_a_shuffling_splitter_are_seeded():
    model = CalibratedClassifierCV(LogisticRegression(), cv=StratifiedKFold(2, shuffle=True)).fit(X, EVENT)
    first, second = (
        paribus.Explainer(model, X, EVENT, reference="training").context.residuals for _ in range(2)
    )
    np.testing.assert_array_equal(first.values, second.values)
    assert model.cv.random_state is None


class Pretrained(RegressorMixin, BaseEstimator):
    def __init__(self, rule):
        self.rule = rule

    def fit(self, rows, y):
        self.fitted_ = True
        return self

    def predict(self, rows):
        return self.rule(np.asarray(rows))


@pytest.mark.parametrize("scaled", [False, True])
def test_a_fit_that_does_nothing_is_not_out_of_fold(scaled):
    seen = StandardScaler().fit_transform(X) if scaled else X.to_numpy()
    trees = RandomForestRegressor(5, random_state=0).fit(seen, Y)
    model = Pretrained(lambda rows: trees.predict(rows))
    model = (make_pipeline(StandardScaler(), model) if scaled else model).fit(X, Y)
    diagnosis = paribus.Explainer(model, X, Y, reference="training").diagnose(X.iloc[[0]])
    assert diagnosis.interval is None
    assert "does not learn from the outcomes" in diagnosis.why_no_interval


@pytest.mark.parametrize(("model", "y"), [(LinearRegression(), 2 * X["a"]), (DummyRegressor(), 0 * Y + 1)])
def test_refits_that_rightly_agree_with_the_model_are_out_of_fold(model, y):
    explainer = paribus.Explainer(model.fit(X, y), X, y, reference="training")
    assert explainer.context.residuals.source == "out-of-fold"


def test_a_search_is_not_run_again_for_each_fold(monkeypatch):
    monkeypatch.setattr(EstimatorAdapter, "refit_searches", True)
    with pytest.raises(paribus.ParibusError, match=r"rerun Ridge's search.*predictions="):
        paribus.Explainer(Ridge().fit(X, Y), X, Y, reference="training")


def test_a_function_is_never_titled_with_the_opposite_class():
    def churn(rows):
        return 0.5 * rows["a"]

    with pytest.raises(paribus.ParibusError, match="target_class='churn'"):
        paribus.Explainer(churn, X, EVENT)
    row = {"a": 0.2, "b": 0}
    assert paribus.Explainer(churn, X, EVENT, target_class="churn").predict(row) == pytest.approx(0.1)
    stays = paribus.Explainer(churn, X, EVENT, target_class="stay", reference="held-out")
    assert stays.predict(row) == pytest.approx(0.9)
    diagnosis = stays.diagnose(row)
    assert '"stay"' in diagnosis.fidelity.plot().layout.title.text
    assert '"stay"' in repr(diagnosis.verdict)


def test_a_row_can_be_saved_and_a_dict_scored():
    explainer = paribus.Explainer(Ridge().fit(X, Y), X, Y, reference="held-out")
    saved = pd.read_parquet(io.BytesIO(explainer.row(3).to_frame().T.to_parquet()))
    assert 3 not in explainer.neighbours(saved).rows
    assert explainer.score({"a": 0.5, "b": 0.5})["prediction"].tolist() == pytest.approx([24], abs=0.3)
