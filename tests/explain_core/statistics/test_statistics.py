import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize, stats
from scipy.special import expit, logit

import paribus
from paribus.explain_core.statistics.mean_test import mean_test
from paribus.explain_core.statistics.poisson_binomial import EventCounts, distribution


def counts(chances, events):
    return EventCounts(np.array([chances], dtype=float), np.array([events], dtype=float))


@pytest.mark.parametrize(("size", "events"), [(10, 0), (10, 10), (50, 1), (50, 31), (200, 150), (3001, 700)])
@pytest.mark.parametrize("chance", [0.005, 0.25, 0.9])
def test_equal_chances_give_the_binomial_test_and_clopper_pearson(size, events, chance):
    found = counts([chance] * size, events)
    tails = stats.binom.cdf(events, size, chance), stats.binom.sf(events - 1, size, chance)
    assert found.pvalue()[0] == pytest.approx(min(1, 2 * min(tails)), rel=1e-5, abs=1e-300)
    limits = [found.mean_after(shift)[0] for shift in found.shifts(0.95)]
    assert limits == pytest.approx(stats.binomtest(events, size).proportion_ci(0.95), rel=1e-3, abs=1e-12)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(st.floats(-14, 14), min_size=10, max_size=70), st.floats(0, 1), st.booleans())
def test_any_chances_agree_with_scipy(log_odds, share, mid):
    log_odds, events = np.array(log_odds), round(share * len(log_odds))
    found = counts(expit(log_odds), events)

    def tails(shift, own=1.0):
        mass = stats.poisson_binom.pmf(np.arange(len(log_odds) + 1), expit(log_odds + shift))
        return mass[:events].sum() + own * mass[events], mass[events + 1 :].sum() + own * mass[events]

    assert found.pvalue()[0] == pytest.approx(min(1, 2 * min(tails(0))), rel=1e-4, abs=1e-200)
    down, up = (shift[0] for shift in found.shifts(0.9, mid=mid))
    own = 0.5 if mid else 1.0
    assert down == -np.inf if events == 0 else tails(down, own)[1] == pytest.approx(0.05, rel=2e-3)
    assert up == np.inf if events == len(log_odds) else tails(up, own)[0] == pytest.approx(0.05, rel=2e-3)


def test_a_long_distribution_matches_scipy():
    chances = np.random.default_rng(0).random(1101)
    expected = stats.poisson_binom.pmf(np.arange(500, 600), chances)
    assert distribution(chances[None])[0, 500:600] == pytest.approx(expected, rel=1e-8)


def test_without_skew_the_mean_test_is_the_t_test():
    half = np.random.default_rng(0).normal(size=15)
    values = 0.3 + np.append(half, -half)
    found, expected = mean_test(values[None], np.ones(1), np.zeros(1)), stats.ttest_1samp(values, 0)
    assert found.pvalue[0] == pytest.approx(expected.pvalue)
    assert (found.low[0], found.high[0]) == pytest.approx(expected.confidence_interval())


def test_skew_that_only_the_sample_shows_gets_halls_correction():
    values = np.random.default_rng(1).lognormal(size=40) - 2
    u = values.mean() / values.std(ddof=1)
    skew = stats.moment(values, 3) / values.std(ddof=1) ** 3
    hall = np.sqrt(40) * (u + skew * u**2 / 3 + skew**2 * u**3 / 27 + skew / 240)
    plain = stats.ttest_1samp(values, 0).pvalue
    assert mean_test(values[None], np.ones(1), np.zeros(1)).pvalue[0] == pytest.approx(
        2 * stats.t.sf(abs(hall), 39)
    )
    assert mean_test(values[None], np.ones(1), np.full(1, 9.0)).pvalue[0] == pytest.approx(plain)


@pytest.mark.parametrize("stretch", [1.0, 1.4])
@pytest.mark.parametrize("sign", [1, -1])
def test_the_range_ends_where_the_test_starts_to_reject(stretch, sign):
    values = sign * np.random.default_rng(2).lognormal(size=(1, 30))

    def test(shift):
        return mean_test(values - shift, np.full(1, stretch), np.zeros(1))

    mean, low, high, _ = (figure[0] for figure in test(0))
    roots = [optimize.brentq(lambda at: test(at).pvalue[0] - 0.05, mean, far) for far in (-50, 50)]
    assert roots == pytest.approx([low, high])


def test_the_interval_of_a_chance_shifts_its_log_odds(make):
    explainer = make("chance")
    diagnosis = explainer.diagnose(explainer.row(0))
    near = diagnosis.neighbours.rows
    events, log_odds = explainer.context.y[near].sum(), logit(explainer.context.reference_predictions[near])
    for end, goal in zip(diagnosis.interval, (0.95, 0.05), strict=True):
        law = stats.poisson_binom(expit(log_odds + logit(end) - logit(diagnosis.prediction)))
        assert law.cdf(events) - law.pmf(events) / 2 == pytest.approx(goal, abs=1e-3)


def test_the_interval_of_a_chance_allows_for_a_model_that_fits_noise(make):
    right = make("chance", 2000)
    table, truth = right.context.table.data, right.context.reference_predictions

    def noisy(rows):
        return expit(logit(right.predict(rows)) + 1.5 * np.sin(1e4 * rows["a"].to_numpy()))

    explainer = paribus.Explainer(noisy, table, right.context.y, reference="held-out")
    low, high = np.array([explainer.diagnose(explainer.row(row)).interval for row in range(100)]).T
    assert np.mean((low <= truth[:100]) & (truth[:100] <= high)) > 0.8
