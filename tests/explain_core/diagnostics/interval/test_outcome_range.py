import cloudpickle
import numpy as np
import pandas as pd
import pytest

from paribus.explain_core.diagnostics.interval.conformal import conformal_quantile


def by_a(rows):
    return rows["a"]


def test_it_learns_what_drives_the_noise_and_the_bias(rng, uniform, held_out, ends):
    table, new = uniform(3000), uniform(500)
    y = table["a"] + 3 * (table["b"] > 0.5) + (0.2 + 2 * table["c"]) * rng.normal(size=3000)
    low, high = ends(held_out(by_a, table, y), new)
    assert np.median((high - low) / (3.29 * (0.2 + 2 * new["c"]))) == pytest.approx(1, abs=0.1)
    assert np.corrcoef(high - low, new["c"])[0, 1] > 0.85
    assert np.abs((low + high) / 2 - new["a"] - 3 * (new["b"] > 0.5)).median() < 0.25


@pytest.mark.parametrize(("rows", "tables"), [(19, 80), (35, 60), (70, 25)])
def test_small_tables_cover(rng, uniform, held_out, covers, rows, tables):
    new, shares = uniform(300), []
    for _ in range(tables):
        table = uniform(rows)
        explainer = held_out(by_a, table, table["a"] + rng.normal(size=rows))
        shares.append(covers(explainer, new, new["a"] + rng.normal(size=300)).mean())
    assert 0.87 <= np.mean(shares) <= 0.93


def test_many_unrelated_columns_do_not_make_it_narrow(rng, held_out, covers):
    table = pd.DataFrame(rng.random((2400, 200))).rename(columns={0: "a"})
    y = table["a"] + rng.normal(size=2400)
    explainer = held_out(by_a, table[:400], y[:400], groups=False)
    assert 0.87 <= covers(explainer, table[400:], y[400:]).mean() <= 0.93


@pytest.mark.parametrize("rows", [30, 400])
def test_a_reference_row_is_judged_without_its_own_outcome(rng, uniform, held_out, rows):
    table = uniform(rows)
    y = table["a"] + rng.normal(size=rows) + 8 * (table.index == 0)
    explainer = held_out(by_a, table, y)
    assert explainer.diagnose(explainer.row(0)).interval[1] < 4


@pytest.mark.parametrize(("groups", "size", "tables"), [(150, 6, 6), (8, 20, 30)])
def test_it_covers_new_groups(rng, uniform, held_out, covers, groups, size, tables):
    new, shares = uniform(500), []
    who = np.repeat(np.arange(groups), size)
    for _ in range(tables):
        table = uniform(groups).iloc[who].reset_index(drop=True).assign(a=rng.random(len(who)))
        y = table["a"] + 0.96 * rng.normal(size=groups)[who] + 0.28 * rng.normal(size=len(who))
        explainer = held_out(by_a, table, y, groups=who)
        shares.append(covers(explainer, new, new["a"] + rng.normal(size=500)).mean())
    assert 0.87 <= np.mean(shares) <= 0.93


def test_a_few_groups_give_no_range(rng, uniform, held_out):
    table = uniform(200)
    found = held_out(by_a, table, rng.normal(size=200), groups=np.arange(200) % 5).diagnose(uniform(1))
    assert found.interval is None
    assert "6 other groups" in found.interval_message


def test_weights_count_as_that_many_rows(rng, uniform, held_out, covers):
    table, new = uniform(3000), uniform(3000)
    is_rare = rng.random(3000) < 0.5  # half of the rows, but a tenth of the weight
    y = table["a"] + np.where(is_rare, 4, 1) * rng.normal(size=3000)
    explainer = held_out(by_a, table, y, weights=np.where(is_rare, 1, 9))
    actual = new["a"] + np.where(rng.random(3000) < 0.1, 4, 1) * rng.normal(size=3000)
    assert 0.87 <= covers(explainer, new, actual).mean() <= 0.93


def test_with_exposure_it_is_per_unit(rng, uniform, held_out, covers):
    table, years = uniform(5000), rng.uniform(0.05, 2, 5000)
    counts = rng.poisson((20 + 20 * table["a"]) * years)
    explainer = held_out(lambda rows: 20 + 20 * rows["a"], table[:2000], counts[:2000], exposure=years[:2000])
    covered = covers(explainer, table[2000:], (counts / years)[2000:])
    assert 0.87 <= np.average(covered, weights=years[2000:]) <= 0.93
    assert explainer.diagnose(table[:1]).mean_interval


