import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import paribus


def fidelity_of(residuals, k):
    """The neighbours are the first k rows."""
    table = pd.DataFrame({"x": np.arange(len(residuals))})
    explainer = paribus.Explainer(lambda rows: np.zeros(len(rows)), table, residuals, task="regression")
    return explainer.diagnose({"x": 0}, k=k).fidelity


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.integers(0, 99), st.integers(3, 60), st.sampled_from([70, 900]), st.sampled_from([0, 1, 8]))
def test_both_tests_agree_with_scipy_with_and_without_ties(seed, k, rows, decimals):
    residuals = np.random.default_rng(seed).normal(size=rows).round(decimals)
    near, others = residuals[:k], residuals[k:]
    fidelity = fidelity_of(residuals, k)

    np.testing.assert_array_equal(fidelity.neighbour_residuals, near)
    np.testing.assert_array_equal(fidelity.other_residuals, others)
    ks, size = stats.ks_2samp(near, others, method="exact"), k * (rows - k)
    expected = ks.pvalue if size < 10_000 else stats.kstwobign.sf(ks.statistic * np.sqrt(size / rows))
    assert (fidelity.ks.statistic, fidelity.ks.pvalue) == pytest.approx((ks.statistic, expected))
    ranks = stats.mannwhitneyu(near, others, method="asymptotic")
    assert (fidelity.wilcoxon.statistic, fidelity.wilcoxon.pvalue) == pytest.approx(tuple(ranks))


def test_the_histogram_drops_no_extreme_row():
    residuals = np.random.default_rng(0).normal(size=1000)
    residuals[[3, 500]] = 40, -900
    bins = fidelity_of(residuals, 20).frame()
    edges = [*bins["low"], bins["high"].iloc[-1]]
    np.testing.assert_allclose(bins["neighbours"], np.histogram(residuals[:20], edges)[0] / 20)
    np.testing.assert_allclose(bins["others"], np.histogram(residuals[20:], edges)[0] / 980)
    assert bins[["neighbours", "others"]].sum().tolist() == pytest.approx([1, 1])
    (middle,) = bins.query("low < 0 < high").itertuples()
    assert middle.low == -middle.high


def test_constant_residuals_and_no_other_rows():
    assert fidelity_of(np.ones(30), 10).wilcoxon.pvalue == 1
    everyone = fidelity_of(np.arange(30.0), 50)
    assert np.isnan(everyone.ks.pvalue)
    assert everyone.frame()["others"].sum() == 0


def test_custom_predict_and_residual_functions(homes, home):
    explainer = paribus.Explainer(
        {"rate": 2},
        homes,
        6 * homes["surface"],
        predict_function=lambda model, rows: model["rate"] * rows["surface"],
        residual_function=lambda y, prediction: y / prediction,
    )
    np.testing.assert_allclose(explainer.diagnose(home).fidelity.neighbour_residuals, 3)


def test_without_outcomes_only_the_residuals_are_missing(homes, pricing, home):
    diagnosis = paribus.Explainer(pricing, homes).diagnose(home)
    assert len(diagnosis.stability.plot().data) > 0
    with pytest.raises(paribus.ParibusError, match="no observed outcomes"):
        _ = diagnosis.fidelity


def test_spread_is_the_neighbours_distance_from_the_curve(explainer, homes, pricing, home):
    diagnosis = explainer.diagnose(home, k=12, variables=["floor"])
    near = homes.iloc[diagnosis.neighbours.rows]
    (row,) = diagnosis.stability.frame().itertuples()
    assert row.spread == pytest.approx(np.abs(pricing(near.assign(floor=3)) - 700).mean())
    assert row.non_additivity == pytest.approx(0, abs=1e-9)
    assert set(diagnosis.stability.profiles.frame()["observation"]) == {-1, *diagnosis.neighbours.rows}
