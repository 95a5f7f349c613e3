"""Axes show the curves and the bulk of the data, and say what they leave out."""

import json

import numpy as np
import pandas as pd
import pytest

import paribus
from paribus.explain_core.plots.curve_traces import pens
from paribus.explain_core.plots.profile_chart import Line, ProfileChart


def curve(figure):
    return next(trace for trace in figure.data if trace.meta and "variable" in trace.meta)


def dot(figure):
    return figure.data[-1]


def arrows(figure):
    (trace,) = [trace for trace in figure.data if trace.name == "off the chart"]
    return trace


@pytest.fixture
def plots_of_land(rng):
    table = pd.DataFrame({"area": np.append(rng.uniform(0, 200, 999), 1000), "age": rng.random(1000)})
    return paribus.Explainer(lambda rows: np.sqrt(rows["area"]) + rows["age"], table)


def test_a_few_claims_do_not_flatten_the_curves(make):
    claims = make("claims", edit=lambda table, y: (np.arange(len(y)) % 15 == 0) * 1.0)
    stability = claims.diagnose(claims.row(0), k=100, variables=["a"]).stability
    figure = stability.plot()
    low, high = figure.layout.yaxis.range
    assert np.ptp(curve(figure).y) > 0.3 * (high - low)
    cut = stability.rows[stability.residuals > 0.5]
    assert sorted(arrows(figure).x) == sorted(claims.context.table.data["a"][cut])
    assert set(arrows(figure).marker.symbol) == {"triangle-up"}


def test_outliers_are_cut_and_named(plots_of_land):
    figure = plots_of_land.profile({"area": 50, "age": 0}, "area").plot()
    assert 195 < figure.layout.xaxis.range[1] < 220
    assert "axis cut: data reaches 1000" in figure.layout.annotations[0].text
    assert arrows(figure).marker.symbol == ("triangle-right",)
    np.testing.assert_allclose(curve(figure).y, np.sqrt(curve(figure).x))


@pytest.mark.parametrize(("area", "grid", "end"), [(1000, "uniform", 1000), (50, {"area": range(900)}, 899)])
def test_an_own_value_or_a_chosen_grid_is_never_cut(plots_of_land, area, grid, end):
    figure = plots_of_land.profile({"area": area, "age": 0}, "area", grid=grid).plot()
    assert max(curve(figure).x) == end
    assert "axis cut" not in figure.layout.annotations[0].text


@pytest.mark.parametrize("area", [1, 900])
def test_no_line_or_colour_joins_a_clipped_grid_to_the_dot(plots_of_land, area):
    row, middle = {"area": area, "age": 0.5}, (0.25, 0.75)
    figure = plots_of_land.profile(row, "area", grid_range=middle).plot()
    assert 40 < min(curve(figure).x) < max(curve(figure).x) < 160
    assert (dot(figure).x[0], dot(figure).y[0]) == (area, np.sqrt(area) + 0.5)

    field = plots_of_land.profile_2d(row, ("area", "age"), grid_range=middle).plot().data[0]
    edges = (field.x[1:] + field.x[:-1]) / 2
    assert np.isnan(field.z[:, edges.searchsorted(area)]).sum() == 0
    assert np.isnan(field.z[:, edges.searchsorted(np.linspace(area, 100, 9)[1:4])]).all()


def levels_of(values, effects):
    table = pd.DataFrame({"kind": values})
    explainer = paribus.Explainer(
        lambda rows: rows["kind"].astype(object).map(effects).fillna(0).to_numpy(float),
        table,
        categorical=["kind"],
    )
    figure = explainer.profile(table.iloc[0]).plot(categorical="lines")
    assert list(curve(figure).x) == list(figure.layout.xaxis.categoryarray)
    return list(figure.layout.xaxis.categoryarray)


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (["a", "b", "c", None], ["b", "c", "a", "(missing)"]),
        (pd.Categorical(["a", "b", "c"]), ["b", "c", "a"]),
        (pd.Categorical(["a", "b", "c"], ["c", "a", "b"], ordered=True), ["c", "a", "b"]),
        ([1, 2, 10], ["1", "2", "10"]),
        (["5-9", "10+", "<5"], ["&lt;5", "5-9", "10+"]),
        ([False, True], ["False", "True"]),
    ],
)
def test_levels_go_by_effect_unless_they_have_an_order(values, expected):
    assert levels_of(values, dict(zip(values, [3, 1, 2], strict=False))) == expected


