"""The default metric: Gower distance for narrow tables, and weights for wide ones."""

import numpy as np
import pandas as pd
import pytest

import paribus


def table(columns, rows=2000):
    return pd.DataFrame(np.random.default_rng(0).random((rows, columns))).add_prefix("x")


def model(rows):
    return 4 * rows["x0"] + 3 * rows["x1"] - 2 * rows["x2"] + 0.05 * rows["x3"]


def noise(rows=2000):
    return np.random.default_rng(1).normal(size=rows)


def explain(data, errors, model=model):
    return paribus.Explainer(model, data, model(data) + errors, reference="held-out")


def heavy(metric):
    return {name for name, weight in zip(metric.variables, metric.weights, strict=True) if weight > 0.25}


@pytest.mark.parametrize(("columns", "chosen"), [(10, None), (24, [f"x{at}" for at in range(12)])])
def test_narrow_tables_and_chosen_variables_keep_gower_neighbours(columns, chosen):
    ex = explain(table(columns), noise())
    found = ex.diagnose(ex.row(0), distance_variables=chosen).neighbours
    assert found.rows.tolist() == ex.neighbours(ex.row(0), variables=chosen).rows.tolist()


def test_the_neighbours_say_which_metric_was_used():
    ex = explain(table(24), noise())
    assert "all variables alike" in ex.neighbours(ex.row(0)).metric.description
    found = ex.neighbours(ex.row(0), metric="auto")
    assert "weighted" in found.metric.description
    assert found.rows.tolist() == ex.diagnose(ex.row(0)).neighbours.rows.tolist()


@pytest.mark.parametrize("columns", [11, 300])
def test_only_the_variables_that_matter_count(columns):
    assert heavy(explain(table(columns), noise()).context.metric("auto")) == {"x0", "x1", "x2"}


@pytest.mark.parametrize("scale", [1, 1e160])
@pytest.mark.parametrize("fault", ["bias", "noise", "level", "missing"])
def test_an_unused_variable_counts_if_the_errors_depend_on_it(fault, scale):
    data = table(24)
    odd = data["x9"] > 0.85
    if fault == "level":
        data["x9"] = np.where(odd, "north", np.where(data["x9"] > 0.4, "south", "east"))
    elif fault == "missing":
        data["x9"] = data["x9"].mask(odd)
    errors = noise() * (1 + odd) if fault == "noise" else noise() + 0.6 * odd
    metric = explain(data, scale * errors, lambda rows: scale * model(rows)).context.metric("auto")
    assert metric.error_variables == ("x9",)
    assert heavy(metric) == {"x0", "x1", "x2", "x9"}
    assert "(x9)" in metric.description


def test_noise_that_grows_with_the_prediction_is_not_blamed_on_a_correlated_variable():
    data = table(24)
    data["x9"] += 3 * data["x0"]
    assert explain(data, noise() * (3 + model(data))).context.metric("auto").error_variables == ()


@pytest.mark.parametrize("columns", [24, 1000])
def test_the_weights_take_few_predictions(columns):
    asked = []

    def counting(rows):
        asked.append(len(rows))
        return model(rows)

    ex = explain(table(columns, rows=300), noise(300), counting)
    _ = ex.context.reference_predictions
    asked.clear()
    ex.context.metric("auto")
    assert 0 < sum(asked) <= 4_200


def test_a_model_that_refuses_changed_rows_gets_gower_neighbours():
    data = table(12, rows=200)
    data["x5"] = 1 - data["x4"]

    def strict(rows):
        if not np.allclose(rows["x4"] + rows["x5"], 1):
            raise ValueError("The shares must add up to 1.")
        return model(rows)

    ex = explain(data, noise(200), strict)
    found = ex.neighbours(ex.row(0), metric="auto")
    assert found.rows.tolist() == ex.neighbours(ex.row(0)).rows.tolist()
    assert "all variables alike" in found.metric.description


@pytest.mark.parametrize("rows", [1, 30, 200])
@pytest.mark.parametrize("y", [None, 0.0, 1.0])
def test_constant_models_errors_and_columns(rows, y):
    data = table(60, rows).assign(constant=1.0, empty=np.nan, name=list(map(str, range(rows))))
    ex = paribus.Explainer(lambda rows: np.zeros(len(rows)), data, None if y is None else np.full(rows, y))
    found = ex.neighbours(ex.row(0), metric="auto")
    assert found.rows.tolist() == ex.neighbours(ex.row(0)).rows.tolist()
