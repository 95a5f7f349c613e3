import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LinearRegression

import paribus
from paribus.explain_core.diagnostics.neighbourhoods import Neighbourhoods
from paribus.explain_core.diagnostics.verdict import score_columns


def scored(explainer, rows, k=50):
    here = Neighbourhoods(
        explainer.context, explainer.context.observe(rows), k, explainer.context.metric("gower", None)
    )
    return pd.DataFrame(score_columns(here), index=rows.index)


@pytest.mark.parametrize("kind", ["number", "chance", "claims"])
@pytest.mark.parametrize(("rows", "k"), [(10, 50), (19, 5), (40, 50), (300, 12), (900, 50)])
def test_a_row_scores_as_it_is_diagnosed_whatever_else_is_in_the_batch(make, kind, rows, k):
    explainer = make(kind, rows)
    new = make(kind, 4, seed=1).context.table.data.rename(lambda label: label + 5000)
    batch = pd.concat([new[:2], explainer.context.table.data[:3], new[2:]])
    diagnoses = [explainer.diagnose(batch.iloc[[place]], k) for place in range(len(batch))]
    table = scored(explainer, batch, k)
    pd.testing.assert_frame_equal(table, pd.concat([each.frame() for each in diagnoses]), rtol=1e-12)
    assert list(table)[:7] == ["prediction", "low", "high", "bias", "error", "stability", "support"]
    for (_, row), diagnosis in zip(table.iterrows(), diagnoses, strict=True):
        assert all(row[name] == check.status for name, check in diagnosis.verdict.checks.items())


def test_rows_without_an_outcome_play_no_part(make):
    explainer = make(edit=lambda table, y: np.where(table.index % 3, y, np.nan))
    assert scored(explainer, explainer.context.table.data).notna().all(axis=None)


@pytest.mark.parametrize("kind", ["number", "chance"])
def test_ranks_flag_about_one_row_in_twenty(make, kind):
    explainer = make(kind, 2000)
    scores = scored(explainer, explainer.context.table.data)
    for name in "error", "stability", "support":
        is_high = scores[f"{name}_rank"] > 0.95
        assert 0.025 < is_high.mean() < 0.08
        assert is_high[scores[name] == "warn"].all()


def test_skewed_noise_raises_few_false_alarms_at_a_small_k(make, line):
    noise = np.random.default_rng(0).lognormal(size=6000) - np.exp(0.5)
    explainer = make(rows=6000, edit=lambda table, y: line(table) + noise)
    assert 0.02 < (scored(explainer, explainer.context.table.data, k=10)["bias"] == "warn").mean() < 0.06


@pytest.mark.parametrize(
    "model", [LinearRegression(), RandomForestRegressor(10, min_samples_leaf=5, random_state=0)]
)
def test_the_weighted_metric_ignores_unrelated_columns(model):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.random((1500, 23))).add_prefix("x")
    y = 6 * table["x0"] - 3 * table["x1"] + 2 * table["x2"] + rng.normal(size=len(table))
    explainer = paribus.Explainer(model.fit(table, y), table)

    def kept(metric, row):
        real = explainer.neighbours(row, variables=["x0", "x1", "x2"]).rows
        return np.isin(explainer.neighbours(row, metric=metric).rows, real).mean()

    rows = [explainer.row(position) for position in range(10)]
    assert np.mean([kept("weighted", row) for row in rows]) > 0.8
    assert np.mean([kept("gower", row) for row in rows]) < 0.3


def test_a_variable_that_acts_only_with_another_still_counts():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(500, 8)), columns=list("abcdefgh"))
    usage = paribus.Explainer(lambda rows: rows["a"] * rows["b"] + rows["c"], table).context.global_importance
    assert usage[:3].min() > 0.5
    assert not usage[3:].any()
