from itertools import product

import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMRegressor
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, SplineTransformer, StandardScaler

import paribus

OWN = {"a": 10.0, "b": 10.0, "c": 10.0}


@pytest.fixture
def table(rng):
    return pd.DataFrame(rng.integers(0, 21, (1500, 3)).astype(float), columns=list(OWN))


def changed(row, option):
    return pd.DataFrame([dict(row) | option.changes])


@pytest.mark.parametrize("seed", range(4))
def test_options_are_confirmed_and_near_the_smallest_there_is(table, seed):
    rng = np.random.default_rng(seed)
    y = np.sqrt(table) @ rng.uniform(0.5, 2, 3) + table["a"] * table["b"] / 100
    model = RandomForestRegressor(10, min_samples_leaf=5, random_state=0).fit(table, y)
    every = pd.DataFrame(product(np.arange(21.0), repeat=3), columns=list(OWN))
    every = every[every["a"].between(10, 14) & (every["c"] <= 17)]
    predictions = model.predict(every)
    threshold = np.quantile(predictions, 0.93)
    least = (every[predictions >= threshold] - 10).abs().sum(axis=1).min() / 20
    explainer = paribus.Explainer(model, table, limits={"a": "up ..14", "c": (None, 17)})
    options = explainer.recourse(OWN, threshold).options
    assert least <= options[0].size + 1e-9 <= 1.15 * least
    assert [one.size for one in options] == sorted(one.size for one in options)
    for one in options:
        row = changed(OWN, one)
        assert model.predict(row)[0] == pytest.approx(one.prediction) and one.prediction >= threshold
        assert 10 <= row["a"][0] <= 14 and row["c"][0] <= 17 and not (row % 1).any(axis=None)


def test_changes_that_help_only_together_are_found(table):
    explainer = paribus.Explainer(lambda rows: 1.0 * (rows >= 15).all(axis=1), table, threshold=0.5)
    assert [one.changes for one in explainer.recourse(OWN).options] == [dict.fromkeys(OWN, 15)]
    assert "No plausible way of up to 2 changes" in explainer.recourse(OWN, max_changes=2).summary


