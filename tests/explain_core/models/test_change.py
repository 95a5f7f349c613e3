"""New answers never meet old results."""

import pickle

import catboost
import lightgbm
import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeRegressor

from paribus import Explainer, ModelError
from paribus.explain_core.models import change

RNG = np.random.default_rng(0)
X = pd.DataFrame(RNG.normal(size=(300, 2)), columns=["a", "b"])
Y = 3 * X["a"] + RNG.normal(size=300)


@pytest.fixture
def slow(monkeypatch):
    """Every model counts as slow, and a check holds for ever."""
    monkeypatch.setattr(change, "_QUICK_SECONDS", 0)
    monkeypatch.setattr(change, "_MAX_SHARE_OF_TIME", 1e-9)


def refitted():
    model = catboost.CatBoostRegressor(5, verbose=0, thread_count=1, allow_writing_files=False).fit(X, Y)
    return model, lambda: model.fit(X, Y + 1)


def updated():
    settings = {"verbose": -1, "num_threads": 1, "learning_rate": 0.01}
    booster = lightgbm.train(settings, lightgbm.Dataset(X, Y), 20, keep_training_booster=True)
    return booster, booster.update


def edited():
    model = Ridge().fit(X, Y)
    return model, lambda: model.coef_.fill(1)


def same_on_its_training_rows():
    tree = DecisionTreeRegressor(splitter="random", random_state=0).fit(X, Y)
    return lambda rows: tree.predict(rows), lambda: tree.set_params(random_state=1).fit(X, Y)


CHANGES = [refitted, updated, edited, same_on_its_training_rows]


@pytest.mark.parametrize("make", CHANGES)
def test_every_question_notices_a_change(make, monkeypatch):
    monkeypatch.setattr(change, "_QUICK_SECONDS", np.inf)
    model, alter = make()
    explainer = Explainer(model, X, Y, reference="held-out")
    earlier = explainer.diagnose(explainer.row(0))
    alter()
    for question in (explainer.scan, lambda: explainer.profile(X[:1]), lambda: earlier.prediction):
        with pytest.raises(ModelError, match="fitted again"):
            question()


@pytest.mark.parametrize("make", CHANGES)
def test_a_slow_models_new_answer_is_never_given(make, slow):
    model, alter = make()
    explainer = Explainer(model, X, Y, reference="held-out")
    alter()
    for question in (explainer.predict, explainer.score):
        with pytest.raises(ModelError, match="fitted again"):
            question(X[:1])


def test_a_slow_model_gets_no_more_calls(slow):
    calls = []
    explainer = Explainer(lambda rows: calls.append(1) or 2 * rows["a"], X)
    explainer.profile(X[1:2])
    calls.clear()
    np.testing.assert_array_equal(explainer.predict(X[:3]), 2 * X["a"][:3])
    explainer.profile(X[:1])
    assert len(calls) == 2


def test_old_trees_never_meet_new_preprocessing(slow):
    model = make_pipeline(StandardScaler(), DecisionTreeRegressor(max_depth=3)).fit(X, Y)
    explainer = Explainer(model, X, Y, reference="held-out")
    earlier = explainer.diagnose(explainer.row(0))
    assert earlier.verdict.checks["bias"] and explainer.context.predictor.walk
    saved, expected = pickle.dumps(explainer), model.predict(X[:1])
    model.fit(X + 1, Y)
    with pytest.raises(ModelError, match="fitted again"):
        _ = earlier.stability
    assert pickle.loads(saved).predict(X[:1]) == expected


def test_the_same_fit_again_is_no_change():
    model = Ridge().fit(X, Y)
    explainer = Explainer(model, X)
    np.testing.assert_array_equal(model.fit(X, Y).predict(X), explainer.predict(X))


def test_the_fingerprint_follows_the_answers():
    def fingerprint(factor):
        return Explainer(lambda rows: factor * rows["a"].round(1), X).context.predictor.fingerprint

    assert fingerprint(1) == fingerprint(1 + 1e-12)
    assert len({fingerprint(factor) for factor in (0, 1, 1.01, 2)}) == 4
