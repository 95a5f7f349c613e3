import numpy as np
import pytest
from scipy import stats
from sklearn.dummy import DummyRegressor

import paribus
from paribus.explain_core.explainer import contexts_of
from paribus.explain_core.whole_model.comparison import compare_on


@pytest.fixture
def models(held_out):
    def make(table, y, *factors):
        return [held_out(lambda rows, by=by: by * rows["a"], table, y, label=f"× {by}") for by in factors]

    return make


def test_the_better_model_is_named_and_no_more_surely_than_by_a_paired_t_test(shops, rng, models):
    table = shops(1000)
    y = table["a"] + rng.normal(0, 0.3, 1000)
    both, row = models(table, y, 2, 1), {"a": 0.7, "b": 0.5, "c": 0.5, "shop": "v"}
    result, rows = paribus.compare(both, row), both[0].neighbours(row).rows
    worse, better = (((y - by * table["a"]) ** 2)[rows] for by in (2, 1))
    paired, (leader, other) = stats.ttest_rel(worse, better), result.standings
    assert result.best == leader.model == "× 1"
    assert (leader.rmse, other.difference) == pytest.approx((better.mean() ** 0.5, (worse - better).mean()))
    assert paired.pvalue * 0.999 <= other.pvalue < 0.001
    assert (other.low, other.high) == pytest.approx(paired.confidence_interval(), rel=0.1)
    assert compare_on(contexts_of(both), rows).frame().equals(result.frame())
    assert len(result.plot().data) == 4


def test_more_models_take_more_evidence(shops, rng, models):
    table = shops(300)
    three = models(table, table["a"] + rng.normal(size=300), 1, 2.5, 9)
    two, all_three = (
        compare_on(contexts_of(some), np.arange(50)).standings[1] for some in (three[:2], three)
    )
    assert all_three.pvalue == pytest.approx(2 * two.pvalue)
    assert all_three.low < two.low


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng, mean: mean + rng.normal(size=len(mean)),
        lambda rng, mean: mean + rng.lognormal(size=len(mean)) - np.exp(0.5),
        lambda rng, mean: rng.random(len(mean)) < mean,
        lambda rng, mean: mean * (rng.random(len(mean)) < 0.05) * rng.exponential(20, len(mean)),
    ],
    ids=["even", "skewed", "rare", "mostly zero"],
)
def test_equally_good_models_seldom_have_a_best(shops, rng, models, draw):
    table = shops(30_000)
    tied = models(table, draw(rng, table["a"] / 10), 0.05, 0.15)
    assert (
        np.mean(
            [
                compare_on(contexts_of(tied), rows).best is not None
                for rows in np.arange(30_000).reshape(-1, 50)
            ]
        )
        < 0.07
    )


def test_identical_models_and_outcomes_without_noise(shops, held_out):
    table = shops(100)
    exact, off = (held_out(lambda rows, by=by: rows["a"] + by, table, table["a"]) for by in (0, 1))
    same = paribus.compare([exact, exact], exact.row(0))
    assert same.best is None
    assert "can't tell model 1 from model 2" in same.message
    assert paribus.compare([off, exact], exact.row(0)).best == "model 2"
    assert "Too few" in paribus.compare([off, exact], exact.row(0), k=3).message


def test_a_classifier_can_win_where_no_event_happened(shops, held_out):
    table = shops(1000)
    sure, unsure = (
        held_out(lambda rows, p=p: np.full(len(rows), p), table, table["a"] > 0.99, label=p)
        for p in (0.01, 0.5)
    )
    assert paribus.compare([unsure, sure], {"a": 0, "b": 0, "c": 0, "shop": "v"}).best == "0.01"


def test_models_that_do_not_match_are_refused(shops, held_out):
    table = shops(100)
    y, model = table["a"] > 0.5, lambda rows: rows["a"]
    first = held_out(model, table, y)
    for other, cause in [
        ([], "at least two"),
        ([model], "Explainer"),
        ([paribus.Explainer(model, table, y)], "reference"),
        ([held_out(model, table[:50], y[:50])], "different reference rows"),
        ([held_out(model, table, ~y)], "different outcomes"),
        ([first.for_class(False)], "target_class"),
        ([held_out(model, table, table["b"])], "same task"),
    ]:
        with pytest.raises(paribus.ParibusError, match=cause):
            paribus.compare([first, *other], first.row(0))


