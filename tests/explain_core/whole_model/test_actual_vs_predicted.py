import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression, QuantileRegressor

import paribus
from paribus.explain_core.whole_model.actual_vs_predicted import columns_off, grouping_columns, groups_off


@pytest.mark.parametrize("weighted", [False, True])
def test_group_rates_agree_with_fairlearn(loans, rng, held_out, weighted):
    fair = pytest.importorskip("fairlearn.metrics")
    model, table, y = loans
    weights = rng.uniform(0.1, 2, len(y)) if weighted else np.ones(len(y))
    above, region = model.predict_proba(table[["a", "b"]])[:, 1] >= 0.3, table["region"]
    result = held_out(model, table, y, weights=weights, threshold=0.3).actual_vs_predicted("region")
    frame = result.frame().set_index("group")
    rates = {
        "above_threshold": fair.selection_rate,
        "false_positive_rate": fair.false_positive_rate,
        "false_negative_rate": fair.false_negative_rate,
    }
    given = {"y_true": y, "sensitive_features": region}
    parameters = {name: {"sample_weight": weights} for name in rates}
    theirs = fair.MetricFrame(metrics=rates, y_pred=above * 1, sample_params=parameters, **given).by_group
    np.testing.assert_allclose(frame.loc[theirs.index, list(rates)], theirs)
    for name, chosen in (("ratio_above", above), ("ratio_below", ~above)):
        ratio = fair.demographic_parity_ratio(y_pred=chosen * 1, sample_weight=weights, **given)
        assert frame[name].min() == pytest.approx(ratio)
        assert frame.eval(f"{name}_low <= {name} <= {name}_high").all()
    assert result.is_unread
    assert frame.loc["south", "clearly_off"]
    assert "south has" in result.summary


def test_every_kind_of_column_divides_all_rows(awkward, rng, held_out, zero):
    explainer = held_out(zero, awkward, pd.Series(rng.normal(size=1200)).mask(rng.random(1200) < 0.1))
    for by in [None, *awkward]:
        result = explainer.actual_vs_predicted(by, threshold=0)
        rows = np.sort(np.concatenate([one.rows for one in result.groups]))
        assert rows.tolist() == np.flatnonzero(explainer.context.y.notna()).tolist()
        assert result.frame()["group"].is_unique
        assert "<b>" not in str(result.plot().layout.xaxis)


@pytest.mark.parametrize(
    ("values", "groups"),
    [
        ([*"ab" * 100, *"cdd", None], ["a", "b", "(other)"]),
        ([*[0, 1, 2] * 60, 3, 7, *[None] * 22], [0, 1, "≥2", "(missing)"]),
        (np.r_[np.zeros(104), np.arange(1, 101)], [0, "1 to <50", "≥50"]),
        (pd.date_range("2020-01-01", periods=204, freq="W"), ["2020", "2021", "2022", "2023"]),
        (pd.date_range("2020-01-01", periods=204, freq="D"), ["2020Q1", "2020Q2", "2020Q3"]),
    ],
)
def test_groups_have_readable_names_and_small_ones_are_pooled(rng, held_out, zero, values, groups):
    explainer = held_out(zero, pd.DataFrame({"x": values}), rng.normal(size=204))
    assert explainer.actual_vs_predicted("x").frame()["group"].tolist() == groups


def test_bands_show_a_model_that_is_too_sure(shops, rng, held_out):
    table = shops(5000)
    frame = (
        held_out(lambda rows: rows["a"], table, rng.random(5000) < 0.25 + table["a"] / 2)
        .actual_vs_predicted()
        .frame()
    )
    assert frame["group"].iloc[[0, 1, -1]].tolist() == ["<10%", "10% to <20%", "≥90%"]
    assert frame["low"].iloc[0] > 0 > frame["high"].iloc[-1]
    assert frame["clearly_off"].iloc[[0, -1]].all()


def test_many_groups_and_columns_raise_no_alarm_for_a_correct_model(rng, held_out):
    table = pd.DataFrame({"a": rng.random(3000)})
    model, alarms, misses = LinearRegression().fit(table, table["a"]), [], []
    table = table.assign(**{f"kind {place}": rng.integers(0, 30, 3000).astype(str) for place in range(8)})
    for _ in range(12):
        explainer = held_out(model, table, table["a"] + rng.exponential(size=3000) - 1)
        alarms.append(bool(groups_off(explainer.context, tuple(grouping_columns(explainer.context)))))
        misses.append(explainer.actual_vs_predicted("kind 0").frame().eval("low > 0 or high < 0").mean())
    assert sum(alarms) <= 1
    assert 0.02 < np.mean(misses) < 0.075


def test_patients_widen_the_ranges_and_one_site_is_never_called_off(visits, held_out):
    table, y, who = visits(200)
    grouped, plain = (
        held_out(lambda rows: rows["a"], table, y, groups=groups)
        .actual_vs_predicted("a")
        .frame()
        .eval("high - low")
        for groups in (who, False)
    )
    assert (grouped > 2 * plain).all()
    sites = held_out(lambda rows: rows["a"], table.assign(site=who // 20), y + who // 20, groups="site")
    frame = sites.actual_vs_predicted("site").frame()
    assert frame["low"].iloc[-1] > 7
    assert not frame["clearly_off"].any()


def test_a_quantile_model_is_compared_with_each_groups_quantile(shops, rng, held_out):
    table = shops(1500)
    y = table["a"] + rng.normal(size=1500)
    model = QuantileRegressor(quantile=0.9, alpha=0).fit(table[["a"]], y)
    frame = held_out(model, table, y + (table["shop"] == "v")).actual_vs_predicted("shop").frame()
    assert frame["clearly_off"].tolist() == [True, False, False, False, False]
    assert (frame["actual"] - frame["predicted"]).tolist() == pytest.approx([1, 0, 0, 0, 0], abs=0.25)


def test_an_unknown_column_is_refused_with_the_choices(loans, held_out):
    with pytest.raises(paribus.ParibusError, match=r"no column 'race'\. Choose from 'a', 'b', 'region'"):
        held_out(*loans).actual_vs_predicted("race")
    with pytest.raises(paribus.ParibusError, match="one column"):
        held_out(*loans).actual_vs_predicted(["a", "b"])


def test_a_column_that_makes_one_group_is_not_blamed_for_the_whole_models_bias():
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"x": rng.normal(size=500), "cover": np.r_[[0.5] * 3, [1.0] * 497]})
    y = rows["x"] + 1 + rng.normal(size=500)
    model = LinearRegression().fit(rows[["x"]], rows["x"])
    explainer = paribus.Explainer(model, rows, y, reference="held-out")
    assert len(explainer.actual_vs_predicted("cover").groups) == 1
    assert "cover" not in columns_off(explainer.context)
