import numpy as np
import pytest
from scipy import stats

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
