import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics
from sklearn.linear_model import QuantileRegressor

import paribus


def test_a_classifiers_figures_are_scikit_learns(loans, rng, held_out):
    model, table, y = loans
    weights, p = rng.uniform(0.1, 2, len(y)), model.predict_proba(table[["a", "b"]])[:, 1]
    result = held_out(model, table, y, weights=weights, threshold=0.3).performance()
    constant = np.full(len(y), np.average(y, weights=weights))
    scores = {"auc": metrics.roc_auc_score, "log_loss": metrics.log_loss, "brier": metrics.brier_score_loss}
    for name, score in scores.items():
        expected = [score(y, one, sample_weight=weights) for one in (p, constant)]
        assert [result[name].value, result[name].baseline] == pytest.approx(expected)
    assert result["precision"].value == pytest.approx(
        metrics.precision_score(y, p >= 0.3, sample_weight=weights)
    )
    assert (result.confusion.to_numpy() == metrics.confusion_matrix(y, p >= 0.3)).all()
    curve = result.by_threshold.set_index("threshold")
    for at in (0.3, 0.55):
        cells = curve.loc[at, ["true_negatives", "false_positives", "false_negatives", "true_positives"]]
        expected = metrics.confusion_matrix(y, p >= at, sample_weight=weights, normalize="all")
        np.testing.assert_allclose(cells, expected.ravel())
    assert result.frame().eval("low < value < high").all()
    assert result.plot().data
    assert len(result.plot_thresholds().data) == 3


def test_counts_are_judged_per_unit_of_exposure(shops, rng, held_out):
    table, years = shops(2000), rng.uniform(0.1, 1, 2000)
    claims = rng.poisson(1.5 * table["a"] * years)
    result = held_out(lambda rows: rows["a"], table, claims, exposure=years).performance()
    deviance = metrics.mean_poisson_deviance(claims / years, table["a"], sample_weight=years)
    assert result.metrics[0].value == result["deviance"].value == pytest.approx(deviance)
    assert result["actual_over_expected"].value == pytest.approx(claims.sum() / (table["a"] @ years))
    assert 1 < result["actual_over_expected"].low < 1.5 < result["actual_over_expected"].high


def test_a_quantile_model_is_judged_by_its_quantile(shops, rng, held_out):
    table = shops(600)[["a"]]
    y = table["a"] + rng.normal(size=600)
    model = QuantileRegressor(quantile=0.9, alpha=0).fit(table, y)
    result = held_out(model, table, y).performance()
    assert result.metrics[0].value == pytest.approx(
        metrics.mean_pinball_loss(y, model.predict(table), alpha=0.9)
    )
    assert result["coverage"].value == pytest.approx(0.9, abs=0.01)


@pytest.mark.parametrize("scale", [1, 1e160, 1e-160])
def test_any_scale_gives_the_same_figures(shops, rng, held_out, scale):
    table = shops(300)
    y = table["a"] + rng.normal(size=300)
    result = held_out(lambda rows: scale * rows["a"], table, scale * y).performance()
    assert result["rmse"].value / scale == pytest.approx(metrics.root_mean_squared_error(y, table["a"]))
    assert result["mae"].baseline / scale == pytest.approx((y - y.median()).abs().mean())
    assert result["r2"].value == pytest.approx(metrics.r2_score(y, table["a"]))
    assert result.frame().eval("low < value < high").all()


def test_ranges_match_a_bootstrap_of_patients(visits, rng, held_out):
    table, y, who = visits(300)
    p, events = table["a"].to_numpy(), (y > 0.5).to_numpy()
    cases = [("auc", events, metrics.roc_auc_score), ("r2", y.to_numpy(), metrics.r2_score)]
    for name, outcomes, score in cases:
        resamples = (np.bincount(rng.integers(300, size=300), minlength=300)[who] for _ in range(200))
        spread = np.std([score(outcomes, p, sample_weight=weights) for weights in resamples])
        grouped, plain = (
            held_out(lambda rows: rows["a"], table, outcomes, groups=groups).performance()[name]
            for groups in (who, False)
        )
        assert grouped.high - grouped.low == pytest.approx(2 * 1.96 * spread, rel=0.15)
        assert grouped.high - grouped.low > 2 * (plain.high - plain.low)


def test_a_share_has_clopper_and_pearsons_range(loans, held_out):
    model, table, y = loans
    result = held_out(model, table[:200], y[:200]).performance(0.5)
    exact = stats.binomtest(int(np.trace(result.confusion)), 200).proportion_ci()
    assert (result["accuracy"].low, result["accuracy"].high) == pytest.approx(exact, abs=1e-3)


@pytest.mark.parametrize("y", [[0, 0, 0, 0], [0, 0, 1, 1], [None, None, None, 1]])
def test_outcomes_that_tell_little_give_no_false_certainty(held_out, y):
    table = pd.DataFrame({"p": [0.1, 0.2, 0.7, 0.9]})
    result = held_out(
        lambda rows: rows["p"], table, pd.Series(y, dtype="Int64"), task="classification"
    ).performance(0.5)
    assert not result["auc"].low > 0.5
    assert "AUC" in repr(result)


def test_bad_input_is_refused(loans, held_out):
    with pytest.raises(paribus.ParibusError, match="reference"):
        paribus.Explainer(*loans).performance()
    with pytest.raises(paribus.ParibusError, match="from 0 to 1"):
        held_out(*loans).performance(30)
