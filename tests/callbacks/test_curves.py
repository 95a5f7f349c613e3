import io

import numpy as np
import pandas as pd
import pytest

import paribus
from paribus import demos


def numbers(page, query):
    return pd.read_csv(io.BytesIO(page.client.post("/_paribus/numbers/profiles", data=query).data))


def test_the_csv_of_centred_curves_holds_the_centred_numbers(page, people):
    frame = numbers(page, "row=30&var=age&centred=1&k=5")
    assert frame["observation"].nunique() == 6
    ages = np.arange(people[0]["age"].min(), people[0]["age"].max() + 1)
    np.testing.assert_allclose(frame["centred prediction"], np.tile(ages - ages.mean(), 6), atol=1e-9)


def test_the_csv_holds_the_residual_bars(page, explainer, people):
    bars = numbers(page, "row=30&var=age&var=pay&k=5").query("part == 'residual bar' and variable == 'pay'")
    rows = explainer.neighbours(explainer.row(30), 5).rows
    np.testing.assert_allclose(bars["value"], people[0]["pay"].iloc[rows])
    np.testing.assert_allclose(bars["prediction"] + bars["residual"], people[1].iloc[rows])


def test_a_curve_is_named_by_all_that_sets_it_apart(page_of):
    page = page_of(paribus.create_app(*demos.load("titanic").explainers))
    frame = numbers(page, "row=7&var=age&alone=1&with=Logistic regression&classes=1&pin.1=row%3D9")
    assert list(frame["observation"].unique()) == [
        "row 7, Random forest, yes",
        "row 7, Logistic regression, yes",
        "row 7, Random forest, no",
        "row 9, Random forest, yes",
    ]


@pytest.fixture
def choosy(page_of, people):
    """Its model takes every reference row, but not a high age with the first row's pay."""
    table = people[0][["pay", "age"]].assign(age=lambda rows: rows["age"].where(rows.index != "secret-0", 20))
    table = table.assign(**{f"x{number}": np.arange(300) * (number + 7) % 101 for number in range(7)})

    def model(rows):
        if ((rows["age"] > 70) & (rows["pay"] == table["pay"].iloc[0])).any():
            raise RuntimeError("too old for that pay")
        return rows["age"] + 5 * rows["x6"] + rows["x5"]

    return page_of(paribus.create_app(paribus.Explainer(model, table, people[1], reference="held-out")))


def test_a_refused_variable_costs_only_its_own_panel(choosy):
    content = choosy.open("row=0").content
    assert "There is no curve for age" in content["profiles"]
    assert content["profiles"].index("<b>x6</b>") < content["profiles"].index("<b>x5</b>")
    assert "Try it" in content["flips"]
    assert "the model refuses some values: 'age'" in content["flips"]
    assert [name for name, text in content.items() if "too old" in text] == ["profiles"]
    assert {"x6", "x5"} <= set(numbers(choosy, "row=0")["variable"])
    report = choosy.client.post("/_paribus/report", data="row=0").text
    assert "There is no curve for age" in report
    assert "x6\\u003c" in report
    assert '"heatmap"' in choosy.open("row=0&tab=pair").content["pair"]


@pytest.mark.parametrize("centred", [False, True])
def test_the_csv_holds_the_average_as_it_is_drawn(page, explainer, centred):
    frame = numbers(page, f"row=30&var=age&alone=1&average=1{'&centred=1' * centred}")
    expected = explainer.average_profile("age").frame()["prediction"]
    drawn = frame.query("part == 'average'")["centred prediction" if centred else "prediction"]
    np.testing.assert_allclose(drawn, expected - centred * expected.mean(), atol=1e-9)


def test_an_average_that_the_model_refuses_costs_no_panel(page_of):
    table = pd.DataFrame({"a": np.arange(40), "b": np.arange(40) * 7 % 40})

    def model(rows):
        if ((rows["a"] > 30) & (rows["b"] == 7)).any():
            raise RuntimeError("not with that b")
        return rows["a"]

    page = page_of(paribus.create_app(paribus.Explainer(model, table)))
    content = page.open("row=0&var=a&alone=1&average=1").content["profiles"]
    assert "There is no average of all rows" in content
    assert "<b>a</b>" in content
