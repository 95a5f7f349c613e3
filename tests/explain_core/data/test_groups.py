"""Groups are found where a table shows them, and nowhere else."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression

import paribus


def visits(rng, patients=200, each=6, digits=2, effect=1.0):
    who = rng.permutation(np.repeat(np.arange(patients), each))
    table = pd.DataFrame(rng.normal(size=(patients, 4)).round(digits)[who], columns=[*"abcd"])
    table["dose"] = rng.random(len(who))
    y = table["dose"] + effect * rng.normal(size=patients)[who] + rng.normal(size=len(who))
    return table, y.to_numpy(), who


def dose(rows):
    return rows["dose"]


def grouping(model, table, y, **settings):
    return paribus.Explainer(model, table, y, reference="held-out", **settings).context.sampling.grouping


def same_partition(codes, who):
    return len(set(zip(codes, who, strict=True))) == len(set(codes)) == len(set(who))


@pytest.mark.parametrize("digits", [1, 2, 12])
def test_rows_that_agree_in_fine_columns_are_a_group(rng, digits):
    table, y, who = visits(rng, digits=digits)
    found = grouping(dose, table, y)
    assert set(found.names) == set("abcd")
    assert same_partition(found.codes, who)
    assert "1,200 rows form 200 groups" in found.description


@pytest.mark.parametrize("where", ["index", "two levels", "unread", "handed to a function"])
def test_a_repeating_label_is_a_group(rng, where):
    table, y, who = visits(rng)
    table = table[["dose"]]
    model = dose if where == "handed to a function" else LinearRegression().fit(table, y)
    table = {
        "index": table.set_axis(who),
        "two levels": table.set_axis(pd.MultiIndex.from_arrays([who, np.arange(len(who))])),
    }.get(where, table.assign(patient=[f"P{one}" for one in who]))
    assert same_partition(grouping(model, table, y).codes, who)


def test_twenty_five_large_sites_are_groups(rng):
    table, y, who = visits(rng, patients=25, each=80, effect=0.3)
    table = table[["dose"]]
    assert grouping(LinearRegression().fit(table, y), table.assign(site=who), y).names == ("site",)


def test_the_user_has_the_last_word(rng):
    table, y, who = visits(rng)
    assert grouping(dose, table, y, groups=False) is None
    told = paribus.Explainer(dose, table.assign(who=who // 2), y, groups="who").context
    assert same_partition(told.sampling.groups, who // 2)
    assert "who" not in told.table.names


@pytest.mark.parametrize("kind", ["number", "rare event"])
def test_repeats_with_unrelated_residuals_are_no_groups(rng, kind):
    for _ in range(20):
        table, y, who = visits(rng, effect=0)
        model = dose if kind == "number" else lambda rows: rows["dose"] / 20
        y = y if kind == "number" else rng.binomial(1, model(table))
        assert grouping(model, table.set_axis(who), y) is None


def test_a_weak_spot_is_no_grouping(rng):
    table = pd.DataFrame({"dose": rng.random(4000)})
    model = LinearRegression().fit(table, table["dose"])
    age, branch = rng.integers(18, 80, 4000), rng.integers(30, size=4000).astype(str)
    y = table["dose"] + rng.normal(size=4000)
    assert grouping(model, table.assign(age=age), y + age / 30) is None
    assert grouping(model, table.assign(branch=branch), y + 2 * (branch == "7")) is None
    assert grouping(model, table.assign(copy=(10 * y).round()), y) is None


def test_the_levels_of_a_variable_are_no_groups(rng):
    table, y, who = visits(rng, patients=40, each=30)
    table = table[["dose"]].assign(town=[f"T{one}" for one in who])
    assert grouping(lambda rows: rows["dose"] + 0.1 * (rows["town"] < "T2"), table, y) is None
