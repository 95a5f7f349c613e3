"""The ranges for a probability and for the mean of a count."""

import numpy as np
import pytest
from scipy.special import expit, logit

from paribus.explain_core.diagnostics.interval import mean_intervals


def chance(rows):
    return expit(2 * rows["a"] - 2.5).to_numpy()


@pytest.mark.parametrize("kept", [1, 0.2], ids=["all rows", "non-events downsampled"])
def test_a_class_weighted_model_gets_a_range_around_the_true_probability(
    rng, uniform, held_out, covers, kept
):
    new, shares = uniform(100), []
    for _ in range(12):
        table = uniform(3000)
        y = rng.binomial(1, chance(table))
        rows = (y == 1) | (rng.random(3000) < kept)
        explainer = held_out(
            lambda rows: expit(logit(chance(rows)) + 1.5),
            table[rows],
            y[rows],
            task="classification",
            weights=None if kept == 1 else np.where(y[rows], 1, 1 / kept),
        )
        shares.append(covers(explainer, new, chance(new)).mean())
    assert 0.86 <= np.mean(shares) <= 0.94


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng, mean: rng.poisson(mean),
        lambda rng, mean: rng.binomial(1, mean / 2) * rng.exponential(2, len(mean)),
    ],
    ids=["counts", "mostly zero"],
)
def test_the_range_for_the_mean_holds_it_when_the_model_is_off(rng, uniform, held_out, ends, draw):
    new, shares = uniform(100), []
    for _ in range(12):
        table = uniform(2000)
        explainer = held_out(
            lambda rows: 2 * chance(rows), table, draw(rng, chance(table)), task="regression"
        )
        low, high = ends(explainer, new, mean_intervals)
        assert (low >= 0).all()
        shares.append(np.mean((low <= chance(new)) & (chance(new) <= high)))
    assert 0.86 <= np.mean(shares) <= 0.96


@pytest.mark.parametrize("kind", ["number", "chance"])
def test_other_outcomes_have_no_range_for_the_mean(make, kind):
    explainer = make(kind, rows=100)
    assert explainer.diagnose(explainer.row(0)).mean_interval is None


def test_a_scored_table_has_the_range_for_the_mean(make):
    explainer = make("claims")
    scores = explainer.score(explainer.context.table.data[:4])[["mean_low", "mean_high"]]
    alone = [explainer.diagnose(explainer.row(row)).mean_interval for row in range(4)]
    np.testing.assert_allclose(scores, alone)