def test_levels_keep_their_places_through_an_edit():
    table = pd.DataFrame({"kind": list("abc"), "sign": [1, -1, 1]})
    explainer = paribus.Explainer(
        lambda rows: rows["sign"] * rows["kind"].map({"a": 3, "b": 1, "c": 2}), table
    )
    profiles = [explainer.profile({"kind": "a", "sign": sign}) for sign in (-1, 1)]
    lines = [Line(profile, 0, pen) for profile, pen in zip(profiles, pens(["now", "before"]), strict=True)]
    layout = ProfileChart(lines, ["kind"], order_by=1).figure()["layout"]
    assert layout["xaxis"]["categoryarray"] == ["b", "c", "a"]


def test_hidden_levels_are_counted():
    table = pd.DataFrame({"town": [f"town {row}" for row in range(200)], "x": np.arange(200.0)})
    explainer = paribus.Explainer(lambda rows: rows["x"], table)
    layout = explainer.diagnose(explainer.row(150), k=90).stability.plot().layout
    shown = layout.xaxis2.categoryarray
    assert "town 150" in shown
    assert len(shown) < 50
    assert f"{200 - len(shown)} rare levels hidden" in layout.annotations[1].text
    across = explainer.profile_2d(explainer.row(150), ("town", "x")).plot().layout.xaxis
    assert across.title.text == "town, 170 rare levels hidden"


def test_every_curve_has_its_own_name_and_pen(explainer, home):
    names = ["neighbours", "a", "a", *(f"{'long ' * 12}{end}" for end in range(9))]
    lines = [Line(explainer.profile(home), 0, pen) for pen in pens(names)]
    data = ProfileChart(lines, ["floor"]).figure()["data"]
    curves = [trace for trace in data if "meta" in trace]
    assert sum(trace["showlegend"] for trace in curves) == 12
    assert len({str(trace["line"]) for trace in curves}) == 12
    assert curves[-1]["name"] == "neighbours (2)"


def test_surface_hovers_name_the_values_under_the_pointer(explainer, pricing, home):
    field = explainer.profile_2d(home, ("floor", "district")).plot("surface").data[0]
    price = pricing(pd.DataFrame([home | {"floor": 7, "district": "west"}]))[0]
    assert field.text[list(field.y).index("west")][7] == f"{price:.0f}<br>floor = 7<br>district = west"


EXTREMES = {
    "last date": pd.to_datetime(["2020-01-01"] * 20 + ["2021-06-01"] * 19)
    .as_unit("ns")
    .insert(0, pd.Timestamp.max),
    "infinite": [np.inf, -np.inf] * 20,
    "largest": [1.797e308, *np.arange(39.0)],
    "both ends": [1.797e308, -1.797e308, np.nan, *np.arange(37.0)],
    "smallest": np.arange(40) * 1e-300,
    "constant": [1e18] * 40,
    "narrow": 1e9 + np.arange(40) * 1e-6,
}


@pytest.mark.parametrize("row", [0, 5])
@pytest.mark.parametrize("kind", EXTREMES)
def test_extreme_columns_are_drawn(held_out, rng, kind, row):
    table = pd.DataFrame({"odd": EXTREMES[kind], "x": rng.random(40)})
    explainer = held_out(lambda rows: rows["x"], table, rng.random(40))
    own = explainer.row(row)
    surface = explainer.profile_2d(own, ("odd", "x"))
    for figure in (explainer.profile(own, "odd").plot(), explainer.diagnose(own, k=9).stability.plot()):
        layout = json.loads(figure.to_json())["layout"]
        for name in (name for name in layout if "axis" in name):
            low, high = layout[name]["range"]
            assert -1e300 < low < high < 1e300
    assert all(
        result.data for result in (surface.plot(), surface.plot("surface"), explainer.plausible(own).plot())
    )


def test_awkward_columns_are_drawn(held_out, awkward):
    explainer = held_out(lambda rows: rows["small"], awkward, awkward["small"] + 1)
    row = explainer.row(3)
    assert len(explainer.diagnose(row, variables=list(awkward)).stability.plot().layout.annotations) >= 12
    for name in awkward.columns.drop("small"):
        assert np.isfinite(explainer.profile_2d(row, (name, "small"), 5).plot().data[0].z).any()
