"""A row's answer must depend on that row alone."""

import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import KNeighborsRegressor

from paribus import Explainer, ModelError

RNG = np.random.default_rng(0)
X = pd.DataFrame({"a": RNG.normal(size=500), "b": RNG.normal(size=500), "city": ["A"] * 498 + ["B"] * 2})
X.loc[7, "b"] = np.nan


def dummies(rows):
    return rows["a"] + pd.get_dummies(rows["city"], drop_first=True).reindex(columns=["B"], fill_value=0)["B"]


@pytest.mark.parametrize(
    "model",
    [
        dummies,
        lambda rows: rows["a"] - rows["a"].mean(),
        lambda rows: (rows["a"] - rows["a"].mean()) / rows["a"].std(),
        lambda rows: rows["a"].rank(pct=True),
        lambda rows: rows["a"] + rows["b"].fillna(rows["b"].max()).fillna(0),
        lambda rows: rows["a"] + pd.factorize(rows["city"])[0],
        lambda rows: np.sort(rows["a"]),
        lambda rows: 1e5 + rows["a"].cumsum(),
    ],
)
def test_an_answer_that_depends_on_the_other_rows_is_refused(model):
    with pytest.raises(ModelError, match=r"depends on the other rows.*get_dummies"):
        Explainer(model, X)


@pytest.mark.parametrize("noise", [lambda n: RNG.normal(0, 0.1, n), lambda n: RNG.random(n) < 0.2])
def test_a_random_answer_is_refused(noise):
    with pytest.raises(ModelError, match="from call to call"):
        Explainer(lambda rows: rows["a"] + noise(len(rows)), X)


@pytest.mark.parametrize("size", [1, 2, 500])
@pytest.mark.parametrize(
    "model",
    [
        lambda rows: (rows["a"] + 100).astype("float32") * np.float32(1 + 2e-7 * (len(rows) % 3)),
        lambda rows: (rows["a"] + 100) * (1 + 1e-15 * RNG.normal(size=len(rows))),
        lambda rows: np.squeeze(rows[["a"]].to_numpy() + 100),
    ],
    ids=["single precision", "order of summing", "no single row"],
)
def test_sound_models_are_taken(model, size):
    explainer = Explainer(model, X.head(size))
    for _ in range(5):
        assert explainer.predict(explainer.row(0)) == pytest.approx(X["a"][0] + 100)


@pytest.mark.parametrize("algorithm", ["brute", "kd_tree"])
def test_ties_between_neighbours_are_no_dependence(algorithm):
    rows = pd.DataFrame(np.random.default_rng(0).integers(0, 2, (300, 20)) * 0.3).add_prefix("x")
    model = KNeighborsRegressor(algorithm=algorithm).fit(rows, RNG.normal(size=300))
    assert Explainer(model, rows).predict(rows).shape == (300,)