@pytest.mark.parametrize("rows", [40, 800])
def test_order_and_scale_change_nothing(rng, uniform, held_out, ends, rows):
    table, new = uniform(rows), uniform(100)
    y = table["a"] + (0.2 + table["b"]) * rng.normal(size=rows)
    usual, order = ends(held_out(by_a, table, y), new), np.argsort(y)
    np.testing.assert_allclose(ends(held_out(by_a, table.iloc[order], y.iloc[order]), new), usual)
    for scale in 1e160, 1e-160:
        scaled = held_out(lambda rows, scale=scale: scale * rows["a"], table, scale * y)
        np.testing.assert_allclose(ends(scaled, new) / scale, usual, atol=1e-6)


@pytest.mark.parametrize("rows", [25, 800])
@pytest.mark.parametrize("wild", [99_999, -1e200])
def test_one_wild_outcome_hardly_matters(rng, uniform, held_out, ends, rows, wild):
    table, new = uniform(rows), uniform(100)
    y = table["a"] + (0.2 + table["b"]) * rng.normal(size=rows)
    usual, found = (ends(held_out(by_a, table, each), new) for each in (y, y.mask(y.index == 0, wild)))
    assert np.abs(found - usual).mean() < 0.06 * np.mean(usual[1] - usual[0])


@pytest.mark.parametrize(
    ("draw", "allowed"),
    [
        (lambda rng, a: np.exp(3 * a + rng.normal(size=len(a))), lambda ends: ends >= 0),
        (lambda rng, a: rng.poisson(1 + 5 * a), lambda ends: (ends >= 0) & (ends % 1 == 0)),
        (lambda rng, a: rng.beta(0.3 + a, 1.3 - a), lambda ends: (ends >= 0) & (ends <= 1)),
        (lambda rng, a: 1 + rng.binomial(8, a) / 2, lambda ends: np.isin(ends, np.arange(1, 5.5, 0.5))),
        (lambda rng, a: np.minimum(rng.normal(40 * a, 9), 30), lambda ends: ends <= 30),
    ],
    ids=["positive", "count", "share", "half stars", "capped"],
)
def test_it_stays_inside_what_the_outcome_can_be(rng, uniform, held_out, ends, covers, draw, allowed):
    table = uniform(2500)
    y = draw(rng, table["a"].to_numpy())
    line = np.polynomial.Polynomial.fit(table["a"], y, 1)
    explainer = held_out(lambda rows: line(rows["a"].to_numpy()), table[:1000], y[:1000])
    assert allowed(ends(explainer, table[1000:])).all()
    assert covers(explainer, table[1000:], y[1000:]).mean() >= 0.87


def test_the_observed_extremes_are_no_bounds(rng, uniform, held_out):
    table = uniform(300)
    explainer = held_out(by_a, table, 5 + table["a"] + 0.1 * rng.normal(size=300))
    low, high = explainer.diagnose({"a": 10.0, "b": 0.5, "c": 0.5}).interval
    assert low < 15 < high


@pytest.mark.parametrize("rows", [25, 200])
def test_an_exact_model_has_a_range_of_no_width(uniform, held_out, ends, rows):
    table, new = uniform(rows), uniform(20)
    np.testing.assert_allclose(ends(held_out(by_a, table, table["a"]), new), [new["a"]] * 2, atol=1e-9)


@pytest.mark.parametrize("kind", ["number", "claims", "chance"])
def test_a_row_has_one_range_alone_in_a_batch_and_after_pickling(make, kind):
    explainer = make(kind, rows=300, time=np.arange(300), weights=1 + np.arange(300) % 3)
    rows = explainer.context.table.data[:6]
    rows = pd.concat([rows, rows.assign(b=0.5).set_axis(range(900, 906))])
    scores = explainer.score(rows)[["low", "high"]].to_numpy()
    assert [explainer.diagnose(rows.iloc[[at]]).interval for at in range(12)] == list(map(tuple, scores))
    np.testing.assert_array_equal(
        cloudpickle.loads(cloudpickle.dumps(explainer)).score(rows)[["low", "high"]], scores
    )


def test_the_conformal_quantile_is_an_order_statistic(rng):
    values = rng.normal(size=99)
    assert conformal_quantile(values, np.ones(99), 0.9, 99) == pytest.approx(np.sort(values)[89])
