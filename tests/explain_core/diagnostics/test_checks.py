import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

import paribus

CORNER = {"a": 0.9, "b": 0.9, "shop": "x"}
MIDDLE = {"a": 0.4, "b": 0.4, "shop": "x"}


def in_corner(table):
    return ((table["a"] > 0.75) & (table["b"] > 0.6)).to_numpy()


def statuses(diagnosis):
    return [check.status for check in diagnosis.verdict.checks.values()]


@pytest.mark.parametrize(("shift", "words"), [(2, "too low"), (-2, "too high")])
def test_bias_gives_its_direction_and_size(make, shift, words):
    explainer = make(rows=2000, edit=lambda table, y: y + shift * in_corner(table))
    diagnosis = explainer.diagnose(CORNER)
    check, mean = diagnosis.verdict.checks["bias"], diagnosis.fidelity.neighbour_residuals.mean()
    assert check.status == "warn"
    assert f"{abs(mean):.3g} {words} in 50 similar cases" in check.message
    assert diagnosis.fidelity.bias.statistic == pytest.approx(mean)
    assert diagnosis.fidelity.bias.pvalue == check.figures["pvalue"] < 1e-4


def test_an_ok_bias_gives_what_is_still_possible_in_points(make):
    check = make("chance").diagnose(MIDDLE).verdict.checks["bias"]
    low, high = -100 * check.figures["low"], 100 * check.figures["high"]
    assert check.status == "ok"
    assert f"up to {low:.2g} percentage points too high or {high:.2g} too low" in check.message


def test_mostly_zero_outcomes_widen_the_neighbourhood(make):
    explainer = make("claims", rows=2000)
    diagnosis = explainer.diagnose(MIDDLE, k=10)
    check = diagnosis.verdict.checks["bias"]
    size = int(check.figures["neighbours"])
    claims = explainer.context.y.to_numpy()[explainer.neighbours(MIDDLE, size).rows] > 0
    assert claims[: size // 2].sum() < 5 <= claims.sum()
    assert "widened from 10" in check.message
    assert diagnosis.bias_by_k.chosen == size
    assert diagnosis.interval[0] == 0


def test_outcomes_that_never_differ_are_unknown(make):
    check = make("claims", edit=lambda table, y: 0 * y).diagnose(MIDDLE).verdict.checks["bias"]
    assert check.status == "unknown"
    assert "50 of 50 similar cases have 0" in check.message


@pytest.mark.parametrize("offset", [0, 5])
def test_constant_residuals_are_unknown(make, line, offset):
    diagnosis = make(edit=lambda table, y: line(table) + offset).diagnose(MIDDLE)
    assert statuses(diagnosis)[:2] == ["unknown", "unknown"]
    assert "same residual" in diagnosis.verdict.checks["bias"].message


def test_large_errors_are_unusual_only_where_they_are(make, line):
    explainer = make(
        rows=3000,
        edit=lambda t, y: y + 5 * (y - line(t)) * (in_corner(t) & (t["shop"] == "x") & (t["b"] > 0.8)),
    )
    assert explainer.diagnose(CORNER).verdict.checks["error"].status == "warn"
    assert explainer.diagnose(MIDDLE).verdict.checks["error"].status == "ok"


def test_a_spike_is_unstable(make, line):
    table = make().context.table.data
    explainer = paribus.Explainer(lambda rows: line(rows) + 9 * (rows["a"] == 0.9), table)
    assert statuses(explainer.diagnose(CORNER))[2] == "warn"
    assert statuses(explainer.diagnose(MIDDLE)) == ["unknown", "unknown", "ok", "ok"]


def test_a_constant_model_on_identical_rows_warns_of_nothing():
    table = pd.DataFrame({"a": [0.1] * 200})
    explainer = paribus.Explainer(
        lambda rows: np.full(len(rows), 0.1), table, [0.1] * 200, reference="held-out"
    )
    assert statuses(explainer.diagnose({"a": 0.1})) == ["unknown", "unknown", "ok", "ok"]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"a": 1.5}, "a = 1.5 is outside the range"),
        ({"a": np.nan}, "a is missing"),
        ({"shop": "z"}, 'shop = "z"'),
        ({"shop": "between"}, 'shop = "between"'),
        ({"day": "2031-01-01"}, "day = 2031-01-01 is outside the range of the reference rows, 2020-01-01 to"),
        ({"a": 2, "b": -1, "shop": "z"}, "also new: b and shop"),
    ],
)
def test_support_names_what_was_never_seen(make, line, change, words):
    table = make().context.table.data.astype({"shop": pd.CategoricalDtype(["x", "between", "y"])})
    table["day"] = pd.date_range("2020-01-01", periods=len(table))
    check = (
        paribus.Explainer(line, table)
        .diagnose(MIDDLE | {"day": "2020-09-01"} | change)
        .verdict.checks["support"]
    )
    assert check.status == "warn"
    assert words in check.message


