"""The models that Paribus fits when it is given none."""

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestRegressor

from paribus.baselines import models


@pytest.mark.parametrize("transform", [None, "log"])
def test_the_forests_refits_are_no_larger_than_its_own_fit(monkeypatch, transform):
    monkeypatch.setattr(models, "_MAX_ROWS", 500)
    monkeypatch.setattr(models, "_ROWS_PER_TREE", 100)
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(rng.normal(size=(3000, 2)), columns=["a", "b"])
    y = np.exp(rows["a"] / 5 + rng.normal(0, 0.1, len(rows)))
    settings = {"groups": np.arange(len(rows)) // 10, "transform": transform}
    (forest,) = models.fit_baselines(rows, y, "regression", challenger=False, **settings)
    sizes, fit = [], RandomForestRegressor.fit

    def recorded(trees, features, *more):
        sizes.append((len(features), trees.max_samples))
        return fit(trees, features, *more)

    monkeypatch.setattr(RandomForestRegressor, "fit", recorded)
    assert forest.context.residuals.source == "out-of-fold"
    fitted, drawn = zip(*sizes, strict=True)
    assert sum(fitted) == 4 * 500 and set(drawn) == {100}


@pytest.mark.parametrize("task", ["regression", "classification"])
def test_the_unit_of_the_weights_changes_no_residual(task):
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(rng.normal(size=(200, 2)), columns=["a", "b"])
    y, weights = rows["a"] + rng.normal(size=len(rows)), rng.integers(1, 5, len(rows))
    y = y if task == "regression" else y > 0

    def predicted(unit):
        both = models.fit_baselines(rows, y, task, weights=weights * unit, groups=np.arange(len(rows)) // 4)
        return [one.context.residuals.predicted for one in both]

    np.testing.assert_allclose(predicted(2.0**-10), predicted(2.0**10), atol=1e-6)
