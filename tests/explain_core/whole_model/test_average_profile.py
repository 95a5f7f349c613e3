"""Average profiles against scikit-learn and known answers, and the ranking against its definition."""

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestRegressor
from sklearn.inspection import partial_dependence
from sklearn.linear_model import LinearRegression

from paribus import Explainer, ParibusError


def make_table(size):
    """`twin` follows `a`, `band` is cut from `b`, and `c` is free."""
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(size, 3)), columns=["a", "b", "c"])
    return table.assign(twin=table.a + random.normal(0, 0.1, size), band=np.where(table.b > 0, "high", "low"))


def test_it_is_weighted_partial_dependence():
    table = make_table(300)[["a", "b", "c"]]
    y, weights = table.a * table.b + table.a, np.exp(table.b)
    model, grid = RandomForestRegressor(5, random_state=0).fit(table, y), {"a": np.linspace(-2, 2, 9)}
    found = Explainer(model, table, y, weights=weights).average_profile("a", grid)
    expected = partial_dependence(
        model, table, ["a"], custom_values=grid, sample_weight=weights, method="brute"
    )
    assert list(found.frame()) == ["variable", "value", "prediction"]
    np.testing.assert_allclose(found.frame()["prediction"], expected["average"][0])
    assert not found.summary


def test_ties_are_found_among_thousands_of_variables():
    noise = pd.DataFrame(np.random.default_rng(1).normal(size=(600, 1_500))).add_prefix("noise")
    explainer = Explainer(lambda rows: rows["a"], make_table(600).join(noise))
    curves = explainer.average_profile(["a", "b", "c", "noise0"], grid_points=2).curves
    assert [curve.tied_to for curve in curves.values()] == ["twin", "band", None, None]


def off_the_data(rows):
    """It is a + c wherever there are rows, and absurd where `a` and `twin` part."""
    return rows["a"] + rows["c"].fillna(0) + 50 * ((rows["a"] - rows["twin"]).abs() > 1.2)


@pytest.mark.parametrize("grid", [np.linspace(-1.5, 1.5, 31), [1.0], [-1.0, 1.0]])
def test_a_tied_variable_is_moved_only_near_its_own_value(grid):
    explainer = Explainer(off_the_data, make_table(3000))
    found = explainer.average_profile("a", {"a": grid})
    np.testing.assert_allclose(found.curves["a"].predictions, grid, atol=0.05)
    assert "a is strongly tied to twin" in found.summary and "local effects" in repr(found)
    assert explainer.average_profile("a", {"a": grid}, method="partial").curves["a"].predictions.min() > 5


def test_local_effects_follow_the_slope_among_the_rows_that_are_there():
    table, grid = make_table(3000), np.linspace(-1.5, 1.5, 13)
    found = Explainer(lambda rows: rows["a"] * rows["twin"], table).average_profile("a", {"a": grid})
    heights = found.curves["a"].predictions
    np.testing.assert_allclose(heights - heights[6], grid**2 / 2, atol=0.05)


def test_levels_and_gaps_get_the_mean_of_the_profiles():
    table = make_table(400)
    table.loc[::9, ["a", "c"]] = np.nan
    found = Explainer(lambda rows: rows["a"].fillna(7) + (rows["band"] == "high"), table).average_profile()
    methods = {name: (curve.method, curve.tied_to) for name, curve in found.curves.items()}
    assert methods["a"] == ("local", "twin") and methods["c"] == ("partial", None)
    assert methods["band"] == ("partial", "b")
    assert found.curves["a"].predictions[-1] == pytest.approx(7 + (table.band == "high").mean())
    assert "local effects · tied to twin" in str(found.plot().layout)


def test_the_work_does_not_grow_with_the_rows():
    def rows_asked(size):
        asked = []
        explainer = Explainer(lambda rows: asked.append(len(rows)) or off_the_data(rows), make_table(size))
        explainer.average_profile("c", grid_points=11)
        explainer.mean_contributions()
        return sum(asked)

    assert rows_asked(100_000) < 1.1 * rows_asked(20_000)


@pytest.mark.parametrize("as_function", [False, True])
def test_variables_are_ranked_by_mean_absolute_contribution(as_function):
    table = make_table(3000)[["a", "b", "c"]]
    model = LinearRegression().fit(table, table.a - 3 * table.c)
    found = Explainer(model.predict if as_function else model, table).mean_contributions()
    assert list(found.sizes) == ["c", "a", "b"]
    expected = np.abs(model.coef_ * (table - table.mean())).mean().to_dict()
    assert found.sizes == pytest.approx(expected, rel=0.12, abs=1e-9)
    assert found.plot().data[0].y == ("c", "a", "b")


def test_bad_questions_are_refused():
    explainer = Explainer(
        lambda rows: rows[0], pd.DataFrame(np.random.default_rng(0).normal(size=(120, 800)))
    )
    with pytest.raises(ParibusError, match='"auto", "partial" or "local"'):
        explainer.average_profile(0, method="ale")
    with pytest.raises(ParibusError, match="Name fewer variables"):
        explainer.average_profile()
