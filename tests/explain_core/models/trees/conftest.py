"""Tables, and a way to hold a walk against one prediction per grid point."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pytest

from paribus.explain_core.models.trees import tree_walk
from paribus.explain_core.models.trees.build import checked_walk


@dataclass
class Subject:
    model: Any
    data: pd.DataFrame
    arrays: bool = False

    def prepare(self, rows):
        return rows.to_numpy() if self.arrays else rows

    def predict(self, rows):
        methods = ("predict_proba", "inplace_predict", "predict")
        method = next(getattr(self.model, name) for name in methods if hasattr(self.model, name))
        return np.asarray(method(self.prepare(rows)), float).reshape(len(rows), -1)

    def walk(self):
        """Raises the reason if there is no walk."""
        return checked_walk(self.model, self.data, self.predict, self.prepare)

    def falls_back(self):
        return tree_walk(self.model, self.data, self.predict, self.prepare) is None

    def grids(self, points=15):
        def grid(column):
            values = column.drop_duplicates().sort_values()
            return values.iloc[np.unique(np.linspace(0, len(values) - 1, points).astype(int))]

        return {name: grid(column) for name, column in self.data.items()}

    def batched(self, rows, name, grid):
        table = rows.iloc[np.repeat(np.arange(len(rows)), len(grid))].reset_index(drop=True)
        table[name] = grid.iloc[np.tile(np.arange(len(grid)), len(rows))].reset_index(drop=True)
        return self.predict(table).reshape(len(rows), len(grid), -1)

    def assert_agrees(self, walk=None, rows=None, grids=None):
        walk = walk or self.walk()
        rows = self.data.iloc[:12] if rows is None else rows
        grids = self.grids() if grids is None else grids
        own = self.predict(rows)
        expected = {name: self.batched(rows, name, grid) for name, grid in grids.items()}
        # XGBoost adds up its leaves in single precision.
        precision = 3e-6 if walk.ensemble.adds_in_single_precision else 1e-12
        close = {"rtol": precision, "atol": precision * max(1, np.abs(own).max())}
        for output in range(own.shape[1]):
            found_own, found = walk.sweep(rows, grids, output)
            np.testing.assert_allclose(found_own, own[:, output], **close)
            assert list(found) == list(grids)
            for name in grids:
                np.testing.assert_allclose(
                    found[name], expected[name][..., output], err_msg=str(name), **close
                )


def make_table(kind="numbers", task="regression", seed=0, size=400):
    """`kind` is "numbers", "gaps", "categories" (with gaps) or "text" (with gaps)."""
    random = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "x": random.normal(size=size),
            "tenths": random.integers(-9, 10, size) / 10,
            "single": random.lognormal(size=size).astype(np.float32),
            "count": random.poisson(2, size),
            "flag": random.random(size) < 0.4,
        }
    )
    signal = table.x * (1 + table.flag) + np.sin(5 * table.tenths) + np.log(table.single) + table["count"] % 2
    if kind in ("categories", "text"):
        town, code = random.integers(0, 40, size), random.integers(0, 4, size)
        signal += 2 * (town % 3 == 0) - 2 * (code == 2)
        table.insert(1, "town", pd.Series([f"t{number}" for number in town]).mask(random.random(size) < 0.1))
        table["code"] = pd.Categorical(code * 7, categories=[21, 0, 14, 7])
        if kind == "categories":
            table["town"] = table.town.astype("category")
    if kind != "numbers":
        table["x"] = table.x.mask(random.random(size) < 0.15)
        signal += 2 * table.x.isna()
    y = {
        "regression": signal,
        "positive": np.exp(signal / 4),
        "binary": (signal > signal.median()).astype(int),
        "multiclass": pd.qcut(signal, 4, labels=False),
    }[task]
    return table, y.to_numpy()


@pytest.fixture(scope="session")
def subject():
    return Subject


@pytest.fixture(scope="session")
def table():
    return make_table
