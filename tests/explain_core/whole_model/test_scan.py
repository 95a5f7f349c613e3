import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression, QuantileRegressor

import paribus
from paribus import demos


def test_a_planted_bias_is_reported_once_and_in_full(shops, rng, held_out, zero):
    table = shops(6000, unrelated=5)
    planted = (table["shop"] == "x") & (table["a"] < 0.4)
    y = pd.Series(rng.normal(size=6000) - 2 * planted).mask(rng.random(6000) < 0.1)
    scan = held_out(zero, table, y).scan()
    [spot] = scan.spots
    assert (spot.kind, spot.rule) == ("bias", 'a < 0.4 and shop is "x"')
    assert spot.rows.tolist() == np.flatnonzero(planted & y.notna()).tolist()
    assert spot.low < -2 < spot.high
    assert spot.typical_row in spot.rows
    assert y[spot.typical_row] == pytest.approx(-2, abs=0.5)
    assert "too high" in spot.message
    assert scan.frame()["size"].tolist() == [len(spot.rows)]


@pytest.mark.parametrize(
    ("region", "rule"),
    [
        (lambda t: t["opened"] >= "2023-01-01", "opened ≥ 2023-01-01"),
        (lambda t: t["income"].isna(), "income is missing"),
        (lambda t: (t["kids"] == 2).fillna(False), "kids = 2"),
        (lambda t: t["small"].between(0.3, 0.5), "0.3 ≤ small < 0.5"),
        (lambda t: t["member"] & (t[7] == 0), 'member is "True" and 7 = 0'),
        (lambda t: t["<b>tier</b>"] == "<i>a", '<b>tier</b> is "<i>a"'),
        (lambda t: t["constant"] > 0, "all rows"),
    ],
)
def test_rules_speak_in_the_tables_own_terms(awkward, rng, held_out, zero, region, rule):
    table = awkward.drop(columns="zoned")
    scan = held_out(zero, table, rng.normal(size=len(table)) + 3.0 * region(table).to_numpy(bool)).scan()
    assert [spot.rule for spot in scan.spots] == [rule]
    assert "<b>" not in str(scan.plot().layout.yaxis.ticktext)


def test_levels_with_the_same_fault_share_a_rule(shops, rng, held_out, zero):
    table = shops(2000)
    scan = held_out(zero, table, rng.normal(size=2000) + table["shop"].isin([*"wz"])).scan()
    assert [spot.rule for spot in scan.spots] == ['shop is one of "w", "z"']


def test_large_errors_are_told_from_bias(shops, rng, held_out, zero):
    table = shops(4000)
    [spot] = held_out(zero, table, rng.normal(size=4000) * (1 + 2 * (table["b"] >= 0.8))).scan().spots
    assert (spot.kind, spot.rule) == ("error", "b ≥ 0.8")
    assert spot.effect == pytest.approx(2 * np.sqrt(2 / np.pi), rel=0.15)


@pytest.mark.parametrize("sharpen", [1, 3])
def test_chances_near_a_half_are_no_large_error(shops, rng, held_out, sharpen):
    table = shops(20_000)
    truth = 1 / (1 + (1 / table["a"] - 1) ** sharpen)
    spots = held_out(lambda rows: rows["a"], table, rng.random(20_000) < truth).scan().spots
    assert {spot.kind for spot in spots} == (set() if sharpen == 1 else {"bias"})


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng, mean: rng.random(len(mean)) < mean,
        lambda rng, mean: mean + rng.exponential(size=len(mean)) ** 2 - 2,
        lambda rng, mean: mean * (rng.random(len(mean)) < 0.04) * rng.exponential(25, len(mean)),
    ],
    ids=["rare", "skewed", "mostly zero"],
)
def test_a_correct_model_seldom_has_a_bias_spot(shops, rng, held_out, draw):
    table = shops(1500)
    scans = [
        held_out(lambda rows: rows["a"] / 20, table, draw(rng, table["a"] / 20)).scan() for _ in range(50)
    ]
    assert sum(any(spot.kind == "bias" for spot in scan.spots) for scan in scans) <= 5


def test_outcomes_without_noise(shops, held_out):
    table = shops(1000)
    exact = held_out(lambda rows: rows["a"] * 0.1 * 3, table, table["a"] * 0.3).scan()
    assert exact.spots == ()
    assert "doesn't rule out" in exact.summary
    closed = held_out(lambda rows: 5 + rows["a"], table, (5 + table["a"]) * (table["shop"] != "v")).scan()
    assert [spot.rule for spot in closed.spots] == ['shop is "v"']


def test_too_few_rows_and_unstated_rows_give_no_finding(shops, rng, held_out, zero):
    assert "Too few rows" in held_out(zero, shops(59), rng.normal(size=59) + 9).scan().summary
    with pytest.raises(paribus.ParibusError, match="reference"):
        paribus.Explainer(zero, shops(99), rng.normal(size=99)).scan()


def test_the_demos_district_comes_first():
    for explainer in demos.load("apartments").explainers:
        assert explainer.scan().spots[0].rule == 'district is "Docklands"'