def test_a_gap_that_other_rows_have_is_named_but_no_warning(make, line):
    table = make().context.table.data.copy()
    table.loc[::5, "a"] = np.nan
    check = paribus.Explainer(line, table).diagnose(MIDDLE | {"a": np.nan}).verdict.checks["support"]
    assert check.status == "ok"
    assert "no value for a" in check.message


def test_support_sees_a_hole_inside_the_range(make, line):
    table = make().context.table.data
    table = table.assign(b=table["a"] + table["b"] / 50)
    assert statuses(paribus.Explainer(line, table).diagnose({"a": 0.1, "b": 0.9, "shop": "x"}))[3] == "warn"


@pytest.mark.parametrize("kind", ["number", "chance"])
@pytest.mark.parametrize("rows", [1, 2, 9])
def test_too_few_rows_are_unknown(make, kind, rows):
    explainer = make(kind, rows)
    diagnosis = explainer.diagnose(explainer.row(0))
    assert statuses(diagnosis) == ["unknown"] * 4
    assert all("Too few" in check.message for check in diagnosis.verdict.checks.values())
    assert diagnosis.interval is None
    assert "19" in diagnosis.why_no_interval
    assert diagnosis.bias_by_k.frame().empty
    assert np.isnan(diagnosis.fidelity.bias.pvalue)


def test_an_unstated_reference_withholds_what_needs_residuals(make):
    diagnosis = make(reference=None).diagnose(MIDDLE)
    assert statuses(diagnosis) == ["unknown", "unknown", "ok", "ok"]
    assert diagnosis.interval is None
    assert "reference" in diagnosis.why_no_interval
    assert "reference" in diagnosis.verdict.checks["bias"].message
    assert "reference" in diagnosis.bias_by_k.plot().layout.annotations[0].text
    assert 0 < diagnosis.fidelity.bias.pvalue < 1


def test_stability_and_support_never_refit(make):
    given = make()
    model = RandomForestRegressor(5, random_state=0).fit(
        given.context.table.data[["a", "b"]], given.context.y
    )
    explainer = paribus.Explainer(model, given.context.table.data, given.context.y, reference="training")
    checks = explainer.diagnose(MIDDLE).verdict.checks
    assert {checks["stability"].status, checks["support"].status} <= {"ok", "warn"}
    assert "residuals" not in vars(explainer.context)


def test_typical_neighbourhoods_are_found_once_and_not_for_bias(make):
    explainer, calls = make(), []

    def metric(own, rows):
        calls.append(1)
        return (rows["a"] - own["a"].iloc[0]).abs()

    explainer.diagnose(MIDDLE, metric=metric).verdict.checks["bias"]
    assert len(calls) == 1
    statuses(explainer.diagnose(MIDDLE, metric=metric))
    calls.clear()
    statuses(explainer.diagnose(CORNER, k=120, metric=metric))
    assert len(calls) == 1


def test_one_event_does_not_refute_a_forests_zero():
    table, y = pd.DataFrame({"a": np.arange(300.0)}), np.arange(300) >= 150
    model = RandomForestClassifier(10, random_state=0).fit(table, y)
    y[20] = True
    diagnosis = paribus.Explainer(model, table, y, reference="held-out").diagnose({"a": 20.5})
    assert diagnosis.prediction == 0
    assert statuses(diagnosis)[0] == "ok"
    assert 0 <= diagnosis.interval[0] < 1 / 50 < diagnosis.interval[1] < 0.15


@pytest.mark.parametrize("kind", ["number", "chance"])
def test_bias_by_k_repeats_the_check_at_each_k(make, kind):
    explainer = make(kind)
    result = explainer.diagnose(MIDDLE, k=33).bias_by_k
    assert result.chosen == 33
    assert {10, 33, 200} <= set(result.k)
    for k, *shown in result.frame().itertuples(index=False):
        figures = explainer.diagnose(MIDDLE, k=k).verdict.checks["bias"].figures
        assert shown == pytest.approx([figures["mean"], figures["low"], figures["high"]], abs=1e-5)
    assert list(result.plot().data[1].x) == list(result.k)


def test_results_show_their_messages_as_text(make):
    diagnosis = make().diagnose(MIDDLE | {"shop": "<b>%{x}"})
    frame = diagnosis.verdict.frame()
    assert list(frame["check"]) == ["bias", "error", "stability", "support"]
    assert all(message in repr(diagnosis) for message in frame["message"])
    assert "&lt;b&gt;&#37;{x}" in diagnosis.verdict.plot().layout.annotations[3].text
