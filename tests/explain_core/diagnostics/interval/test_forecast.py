import numpy as np
import pytest

TIME = np.arange(2000) / 1600
ERRORS = {
    "steady": lambda noise: noise,
    "trend": lambda noise: 2 * TIME + noise,
    "growing noise": lambda noise: (1 + 2 * TIME) * noise,
    "step": lambda noise: 2 * (TIME > 0.55) + noise,
    "bend": lambda noise: 4 * np.maximum(TIME - 0.5, 0) + noise,
}


@pytest.mark.parametrize("errors", ERRORS.values(), ids=ERRORS)
def test_the_range_holds_for_later_rows(rng, uniform, held_out, covers, errors):
    shares = []
    for _ in range(4):
        table = uniform(2000)
        y = table["a"] + errors(rng.normal(size=2000))
        explainer = held_out(lambda rows: rows["a"], table[:1600], y[:1600], time=TIME[:1600])
        shares.append(covers(explainer, table[1600:], y[1600:]).mean())
    assert 0.87 <= np.mean(shares) <= 0.95


def test_a_time_among_the_variables_places_each_row(rng, uniform, held_out, ends):
    table = uniform(2000).assign(day=TIME)
    y = table["a"] + 3 * TIME + rng.normal(size=2000)
    explainer = held_out(lambda rows: rows["a"] + rows["day"], table[:1600], y[:1600], time=TIME[:1600])
    days = np.array([0.2, 0.8, 1.1, 1.3])
    middles = ends(explainer, uniform(4).assign(a=0.5, day=days)).mean(axis=0)
    np.testing.assert_allclose(middles, 0.5 + 3 * days, atol=0.35)


@pytest.mark.parametrize("time", [np.arange(200) // 100, np.arange(200) // 190, np.arange(200) // 50])
def test_a_few_distinct_times_are_enough(rng, uniform, held_out, ends, time):
    table = uniform(200)
    explainer = held_out(lambda rows: rows["a"], table, table["a"] + rng.normal(size=200), time=time)
    low, high = ends(explainer, uniform(50))
    assert 2.5 < np.mean(high - low) < 5


def test_a_correction_that_lasts_one_period_does_not_narrow_the_range(rng, uniform, held_out, covers):
    """Each shop's error is drawn afresh in each period."""
    shares = []
    for _ in range(3):
        table, period = uniform(2000).assign(shop=rng.integers(30, size=2000)), (TIME * 4).astype(int)
        y = table["a"] + rng.normal(size=(5, 30))[period, table["shop"]] + 0.3 * rng.normal(size=2000)
        settings = {"time": TIME[:1600], "groups": False, "categorical": ["shop"]}
        explainer = held_out(lambda rows: rows["a"], table[:1600], y[:1600], **settings)
        shares.append(covers(explainer, table[1600:], y[1600:]).mean())
    assert 0.85 <= np.mean(shares) <= 0.95
