"""Labels and scores are not taken for probabilities or for the outcome."""

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import IsolationForest
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier

from paribus import Explainer, ModelError

RNG = np.random.default_rng(0)
X = pd.DataFrame(RNG.normal(size=(400, 2)), columns=["a", "b"])
SIGNAL = X["a"] + RNG.normal(0, 0.5, 400)


@pytest.mark.parametrize(
    "labels", [[0, 1], [False, True], [1, 2], [-1, 1], ["no", "yes"], [0, 1, 2], ["low", "mid", "high"]]
)
def test_labels_are_explained_as_labels(labels):
    y = np.array(labels)[pd.qcut(SIGNAL, len(labels), labels=False)]
    model = LogisticRegression().fit(X, y)
    for label in labels:
        explainer = Explainer(
            lambda rows: model.predict(rows), X, y, target_class=label, reference="held-out"
        )
        assert explainer.target.title.startswith("whether it predicts")
        np.testing.assert_array_equal(explainer.predict(X), model.predict(X) == label)
    diagnosis = explainer.diagnose(explainer.row(0))
    assert diagnosis.interval is None
    assert "only labels" in diagnosis.verdict.checks["bias"].message


def test_codes_are_matched_with_the_outcomes_words():
    codes = pd.qcut(SIGNAL, 3, labels=False)
    model = LogisticRegression().fit(X, codes)
    words = codes.map({0: "low", 1: "mid", 2: "high"})
    explainer = Explainer(lambda rows: model.predict(rows), X, words, target_class="high")
    np.testing.assert_array_equal(explainer.predict(X), model.predict(X) == 2)


def test_certain_probabilities_stay_probabilities():
    tree = DecisionTreeClassifier().fit(X, SIGNAL > 0)
    rarely_unsure = lambda rows: np.where(rows["b"] == X["b"][5], 0.5, rows["a"] > 0)  # noqa: E731
    for model in (tree, lambda rows: tree.predict_proba(rows), rarely_unsure):
        assert Explainer(model, X, SIGNAL > 0).target.is_probability


def test_whole_amounts_stay_amounts():
    def rounded(rows):
        return rows["a"].round().clip(-1, 1)

    assert Explainer(rounded, X, SIGNAL).task == "regression"
    assert Explainer(rounded, X, (3 * SIGNAL).round()).task == "regression"
    assert Explainer(rounded, X, SIGNAL.round().clip(-1, 1), task="regression").task == "regression"


def test_an_outlier_detector_gives_a_score_or_a_label():
    forest = IsolationForest(n_estimators=10, random_state=0).fit(X)
    explainer = Explainer(forest, X, SIGNAL > 2, reference="training")
    assert explainer.target.title == "inlier score"
    assert "no residuals" in explainer.diagnose(explainer.row(0)).why_no_interval
    labelled = Explainer(lambda rows: forest.predict(rows), X, target_class=-1)
    np.testing.assert_array_equal(labelled.predict(X), forest.predict(X) == -1)


def test_a_risk_score_is_not_a_predicted_time():
    months = (30 * np.exp(-X["a"]) * RNG.exponential(size=400)).rename("months")
    risk = Explainer(lambda rows: np.exp(rows["a"]), X, months, reference="held-out")
    assert risk.target.title == "risk score"
    assert risk.diagnose(risk.row(0)).interval is None
    assert Explainer(lambda rows: np.exp(-rows["a"]), X, months).target.title == "predicted months"


def test_independent_probabilities_are_not_classes():
    with pytest.raises(ModelError, match="several outcomes"):
        Explainer(lambda rows: 1 / (1 + np.exp(-3 * rows.to_numpy())), X, X["a"] > 0)
