"""Proximity, users' own metrics, and when the compiled search is loaded."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestRegressor

import paribus

DATA = pd.DataFrame(np.random.default_rng(0).integers(0, 9, (400, 3)), columns=["a", "b", "c"])


def nearest_by(ex, distances, own, k):
    return sorted((row for row in ex.context.table.shuffled if row != own), key=distances.__getitem__)[:k]


def assert_nearest(ex, metric, distances_from, variables=None):
    rows, distances = ex.context.search.nearest(
        ex.context.observe(DATA.head(5)), 30, ex.context.metric(metric, variables)
    )
    for own in range(5):
        expected = distances_from(own)
        assert rows[own].tolist() == nearest_by(ex, expected, own, 30)
        assert distances[own] == pytest.approx(expected[rows[own]])


def test_proximity_is_the_share_of_trees_that_part_two_rows(way):
    # The outcome is so rare that some trees have one leaf. They count too.
    forest = RandomForestRegressor(20, random_state=0).fit(DATA, DATA.index < 2)
    leaves = forest.apply(DATA)
    assert (np.ptp(leaves, axis=0) == 0).any()
    assert_nearest(paribus.Explainer(forest, DATA), "proximity", lambda own: (leaves != leaves[own]).mean(1))


def test_a_function_sees_the_chosen_variables():
    def metric(obs, rows):
        return (rows - obs.iloc[0]).abs().max(axis=1) - 3

    ex, values = paribus.Explainer(lambda rows: rows["a"], DATA), DATA[["b", "c"]].to_numpy()
    assert_nearest(ex, metric, lambda own: np.abs(values - values[own]).max(axis=1) - 3, ["b", "c"])


@pytest.mark.parametrize(
    ("metric", "message"),
    [
        (lambda obs, rows: 1 / 0, "The metric raised ZeroDivisionError"),
        (lambda obs, rows: np.zeros(3), "length 3"),
        (lambda obs, rows: np.full(len(rows), np.nan), "gave NaN"),
        ("euclid", "metric must be"),
        ("proximity", "made of trees"),
    ],
)
def test_a_bad_metric_is_named(metric, message):
    ex = paribus.Explainer(lambda rows: rows["a"], DATA)
    with pytest.raises(paribus.ParibusError, match=message):
        ex.neighbours(ex.row(0), metric=metric)


def test_a_lone_row_has_no_neighbours():
    ex = paribus.Explainer(lambda rows: rows["a"], DATA.head(1))
    assert len(ex.neighbours(ex.row(0))) == 0


def test_only_big_jobs_load_numba():
    script = """
import sys, numpy as np, paribus
def explain(rows):
    data = np.random.default_rng(0).random((rows, 10))
    return paribus.Explainer(lambda rows: rows[0], data, data[:, 1], reference="held-out")
small, big = explain(3000), explain(100_000)
print(small.diagnose(small.row(0)).verdict.checks["support"].status != "unknown")
big.neighbours(big.row(0))
print("numba" in sys.modules)
big.diagnose(big.row(0)).verdict.checks["support"]
print("numba" in sys.modules)
"""
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert run.stdout.split() == ["True", "False", "True"]


@pytest.mark.parametrize("highest", [254, 255, 70_000])
def test_proximity_keeps_leaves_apart_in_a_small_dtype(way, monkeypatch, highest):
    # Each value is a leaf. The highest comes in a late batch, and the query's are higher than all.
    monkeypatch.setattr("paribus.explain_core.neighbours.proximity._LEAVES_PER_BATCH", 1)
    data = DATA.copy()
    data.loc[0, "a"] = highest
    ex = paribus.Explainer(lambda rows: rows["a"], data)
    monkeypatch.setattr(ex.context.predictor.adapter, "leaves", lambda rows: rows.to_numpy(np.int32))
    for own in ([highest, 1, 2], [256, 65_537, 2], [highest + 1, 1, 2]):
        found = ex.neighbours(dict(zip(data, own, strict=True)), k=400, metric="proximity")
        expected = (data.to_numpy() != own).mean(axis=1)
        assert found.distances == pytest.approx(expected[found.rows])
        assert found.distances == pytest.approx(np.sort(expected))