@pytest.fixture
def halves(shops, rng, held_out):
    """Two models, each of which is off in a region of its own."""
    table = shops(4000)
    y = table["a"] + rng.normal(size=4000)

    def make(scale=1.0, y=y, order=slice(None)):
        faults = {"old": lambda rows: 1.5 * (rows["b"] >= 0.7), "new": lambda rows: rows["shop"] == "v"}
        rows, outcomes = table.iloc[order], (scale * y).iloc[order]
        return [
            held_out(lambda rows, fault=fault: scale * (rows["a"] + fault(rows)), rows, outcomes, label=label)
            for label, fault in faults.items()
        ]

    return make


def test_all_rows_name_a_winner_and_the_regions_where_each_is_better(halves):
    result = paribus.compare(halves())
    assert result.best == "new"
    assert "on all 4,000 rows" in result.message
    regions = result.regions_frame()
    assert regions["model"].tolist() == ["old", "new"]
    assert 'shop is "v"' in regions["rule"][0]
    assert "b ≥ 0.7" in regions["rule"][1]
    assert regions.eval("0 < low < difference < high and error < rival_error").all()


def test_a_typo_the_scale_and_the_order_change_no_comparison(halves):
    plain = paribus.compare(both := halves())
    y = both[0].context.y
    for same in (
        halves(1e160),
        halves(1e-160),
        halves(y=y.mask(y.index == 0, 99_999)),
        halves(order=np.argsort(y)),
    ):
        result = paribus.compare(same)
        assert result.best == "new"
        assert np.log(result.standings[1].pvalue) == pytest.approx(
            np.log(plain.standings[1].pvalue), rel=0.02
        )
        assert [one.rule for one in result.regions] == [one.rule for one in plain.regions]


def test_neighbours_that_cannot_tell_give_the_overall_result(halves):
    result = paribus.compare(halves(), {"a": 0.5, "b": 0.1, "c": 0.5, "shop": "x"})
    assert (result.best, result.overall.best) == (None, "new")
    assert "But new does better on all 4,000 rows" in result.message


def test_rare_events_widen_the_neighbours_until_they_can_tell(shops, rng, models):
    table = shops(3000)
    both = models(table, rng.random(3000) < table["a"] / 50, 0.02, 0.12)
    result = paribus.compare(both, {"a": 0.6, "b": 0.5, "c": 0.5, "shop": "v"})
    assert 50 < len(result.rows) <= 640
    assert result.best == "× 0.02"


def test_weights_decide_which_rows_count(shops, rng, held_out):
    table = shops(1000)
    y, heavy = table["a"] + rng.normal(0, 0.3, 1000), table["shop"] == "v"

    def both(weights):
        faults = (lambda rows: rows["shop"] == "v", lambda rows: rows["shop"] != "v")
        return [
            held_out(lambda rows, off=off: rows["a"] + off(rows), table, y, weights=weights) for off in faults
        ]

    assert [paribus.compare(both(weights)).best for weights in (None, 1 + 20 * heavy)] == [
        "model 1",
        "model 2",
    ]
    with pytest.raises(paribus.ParibusError, match="different weights"):
        paribus.compare([both(None)[0], both(1 + heavy)[1]])


def test_repeated_patients_seldom_crown_one_of_two_tied_models(visits, held_out):
    named = []
    for table, y, who in map(visits, [60] * 30):
        tied = [held_out(lambda rows, by=by: rows["a"] + by, table, y, groups=who) for by in (-0.3, 0.3)]
        named.append(paribus.compare(tied).best is not None)
    assert sum(named) <= 4


def test_models_of_a_quantile_are_compared_by_its_loss(shops, rng, held_out):
    table, y = shops(2000), rng.normal(size=2000)
    right, central = (DummyRegressor(strategy="quantile", quantile=0.9).fit(table, y * by) for by in (1, 0.1))
    result = paribus.compare(
        [held_out(central, table, y, label="central"), held_out(right, table, y, label="right")]
    )
    assert result.best == "right"
    assert result.frame()["rmse"].is_monotonic_decreasing
    assert "pinball" in result.message