def test_an_option_is_plausible_as_a_whole(rng):
    area = rng.integers(20, 150, 2000)
    table = pd.DataFrame({"area": area, "rooms": area // 25 + rng.integers(0, 2, 2000)})
    explainer, flat = paribus.Explainer(lambda rows: rows["rooms"], table), {"area": 30, "rooms": 1}
    assert not explainer.flips(flat, 5).changes
    (option,) = explainer.recourse(flat, 5).options
    assert option.changes["rooms"] == 5 and 80 <= option.changes["area"] <= 125


def test_nobody_is_told_to_get_younger(table):
    people = table.set_axis(["age", "sex", "debt"], axis=1)
    explainer = paribus.Explainer(lambda rows: 3 * rows["age"] + 2 * rows["sex"] + rows["debt"], people)
    row = dict.fromkeys(people, 10)
    found = explainer.recourse(row, 55)
    assert [one.changes for one in found.options] == [{"debt": 4}]
    assert "age can only go up; sex can't change" in repr(found)
    assert explainer.recourse(row, 55, {"age": "free"}).options[0].changes == {"age": 8}
    flips = explainer.flips(row, 55)
    assert [one.actionable for one in flips.changes] == [False, False, True]
    assert flips.summary.endswith("debt: 10 → 4.")


@pytest.mark.parametrize("drop_first", [False, True])
@pytest.mark.parametrize("dtype", [bool, float])
def test_a_one_hot_group_changes_as_one_variable(rng, drop_first, dtype):
    towns = pd.DataFrame({"town": rng.choice(["Ayr", "Bath", "Cork", "Deal"], 400)})
    table = pd.get_dummies(towns, drop_first=drop_first, dtype=dtype)
    explainer = paribus.Explainer(lambda rows: 2.0 * rows["town_Cork"] + rows["town_Bath"], table)
    row = table[table["town_Bath"] == 1][:1]
    (option,) = explainer.recourse(row, 2, max_changes=1).options
    assert option.changes == {"town_Bath": 0, "town_Cork": 1} == explainer.flips(row, 2).changes[0].changes
    assert (option.text, option.size) == ("town: Bath → Cork", 1)
    assert not explainer.recourse(row, 2, {"town_Bath": "fixed"}).options


@pytest.mark.parametrize("limits", [{}, {"total": "fixed"}, {"total": (0, 24)}, {"b": "fixed"}])
def test_a_total_stays_the_sum_of_its_parts(table, limits):
    table, row = table.eval("total = a + b"), OWN | {"total": 20.0}
    explainer = paribus.Explainer(lambda rows: rows["a"] + rows["total"] / 2, table)
    options = explainer.recourse(row, 24, limits).options
    assert options
    for one in options:
        after = row | one.changes
        assert after["total"] == after["a"] + after["b"] and one.prediction >= 24
        assert all(after[name] == row[name] for name in limits if limits[name] == "fixed")
        assert after["total"] <= 24 or limits.get("total") != (0, 24)


@pytest.mark.parametrize(
    ("values", "own", "threshold", "expected"),
    [
        (np.arange(0, 30_000, 100), 1000, 12_345, 12_400),
        (np.arange(0, 300).astype(np.float32) / 10, 1, 12.34, np.float32(12.4)),
        (np.tile([36, 48, 60], 50), 36, 40, 48),
    ],
)
def test_new_values_are_written_as_the_columns_own(values, own, threshold, expected):
    explainer = paribus.Explainer(lambda rows: rows["x"], pd.DataFrame({"x": values}))
    assert explainer.recourse({"x": own}, threshold).options[0].changes == {"x": expected}


def test_only_allowed_levels_are_proposed(shops):
    explainer = paribus.Explainer(lambda rows: 1.0 * (rows["shop"] != "v"), shops(300), threshold=1)
    row = {"a": 0.5, "b": 0.5, "c": 0.5, "shop": "v"}
    for level in ("w", "x"):
        assert explainer.recourse(row, limits={"shop": [level]}).options[0].changes == {"shop": level}
    assert not explainer.recourse(row, limits=dict.fromkeys(row, "fixed")).plot().data


def test_the_verdict_is_that_of_the_changed_row(table, rng):
    y = table["a"] + 5 * (table["a"] > 14) + rng.normal(0, 1, len(table))
    explainer = paribus.Explainer(lambda rows: rows["a"], table, y, reference="held-out")
    found = explainer.recourse(OWN, 19)
    checks = found.options[0].verdict.checks
    assert checks["bias"].status == "warn" and found.frame()["trust"][0].startswith("Take care")
    assert checks["bias"].message == explainer.diagnose(OWN | {"a": 19}).verdict.checks["bias"].message


def test_a_variable_that_the_model_refuses_is_left_out(table):
    def model(rows):
        if not rows["c"].isin(table["c"]).all():
            raise ValueError("unknown c")
        return rows["a"] + rows["b"]

    table["c"] += np.linspace(0, 0.5, len(table))
    found = paribus.Explainer(model, table).recourse(OWN | {"c": table["c"][0]}, 35)
    assert found.options[0].prediction == 35 and "'c'" in found.caveats[0]


def test_a_wide_table_keeps_its_best_levers_and_their_partners(rng):
    table = pd.DataFrame(rng.uniform(0, 100, (800, 150)).round()).add_prefix("x")
    table["x140"] = (table["x149"] + rng.normal(0, 2, 800)).round()
    explainer = paribus.Explainer(lambda rows: 3 * rows["x149"] + rows["x120"], table)
    flips = explainer.flips(dict.fromkeys(table, 20.0), 155)
    assert [(one.variable, one.value) for one in flips.changes] == [("x120", 95)]
    assert "100 most promising" in flips.caveats[0]


def test_the_threshold_has_a_default_only_where_one_is_usual(table):
    with pytest.raises(paribus.ParibusError, match="Pass threshold="):
        paribus.Explainer(lambda rows: rows["a"], table).recourse(OWN)
    explainer = paribus.Explainer(lambda rows: rows["a"] / 25, table, task="classification")
    assert explainer.recourse(OWN).threshold == explainer.flips(OWN).threshold == 0.5
    with pytest.raises(paribus.ParibusError, match="max_changes"):
        explainer.recourse(OWN, max_changes=0)


def test_a_limit_on_a_derived_column_holds_its_parts_back(table):
    explainer = paribus.Explainer(
        lambda rows: 2 * rows["a"] + rows["c"], table, derived={"total": "a + b"}, limits={"total": "..22"}
    )
    options = explainer.recourse(OWN, 40).options
    assert options[0].changes == {"a": 12, "c": 16} or "b" in options[0].changes
    assert all((row := OWN | one.changes)["a"] + row["b"] <= 22 for one in options)


@pytest.mark.parametrize("model", [Ridge(), LGBMRegressor(n_estimators=20, verbose=-1, n_jobs=1)])
@pytest.mark.parametrize("step", [StandardScaler(), SplineTransformer()])
def test_the_shortcut_changes_no_option(shops, monkeypatch, model, step):
    table = shops(400).round(2)
    table.loc[::9, "c"] = np.nan
    numbers = make_pipeline(SimpleImputer(), step)
    pipeline = make_pipeline(make_column_transformer((OneHotEncoder(), ["shop"]), remainder=numbers), model)
    pipeline.fit(table, 2 * table["a"] - table["b"] + table["c"].fillna(0) + (table["shop"] == "x"))
    explainer, sizes = paribus.Explainer(pipeline, table, threshold=2.4), []

    def options():
        return [[one.changes for one in explainer.recourse(table[at : at + 1]).options] for at in range(5)]

    quick = options()
    monkeypatch.setattr(
        pipeline, "predict", lambda rows, own=pipeline.predict: sizes.append(rows) or own(rows)
    )
    explainer.recourse(table[:1])
    assert len(sizes) <= 3 or isinstance(step, SplineTransformer)
    monkeypatch.setattr("paribus.explain_core.what_if.search.shortcut_for", lambda *_: None)
    assert all(quick) and quick == options()


def test_groups_that_share_a_level_stay_apart(rng):
    online = rng.random(600) < 0.7
    services = {
        name: np.where(online, rng.choice(["no", "yes"], 600), "offline") for name in ("tv", "backup")
    }
    table = pd.get_dummies(pd.DataFrame(services))
    explainer = paribus.Explainer(lambda rows: 1.0 * rows["tv_yes"] + rows["backup_yes"], table, threshold=2)
    (option,) = explainer.recourse(table[~online][:1]).options
    assert option.text == "tv: offline → yes and backup: offline → yes"
