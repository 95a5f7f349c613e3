import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.inspection import partial_dependence
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsRegressor

import paribus


def curve(profile, variable):
    frame = profile.frame()
    return frame[frame["variable"] == variable]


def test_a_linear_model_has_straight_profiles(explainer, homes, home):
    points = curve(explainer.profile(home), "surface")
    values = points["value"].astype(float)
    np.testing.assert_allclose(points["prediction"], 10 * values - 15 + 100)
    assert values.is_monotonic_increasing
    assert (values.min(), values.max()) == (homes["surface"].min(), homes["surface"].max())
    assert len(values) == 102
    assert 61.5 in values.tolist()


def test_whole_numbers_and_levels(explainer, home):
    profile = explainer.profile(home)
    assert curve(profile, "floor")["value"].tolist() == list(range(11))
    levels = curve(profile, "district")
    assert dict(zip(levels["value"], levels["prediction"], strict=True)) == {
        "east": 600,
        "north": 700,
        "west": 1000,
    }
    assert list(profile.frame()) == ["model", "observation", "variable", "value", "prediction"]


@pytest.mark.parametrize(
    "model", [KNeighborsRegressor(), LogisticRegression()], ids=lambda m: type(m).__name__
)
def test_profiles_equal_scikit_learns_ice_curves(model):
    rng = np.random.default_rng(2)
    table = pd.DataFrame(rng.normal(size=(150, 3)), columns=list("abc"))
    model.fit(table, (table["a"] * table["b"] + table["c"] > 0).astype(int))
    ice = partial_dependence(model, table[:7], ["b"], kind="individual")
    grid = ice["grid_values"][0]
    frame = paribus.Explainer(model, table).profile(table[:7], "b", grid={"b": grid}).frame()
    found = frame.pivot(index="observation", columns="value", values="prediction")
    np.testing.assert_allclose(found, ice["individual"][0])


def test_quantile_grid_and_range(explainer, homes, home):
    quartiles = homes["surface"].quantile([0, 0.25, 0.5, 0.75, 1])
    found = explainer.profile(home, "surface", 5, "quantile").frame()["value"]
    np.testing.assert_allclose(found, sorted([*quartiles, 61.5]))
    middle = explainer.profile(home, "surface", 2, grid_range=(0.25, 0.75)).frame()["value"]
    np.testing.assert_allclose(middle, [quartiles[0.25], 61.5, quartiles[0.75]])


def test_a_given_grid_selects_no_variables(explainer, home):
    profile = explainer.profile(home, grid={"floor": [7, 0.5]})
    assert list(profile.curves) == ["surface", "floor", "district"]
    assert curve(profile, "floor")[["value", "prediction"]].values.tolist() == [
        [0.5, 712.5],
        [3, 700],
        [7, 680],
    ]


@settings(derandomize=True, deadline=None, max_examples=25)
@given(
    st.lists(
        st.tuples(st.floats(-50, 400), st.integers(-3, 30), st.sampled_from(["east", "west"])),
        min_size=1,
        max_size=4,
    ),
    st.integers(2, 12),
    st.sampled_from(["uniform", "quantile"]),
)
def test_every_point_is_the_models_own_prediction(explainer, pricing, rows, points, grid):
    observations = pd.DataFrame(rows, columns=["surface", "floor", "district"])
    frame = explainer.profile(observations, grid_points=points, grid=grid).frame()
    for (label, variable), part in frame.groupby(["observation", "variable"], observed=True):
        changed = observations.loc[[label] * len(part)].assign(**{variable: part["value"].tolist()})
        np.testing.assert_allclose(part["prediction"], pricing(changed))
        assert part["value"].tolist().count(observations.loc[label, variable]) == 1


def test_calls_are_few_and_bounded():
    sizes = []

    def model(rows):
        sizes.append(len(rows))
        return rows.sum(axis=1)

    table = pd.DataFrame(np.random.default_rng(3).random((300, 20)))
    explainer = paribus.Explainer(model, table)
    sizes.clear()
    frame = explainer.profile(table).frame()
    assert len([size for size in sizes if size > 100]) == 4  # the small ones show that it is unchanged
    assert max(sizes) <= 200_000
    own = table.to_numpy()[frame["observation"], frame["variable"].astype(int)]
    expected = table.sum(axis=1).to_numpy()[frame["observation"]] - own + frame["value"]
    np.testing.assert_allclose(frame["prediction"], expected)


def test_oscillation_is_weighted_by_the_observed_values(explainer, homes, home):
    found = explainer.importance(home).oscillations
    assert list(found) == ["surface", "district", "floor"]
    assert found["floor"] == pytest.approx(5 * (homes["floor"] - 3).abs().mean())
    assert found["district"] == pytest.approx(
        homes["district"].map({"east": 100, "north": 0, "west": 300}).mean()
    )
    assert found["surface"] == pytest.approx(10 * (homes["surface"] - 61.5).abs().mean(), rel=0.005)


def test_two_variables(explainer, pricing, home):
    frame = explainer.profile_2d(home, ("district", "surface"), grid_points=4).frame()
    assert list(frame) == ["district", "surface", "prediction"]
    assert len(frame) == 3 * 5
    np.testing.assert_allclose(frame["prediction"], pricing(frame.assign(floor=3)))


def test_each_class_of_a_classifier_is_named_and_they_sum_to_one():
    table = pd.DataFrame({"x": np.linspace(-3, 3, 90)})
    labels = np.repeat(["low", "mid", "top"], 30)
    explainer = paribus.Explainer(LogisticRegression().fit(table, labels), table, labels)
    profiles = [explainer.for_class(label).profile({"x": 0.2}) for label in ("low", "mid", "top")]
    assert explainer.target_class == "top"
    assert [profile.frame().attrs["target_class"] for profile in profiles] == ["low", "mid", "top"]
    np.testing.assert_allclose(sum(profile.frame()["prediction"] for profile in profiles), 1)


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ({"variables": ["rooms"]}, "'rooms'.*'surface'"),
        ({"grid_points": 1}, "grid_points.*not 1"),
        ({"grid_points": 10**7}, "10,001"),
        ({"grid": "even"}, "quantile.*'even'"),
        ({"grid": {"floor": []}}, "'floor'"),
        ({"grid": {"floor": ["top"]}}, "'floor'.*'top'"),
        ({"grid_range": (0.9, 0.1)}, "grid_range"),
    ],
)
def test_bad_settings_are_named(explainer, home, arguments, named):
    with pytest.raises(paribus.ParibusError, match=named):
        explainer.profile(home, **arguments)


def test_a_pair_needs_two_different_variables(explainer, home):
    with pytest.raises(paribus.ParibusError, match="two different"):
        explainer.profile_2d(home, ("floor", "floor"))


def test_a_result_prints_as_its_heading_and_table(explainer, home):
    heading, columns, first, *_ = repr(explainer.importance(home)).splitlines()
    assert heading == "Importance of price, predicted price"
    assert (columns.split(), first.split()[1]) == (["variable", "oscillation"], "surface")
