"""A model runs as it did when it was taken in, in whichever thread."""

import pickle
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from paribus import Explainer

RNG = np.random.default_rng(0)
X = pd.DataFrame(RNG.normal(size=(200, 2)), columns=["a", "b"])
Y = 3 * X["a"] + RNG.normal(size=200)


class OneBuffer:
    def __init__(self):
        self.buffer = np.empty(10_000)

    def predict(self, rows):
        self.buffer[: len(rows)] = 3 * rows["a"]
        time.sleep(0.001)
        return self.buffer[: len(rows)]


def test_explainers_that_share_a_model_take_turns():
    model = OneBuffer()
    explainers = [
        Explainer(model, X),
        Explainer(model.predict, X),
        Explainer(lambda rows: model.predict(rows), X),
        Explainer(model, X, predict_function=lambda own, rows: own.predict(rows)),
    ]
    explainers += pickle.loads(pickle.dumps(explainers[:2]))
    with ThreadPoolExecutor(6) as pool:
        found = list(pool.map(lambda row: explainers[row % 6].predict(X.iloc[[row]]), range(60)))
    np.testing.assert_array_equal(np.concatenate(found), 3 * X["a"][:60])


def test_other_models_do_not_wait():
    busy, other = (Explainer(OneBuffer(), X) for _ in range(2))
    safe = Explainer(Ridge().fit(X, Y), X)
    with ThreadPoolExecutor(1) as pool, busy.context.predictor.caller.turn():
        assert pool.submit(other.predict, X[:1]).result(30) == 3 * X["a"][0]
        with safe.context.predictor.caller.turn():
            assert len(pool.submit(safe.predict, X[:1]).result(30)) == 1


def test_scoring_calls_an_unknown_model_from_the_users_thread():
    threads = set()
    explainer = Explainer(
        lambda rows: threads.add(threading.current_thread()) or rows["a"], X, Y, reference="held-out"
    )
    explainer.score(X + 1)
    assert threads == {threading.current_thread()}


def test_scikit_learns_settings_hold_for_calls_and_refits():
    with sklearn.config_context(transform_output="pandas"):
        by_name = FunctionTransformer(lambda scaled: scaled[["a"]])
        model = make_pipeline(StandardScaler(), by_name, Ridge()).fit(X, Y)
        explainer, expected = Explainer(model, X, Y, reference="training"), model.predict(X)
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(explainer.predict, X).result() == pytest.approx(expected)
    assert explainer.context.residuals.source == "out-of-fold"
    assert sklearn.get_config()["transform_output"] == "default"