def test_the_other_of_two_levels_is_named_not_negated():
    sides = pd.DataFrame({"side": ["north", "south"] * 300})
    for side in ("north", "south"):
        y = np.random.default_rng(0).normal(size=600) + 2 * (sides["side"] == side)
        explainer = paribus.Explainer(lambda rows: np.zeros(len(rows)), sides, y, reference="held-out")
        assert explainer.scan().spots[0].rule == f'side is "{side}"'


def test_spots_in_unread_columns_come_apart_and_name_no_id_or_outcome(loans, held_out):
    model, table, y = loans
    table = table.assign(ref=[f"L{row}" for row in range(len(y))], status=y.map({0: "paid", 1: "lost"}))
    scan = held_out(model, table, y).scan()
    assert (scan.spots[0].rule, scan.spots[0].unread) == ('region is "south"', True)
    assert scan.spots[0].rows.tolist() == np.flatnonzero(table["region"] == "south").tolist()
    assert scan.scope.endswith("'region'. Left out: 'ref' (an id), 'status' (a copy of the outcome).")


def test_an_unread_column_neither_hides_nor_repeats_a_spot_in_a_variable(shops, rng, held_out):
    table = shops(3000)[["a", "b"]]
    model = LinearRegression().fit(table, table["a"])
    y = table["a"] + rng.normal(size=3000) + (table["b"] >= 0.8)
    alone, beside = (
        held_out(model, rows, y).scan() for rows in (table, table.assign(high=table["b"] >= 0.75))
    )
    assert [spot.rule for spot in beside.spots] == [spot.rule for spot in alone.spots] == ["b ≥ 0.8"]


def test_underpricing_is_found_through_exposure(shops, rng, held_out):
    table, years = shops(20_000), rng.choice([0.03, 0.3, 1], 20_000)
    claims = rng.poisson(0.15 * (1 + (table["a"] < 0.15)) * years)
    [spot] = held_out(lambda rows: np.full(len(rows), 0.15), table, claims, exposure=years).scan().spots
    assert spot.rule == "a < 0.15"
    assert spot.low < 0.15 < spot.high


@pytest.mark.parametrize(
    "draw", [lambda rng, mean: rng.poisson(mean), lambda rng, mean: rng.gamma(4, mean / 4)]
)
def test_noise_that_grows_with_the_prediction_is_no_spot(shops, rng, held_out, draw):
    table = shops(6000)
    y = draw(rng, np.exp(5 * table["a"] - 1))
    assert not held_out(lambda rows: np.exp(5 * rows["a"] - 1), table, y).scan().spots


def test_repeated_patients_make_no_spot(visits, held_out):
    scans = [
        held_out(lambda rows: rows["a"], table, y, groups=who).scan()
        for table, y, who in map(visits, [150] * 12)
    ]
    assert sum(bool(scan.spots) for scan in scans) <= 1


def test_a_quantile_model_is_scanned_by_its_quantile(shops, rng, held_out):
    table = shops(2000)[["a", "b"]]
    y = table["a"] + rng.normal(size=2000)
    model = QuantileRegressor(quantile=0.9, alpha=0).fit(table, y)
    assert not held_out(model, table, y).scan().spots
    spot = held_out(model, table, y + (table["b"] >= 0.7)).scan().spots[0]
    assert (spot.kind, spot.rule) == ("bias", "b ≥ 0.7")
    assert spot.low < 1 < spot.high


def test_a_typo_the_scale_and_the_order_change_nothing(shops, rng, held_out):
    table, weights = shops(3000).round(1), rng.uniform(0.5, 2, 3000)
    y = table["a"] + rng.normal(size=3000) * (1 + 2 * (table["c"] > 0.75)) + (table["shop"] == "v")

    def spots(y, scale=1.0, order=slice(None)):
        rows, outcomes = table.iloc[order], (scale * y).iloc[order]
        scan = held_out(lambda rows: scale * rows["a"], rows, outcomes, weights=weights[order]).scan()
        return {spot.rule: spot.effect / scale for spot in scan.spots}

    plain = spots(y)
    assert len(plain) == 2
    assert spots(y.mask(y.index == 0, 99_999)) == pytest.approx(plain, rel=0.02)
    for same in (spots(y, 1e160), spots(y, 1e-160), spots(y, order=np.argsort(y.to_numpy()))):
        assert same == pytest.approx(plain)


def test_a_model_of_the_logarithm_is_judged_on_its_own_scale(shops, rng, held_out):
    table = shops(3000)
    y = np.exp(2 * table["a"] + rng.normal(size=3000) + 0.7 * (table["shop"] == "v"))
    explainer = held_out(lambda rows: 2 * rows["a"], table, y, transform="log")
    assert [spot.rule for spot in explainer.scan().spots if spot.kind == "bias"] == ['shop is "v"']
    groups = explainer.actual_vs_predicted("shop").frame()
    assert groups["clearly_off"].tolist() == [True, False, False, False, False]
    np.testing.assert_allclose(groups["actual"], np.exp(np.log(y).groupby(table["shop"]).mean()))
